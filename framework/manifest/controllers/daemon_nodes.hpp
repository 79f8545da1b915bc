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

  bool contains(const NodeRecord& node) const;

 private:
  struct Term {
    LabelSelector on_labels;
    std::vector<Requirement> on_name;
  };

  LabelSelector labels_ = LabelSelector::everything();
  std::optional<std::vector<Term>> terms_;
  Value tolerations_;
};

}  // namespace hoist::manifest
