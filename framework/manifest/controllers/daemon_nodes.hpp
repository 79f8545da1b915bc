#pragma once

#include <hoist/label_selector.hpp>
#include <optional>
#include <vector>

#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// The nodes on which a DaemonSet's controller wants a pod. Whether the pod may then go there is the plugins' to say.
class DaemonNodes {
 public:
  explicit DaemonNodes(Value pod_spec);

  bool contains(const NodeRecord& node) const { return admits(node, "NoSchedule"); }
  /// Whether a pod that is already on the node may stay, which only a NoExecute taint forbids.
  bool may_stay_on(const NodeRecord& node) const { return admits(node, "NoExecute"); }

 private:
  struct Term {
    LabelSelector on_labels;
    std::vector<Requirement> on_name;
  };

  /// Taints with the effect NoExecute or `effect` must be tolerated.
  bool admits(const NodeRecord& node, std::string_view effect) const;

  LabelSelector labels_ = LabelSelector::everything();
  std::optional<std::vector<Term>> terms_;
  Value tolerations_;
};

}  // namespace hoist::manifest
