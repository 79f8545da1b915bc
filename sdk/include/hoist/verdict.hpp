#pragma once

#include <hoist/abi/choice.h>
#include <hoist/abi/pre_filter.h>

#include <hoist/detail/kept_text.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

/// What PreFilter and Filter answer.
namespace hoist {

/// Whether evicting pods from a node could lift a refusal.
enum class Eviction : bool { cannot_help, may_help };

/// A filter's answer for one node. Make one with `pass` or `reject`.
struct Verdict {
  bool passes = true;
  Eviction eviction = Eviction::cannot_help;
  const char* reason = nullptr;
  detail::KeptText kept{};  ///< owns `reason`, unless that is a literal
};

inline constexpr Verdict pass{};

/// `reason` follows a count in the pod's message: "3 node(s) were too old". A literal costs nothing.
template <size_t Size>
constexpr Verdict reject(const char (&reason)[Size], Eviction eviction = Eviction::cannot_help) {
  return {false, eviction, reason};
}

/// Any other text is copied, for each node that is rejected.
constexpr Verdict reject(std::string_view reason, Eviction eviction = Eviction::cannot_help) {
  if (std::is_constant_evaluated()) return {false, eviction, reason.data()};
  detail::KeptText kept(reason);
  return {false, eviction, kept.c_str(), std::move(kept)};
}

template <size_t Size>
Verdict reject(char (&buffer)[Size], Eviction eviction = Eviction::cannot_help) {
  return reject(std::string_view(buffer), eviction);
}

/// Collects the reasons why nodes were rejected.
class Reasons {
 public:
  explicit Reasons(const hoist_reasons* raw) : raw_(raw) {}

  void add(std::string_view reason, Nodes nodes, Eviction eviction) const {
    raw_->add(raw_->context, to_text(reason), &nodes.raw(), eviction == Eviction::may_help ? 1 : 0);
  }

  /// Runs `filter` on `nodes`, and gives `reason` to those that it removes.
  template <class Filter>
  void blame(std::string_view reason, Nodes nodes, Eviction eviction, const Filter& filter) const {
    const NodeSet failed(nodes);
    filter(nodes);
    failed.view().remove(nodes);
    add(reason, failed, eviction);
  }

 private:
  const hoist_reasons* raw_;
};

/// The calls that the host should leave out.
enum class Skip : uint32_t {
  nothing = 0,
  pre_filter = HOIST_SKIP_PRE_FILTER,
  filter = HOIST_SKIP_FILTER,
  score = HOIST_SKIP_SCORE,
  commit = HOIST_SKIP_COMMIT,
  post_filter = HOIST_SKIP_POST_FILTER,
  events = HOIST_SKIP_EVENTS,
  choose_nodes = HOIST_SKIP_CHOICE,
  /// Only for PreFilter's answer: this plugin would accept the pod on every node, both now and after any eviction.
  idle = HOIST_SKIP_IDLE,
};

constexpr Skip operator|(Skip a, Skip b) { return Skip(static_cast<uint32_t>(a) | static_cast<uint32_t>(b)); }
constexpr Skip skip_if(bool condition, Skip skip) { return condition ? skip : Skip::nothing; }

/// PreFilter's answer. The default admits the pod to Filter.
struct Admission {
  static Admission go_on(Skip skips = Skip::nothing) { return {HOIST_GO_ON, skips}; }
  /// Admits the pod, but only these nodes are considered. The span must stay valid after `pre_filter` returns.
  static Admission only(std::span<const NodeId> nodes) { return {HOIST_GO_ON, Skip::nothing, {}, nodes, true}; }
  static Admission refuse(std::string reason, Eviction eviction = Eviction::cannot_help) {
    return {eviction == Eviction::may_help ? HOIST_REFUSE_UNLESS_EVICTING : HOIST_REFUSE, {}, std::move(reason)};
  }
  /// Admits the pod, and has the host cache this plugin's results under `shape`: see hoist_pre_filter_result.alike.
  static Admission like(void* shape, Skip skips = Skip::nothing) { return {HOIST_GO_ON, skips, {}, {}, false, shape}; }
  /// The pod is not ready to be tried, as with a scheduling gate. `message` is the pod's whole message.
  static Admission hold(std::string message) { return {HOIST_HOLD, {}, std::move(message)}; }

  uint32_t decision = HOIST_GO_ON;
  Skip skips = Skip::nothing;
  std::string reason{};
  std::span<const NodeId> nodes{};
  bool narrowed = false;
  void* alike = nullptr;
};

}  // namespace hoist
