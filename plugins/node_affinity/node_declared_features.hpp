#pragma once

#include <array>
#include <hoist/plugin.hpp>

namespace hoist::node_affinity {

/// A kubelet lists what it can do, and what a pod needs follows from the pod's spec.
class NodeDeclaredFeatures {
 public:
  static constexpr auto description = "Keeps a pod on nodes whose kubelet declares the features that its spec needs.";
  static constexpr auto depends = Depends::node;
  static constexpr auto sleeps_through = Change::pods | Change::object;

  /// A bit for each of `features`.
  using Features = uint32_t;

  explicit NodeDeclaredFeatures(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"spec.hostNetwork", "spec.hostUsers"});
    for (const std::string_view list : container_lists) {
      const std::string path = "spec." + std::string(list);
      setup.declare_pod_fields({path + ".restartPolicyRules.action", path + ".volumeMounts.bindMountOptions"});
    }
    setup.declare_node_fields({"status.declaredFeatures"});
  }

  static Features compile(Pod pod) {
    const Value spec = pod["spec"];
    bool restarts_all = false;
    bool binds_mounts = false;
    for (const std::string_view list : container_lists) {
      for (const Value container : spec[list].items()) {
        for (const Value rule : container["restartPolicyRules"].items()) {
          restarts_all = restarts_all || rule["action"] == "RestartAllContainers";
        }
        for (const Value mount : container["volumeMounts"].items()) {
          binds_mounts = binds_mounts || !mount["bindMountOptions"].empty();
        }
      }
    }
    const bool maps_users = spec["hostNetwork"].is_true() && spec["hostUsers"].text() == "false";
    return (restarts_all ? 1U : 0U) | (maps_users ? 2U : 0U) | (binds_mounts ? 4U : 0U);
  }

  static Skip skips(Features needed) { return skip_if(needed == 0, Skip::filter); }

  void on_node(NodeId node, Value fields) {
    by_node_.resize(cluster_.capacity());
    const Value declared = fields["status"]["declaredFeatures"];
    Features& own = by_node_[index(node)];
    const bool any_declared = declaring_ > 0;
    declaring_ += (declared.empty() ? 0 : 1) - (own == 0 ? 0 : 1);
    own = declared.empty() ? 0 : declares_any;
    for (const Value name : declared.items()) {
      own |= 1U << (std::find(features.begin(), features.end(), name.text()) - features.begin());
    }
    if (any_declared != (declaring_ > 0)) cluster_.drop_cached();
  }

  /// A cluster of Kubernetes 1.35 accepts such pods while no kubelet declares anything.
  Verdict filter(Features needed, Node node) const {
    const bool passes = declaring_ == 0 || (by_node_[index(node)] & needed) == needed;
    return passes ? pass : reject("node(s) didn't match Pod's required features");
  }

 private:
  static constexpr std::array<std::string_view, 3> features{
      "RestartAllContainersOnContainerExits", "UserNamespacesHostNetworkSupport", "VolumeBindMountOptions"};
  static constexpr Features declares_any = 1U << features.size();
  static constexpr std::array<std::string_view, 3> container_lists{"containers", "initContainers",
                                                                   "ephemeralContainers"};

  Cluster cluster_;
  std::vector<Features> by_node_;
  int64_t declaring_ = 0;
};

}  // namespace hoist::node_affinity
