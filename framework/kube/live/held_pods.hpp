#pragma once

#include "kube/live/cluster_cache.hpp"

namespace hoist::kube {

/// The pending pods on which a plugin has crashed or hung. The engine never sees them.
class HeldPods {
 public:
  struct Entry {
    std::string fault;
    std::string uid;  ///< empty until the pod has been listed
  };

  /// Why the pod is held back, or empty. Once three replicas of a workload are held, so are all pods like them, because
  /// each would cost a restart.
  std::string why(const ClusterCache& cache, const std::string& key, const Cached& pod) const {
    if (entries.empty() || pod.pod().node) return {};
    const auto stem = [](std::string_view name) { return name.substr(0, name.rfind('-')); };
    int alike = 0;
    for (const auto& [held_key, entry] : entries) {
      const Cached* held = stem(held_key) == stem(key) ? cache.find(pod_kind, held_key) : nullptr;
      if (held == nullptr || (!entry.uid.empty() && entry.uid != held->uid)) continue;
      if (held_key == key) return "held back until the next reload, because " + entry.fault;
      if (held->pod().body == pod.pod().body && ++alike == 3) {
        return "held back until the next reload, because it is like other pods for which " + entry.fault;
      }
    }
    return {};
  }

  std::map<std::string, Entry> entries;  ///< by "namespace/name"
};

}  // namespace hoist::kube
