#pragma once

#include <initializer_list>

#include "model/snapshot.hpp"

/// What the clouds' labels say about a node. Each function returns null if the node has no such label.
namespace hoist::offline::planning {

inline constexpr std::string_view hostname_label = "kubernetes.io/hostname";

inline Value first_label(const model::NodeSpec& node, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Value value = node.body["metadata"]["labels"][key]) return value;
  }
  return {};
}

inline Value pool_of(const model::NodeSpec& node) {
  return first_label(node, {"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
                            "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "agentpool"});
}

inline Value instance_type_of(const model::NodeSpec& node) {
  return first_label(node, {"node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"});
}

inline Value zone_of(const model::NodeSpec& node) {
  return first_label(node, {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"});
}

inline bool is_spot(const model::NodeSpec& node) {
  const Value kind = first_label(
      node, {"karpenter.sh/capacity-type", "eks.amazonaws.com/capacityType", "kubernetes.azure.com/scalesetpriority"});
  return kind == "spot" || kind == "SPOT" || first_label(node, {"cloud.google.com/gke-spot"}) == "true";
}

inline bool is_control_plane(const model::NodeSpec& node) {
  return static_cast<bool>(
      first_label(node, {"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"}));
}

}  // namespace hoist::offline::planning
