#pragma once

#include <hoist/plugin.hpp>

namespace hoist::node_affinity {

class NodeName {
 public:
  static constexpr auto description = "Keeps a pod that names a node off all others.";
  static constexpr auto depends = Depends::node;
  static constexpr auto sleeps_through = Change::pods | Change::object;

  explicit NodeName(Setup& setup) : cluster_(setup.cluster()) { setup.declare_pod_fields({"spec.nodeName"}); }

  static Value compile(Pod pod) { return pod["spec"]["nodeName"]; }
  static Skip skips(Value wanted) { return skip_if(wanted.text().empty(), Skip::filter); }

  Verdict filter(Value wanted, Node node) const {
    return cluster_.name(node) == wanted ? pass : reject("node(s) didn't match the requested node name");
  }

 private:
  Cluster cluster_;
};

}  // namespace hoist::node_affinity
