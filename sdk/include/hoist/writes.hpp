#pragma once

#include <hoist/abi/writes.h>

#include <hoist/binding.hpp>
#include <hoist/cluster.hpp>

namespace hoist {

/// Writes to the Kubernetes API at any time: abi/writes.h has the contracts. Offline, and in an older host, every call
/// does nothing.
class Writes {
 public:
  enum class Severity : bool { normal, warning };

  explicit Writes(const Cluster& cluster)
      : host_(cluster.host()), table_(static_cast<const hoist_writes*>(host_->extension(host_, HOIST_WRITES))) {}

  /// True on a live cluster.
  bool available() const { return table_ != nullptr; }

  /// One write, after those that were sent before.
  void send(const Write& write) const {
    const hoist_write raw = write.raw();
    if (available()) table_->send(host_, &raw);
  }
  /// A patch that is sent until it is accepted, and replaces the last one for this object and subresource.
  void keep(const Write& patch) const {
    const hoist_write raw = patch.raw();
    if (available()) table_->keep(host_, &raw);
  }
  void event(const Reference& object, std::string_view reason, std::string_view note,
             Severity severity = Severity::normal) const {
    const hoist_reference raw = object.raw();
    if (available()) table_->event(host_, &raw, to_text(reason), to_text(note), severity == Severity::warning ? 1 : 0);
  }

 private:
  const hoist_host* host_;
  const hoist_writes* table_;
};

}  // namespace hoist
