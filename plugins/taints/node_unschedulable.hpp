#pragma once

#include <hoist/plugin.hpp>
#include <hoist/taints.hpp>

namespace hoist::taints {

class NodeUnschedulable {
 public:
  static constexpr auto description = "Keeps pods off cordoned nodes.";
  static constexpr auto depends = Depends::node;
  static constexpr auto sleeps_through = Change::pods | Change::object;

  explicit NodeUnschedulable(Setup& setup) {
    setup.declare_pod_fields({"spec.tolerations"});
    setup.declare_node_fields({"spec.unschedulable"});
  }

  void on_node(NodeId node, Value fields) {
    fields["spec"]["unschedulable"].is_true() ? cordoned_.add(node) : cordoned_.remove(node);
  }

  static Skip skips(Pod pod) {
    const Value tolerations = pod["spec"]["tolerations"];
    return skip_if(tolerates(tolerations, "node.kubernetes.io/unschedulable", "", "NoSchedule"), Skip::filter);
  }

  void filter(Pod /*pod*/, Nodes nodes) const { nodes.remove(cordoned_); }

  static void explain(Pod /*pod*/, Nodes nodes, Reasons reasons) {
    reasons.add("node(s) were unschedulable", nodes, Eviction::cannot_help);
  }

 private:
  NodeSet cordoned_;
};

}  // namespace hoist::taints
