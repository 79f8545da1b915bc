#pragma once

#include <hoist/abi/patches.h>

#include <hoist/cluster.hpp>
#include <hoist/proposal.hpp>

namespace hoist {

/// Writes to objects in the Kubernetes API: see hoist_patches. Offline, and in an older host, it does nothing.
class Patches {
 public:
  explicit Patches(const Cluster& cluster)
      : host_(cluster.host()), table_(static_cast<const hoist_patches*>(host_->extension(host_, HOIST_PATCHES))) {}

  /// True on a live cluster.
  bool available() const { return table_ != nullptr; }

  /// `patch` is a JSON merge patch. An empty one withdraws the last request for this object and subresource.
  void request(const Reference& object, std::string_view patch, std::string_view subresource = {}) const {
    const hoist_reference target{to_text(object.api_version), to_text(object.kind), to_text(object.name_space),
                                 to_text(object.name)};
    if (available()) table_->request(host_, &target, to_text(subresource), to_text(patch));
  }

 private:
  const hoist_host* host_;
  const hoist_patches* table_;
};

}  // namespace hoist
