#pragma once

#include <deque>
#include <exception>
#include <hoist/detail/members.hpp>
#include <hoist/detail/mistakes.hpp>
#include <hoist/placement.hpp>
#include <hoist/proposal.hpp>
#include <hoist/setup.hpp>
#include <hoist/verdict.hpp>

namespace hoist::detail {

/// Keeps exceptions from crossing the ABI.
template <class Body>
hoist_status guard(const hoist_host* host, Body&& body) noexcept {
  try {
    body();
    return HOIST_OK;
  } catch (const std::exception& error) {
    host->fail(host, to_text(error.what()));
  } catch (...) {
    host->fail(host, to_text("an exception that is no std::exception"));
  }
  return HOIST_FAILED;
}

/// A table with its size, and with no function yet.
template <class Table>
constexpr Table empty_table() {
  Table table{};
  table.size = sizeof table;
  return table;
}

/// One instance of a plugin class, with its shapes: the `self` of the ABI.
template <class Plugin>
class Adapter {
 public:
  using Shape = ShapeOf<Plugin>;

  explicit Adapter(const hoist_host* host) : setup_(host), plugin_(make(setup_)) {
    report_mistakes<Plugin>(setup_.cluster());
  }

  static Adapter& of(void* self) { return *static_cast<Adapter*>(self); }
  /// Runs `body(plugin)`.
  template <class Body>
  static hoist_status call(void* self, Body&& body) noexcept {
    return guard(of(self).host(), [&] { body(of(self).plugin_); });
  }
  /// Runs `body(plugin, shape)`.
  template <class Body>
  static hoist_status call(void* self, void* shape, Body&& body) noexcept {
    return guard(of(self).host(), [&] { body(of(self).plugin_, *static_cast<Shape*>(shape)); });
  }

  const hoist_host* host() const { return setup_.host(); }
  void read_node(NodeId node, Value fields) const {
    for (const auto& read : setup_.node_readers_) read(node, fields);
  }
  Shape& compile(Value fields) {
    const Pod pod(fields, static_cast<uint32_t>(shapes_.size()));
    for (const auto& read : setup_.pod_readers_) read(pod);
    return shapes_.emplace_back(compile_shape(plugin_, pod));
  }
  /// Stores text that is returned to the host, so that it stays valid until the next call.
  hoist_text keep(std::string text) { return to_text(kept_ = std::move(text)); }
  /// An empty proposal, which is valid until this function is next called.
  Proposal& new_proposal() {
    proposal_.steps.clear();
    proposal_.note.clear();
    proposal_.is_final = false;
    return proposal_;
  }
  /// Default terms for `pods`, which are valid until this function is next called.
  BatchTerms& new_terms(std::span<PodId> pods) { return terms_ = {pods}; }

 private:
  static Plugin make(Setup& setup) {
    if constexpr (std::is_constructible_v<Plugin, Setup&>) {
      return Plugin(setup);
    } else {
      return Plugin();
    }
  }

  Setup setup_;
  Plugin plugin_;
  std::deque<Shape> shapes_;
  std::string kept_;
  Proposal proposal_;
  BatchTerms terms_;
};

}  // namespace hoist::detail
