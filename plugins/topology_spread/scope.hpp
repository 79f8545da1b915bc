#pragma once

#include <hoist/node_selector.hpp>
#include <hoist/taints.hpp>
#include <hoist/topology.hpp>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace hoist::topology_spread {

/// The nodes whose pods count toward a constraint.
class Scope {
 public:
  struct Policy {
    std::vector<Value> keys;  ///< that a node must have
    Value spec;               ///< of a pod whose nodeSelector and affinity it must match; may be null
    bool honours_taints = false;
    Value tolerations;

    auto key() const {
      return std::tuple(keys, spec["nodeSelector"], RequiredNodes::affinity_of(spec), honours_taints, tolerations);
    }
  };

  Scope(Cluster cluster, const Taints& taints, const Policy& policy)
      : taints_(&taints), policy_(policy), required_(cluster, policy.spec), nodes_(cluster.nodes()) {
    for (const Value key : policy.keys) labels_.push_back(cluster.label(key));
    filter(nodes_);
  }

  bool contains(NodeId node) const { return nodes_.contains(node); }

  void on_node(NodeId node, bool exists) {
    nodes_.remove(node);
    domain_counts_.clear();
    if (!exists) return;
    one_.assign(node);
    filter(one_);
    nodes_.add(one_);
  }

  /// How many domains its nodes are in.
  size_t domain_count(Topology& topology) {
    for (const auto& [known, count] : domain_counts_) {
      if (known == &topology) return count;
    }
    return domain_counts_.emplace_back(&topology, topology.count_domains(nodes_)).second;
  }

 private:
  void filter(Nodes nodes) const {
    for (const Label label : labels_)
      nodes.keep_where([domains = label.domains()](size_t n) { return domains[n] != 0; });
    required_.filter(nodes);
    if (policy_.honours_taints) taints_->filter(policy_.tolerations, nodes);
  }

  const Taints* taints_;
  Policy policy_;
  RequiredNodes required_;
  std::vector<Label> labels_;
  NodeSet nodes_;
  NodeSet one_;
  std::vector<std::pair<const Topology*, size_t>> domain_counts_;
};

/// One Scope for each policy, kept current.
class Scopes {
 public:
  explicit Scopes(Cluster cluster) : cluster_(cluster) {}

  Scope& operator[](const Scope::Policy& policy) {
    return scopes_.try_emplace(policy.key(), cluster_, taints_, policy).first->second;
  }

  void on_node(NodeId node, Value fields) {
    taints_.set(node, fields);
    for (auto& [key, scope] : scopes_) scope.on_node(node, bool(fields));
  }

 private:
  Cluster cluster_;
  Taints taints_;
  std::map<std::tuple<std::vector<Value>, Value, Value, bool, Value>, Scope> scopes_;
};

}  // namespace hoist::topology_spread
