#pragma once

#include "matcher.hpp"

namespace hoist::devices {

/// Follows pods onto and off their nodes, and tells each of their claims.
class Users {
 public:
  Users(Cluster cluster, Inventory& inventory, Claims& claims, Matcher& matcher, bool eviction_frees)
      : cluster_(cluster),
        inventory_(inventory),
        claims_(claims),
        matcher_(matcher),
        is_live_(cluster.role() != Role::offline),
        eviction_frees_(eviction_frees) {}

  void on_pod(const PodEvent& event, const Needs& needs);

  /// What a pending pod gets on the node, in a trial and in earnest alike. Nothing if the pod does not fit.
  std::optional<std::vector<Choice>> choose(PodState pod, const Needs& needs, NodeId node);
  /// The claims of a pod that is on a node.
  std::span<const Choice> choices_of(PodId pod) const;

 private:
  struct Stay {
    std::vector<Choice> choices;
    bool is_placed = false;  ///< and not just added by a trial
    Allocation awaited;      ///< what a nominated pod keeps from others until the rest of its devices are free
  };

  std::vector<Choice> recorded(PodState pod, const Needs& needs) const;
  Stay try_out(PodState pod, const Needs& needs, NodeId node);
  std::string extended_name(PodState pod) const;

  Cluster cluster_;
  Inventory& inventory_;
  Claims& claims_;
  Matcher& matcher_;
  bool is_live_;
  bool eviction_frees_;
  std::unordered_map<PodId, Stay> stays_;
};

}  // namespace hoist::devices
