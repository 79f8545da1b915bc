#pragma once

#include <hoist/plugin.hpp>
#include <hoist/taints.hpp>

namespace hoist::taints {

class TaintToleration {
 public:
  static constexpr auto description = "Keeps pods off nodes whose taints they do not tolerate, or prefers to.";
  static constexpr auto depends = Depends::node;
  static constexpr auto scale = Scale::from_max;
  static constexpr auto sleeps_through = Change::pods | Change::object;

  explicit TaintToleration(Setup& setup) {
    setup.declare_pod_fields({"spec.tolerations"});
    setup.declare_node_fields({Taints::path});
  }

  void on_node(NodeId node, Value fields) { taints_.set(node, fields); }

  static Value compile(Pod pod) { return pod["spec"]["tolerations"]; }

  void filter(Value tolerations, Nodes nodes) const { taints_.filter(tolerations, nodes); }

  static void explain(Value /*tolerations*/, Nodes nodes, Reasons reasons) {
    reasons.add("node(s) had untolerated taint(s)", nodes, Eviction::cannot_help);
  }

  void score(Value tolerations, Nodes nodes, int32_t* scores) const {
    nodes.for_each([=](NodeId node) { scores[index(node)] = 0; });
    taints_.for_each_untolerated(tolerations, false, nodes,
                                 [=](NodeId node, int32_t count) { scores[index(node)] = count; });
  }

 private:
  Taints taints_;
};

}  // namespace hoist::taints
