#pragma once

#include <hoist/nodes.hpp>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/columns.hpp"
#include "model/journal.hpp"
#include "model/snapshot.hpp"

namespace hoist::model {

/// Numbers the distinct pod bodies (PodSpec::body). The replicas of a workload have the same template.
enum class TemplateId : uint32_t {};

struct Pod {
  NodeId node() const { return NodeId(abi.node); }
  NodeId nominated_node() const { return NodeId(abi.reserved); }
  /// No scheduler has bound the pod. A pod that is bound to an unknown node is neither pending nor on a node.
  bool pending() const { return !node_name; }
  bool is_terminating() const { return (abi.flags & HOIST_POD_TERMINATING) != 0; }
  bool is_placeholder() const { return (abi.flags & HOIST_POD_PLACEHOLDER) != 0; }

  hoist_pod abi{};
  Value node_name;  ///< `spec.nodeName`; a trial changes only `abi.node`
  TemplateId template_id{};
  bool holds_quota = false;  ///< see hoist_events.quota_hold
};

/// Nodes as columns, and the pods on them. The cluster enforces no rule: any pod may go on any node.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() = default;

  const hoist_cluster& abi() const { return abi_; }
  size_t capacity() const { return abi_.capacity; }
  size_t node_count() const { return abi_.node_count; }
  Nodes nodes() const { return present_; }
  bool has(NodeId node) const { return present_.contains(node); }
  /// no_node if there is none of that name.
  NodeId find_node(Value name) const;
  NodeSpec spec(NodeId node) const { return {name(node), nodes_[index(node)].body}; }
  Value name(NodeId node) const { return Value(names_[index(node)]); }
  std::span<const PodId> pods_on(NodeId node) const { return nodes_[index(node)].pods; }
  std::span<const PodId> nominated_pods(NodeId node) const { return nodes_[index(node)].nominated_pods; }
  Nodes nominated_nodes() const { return nominated_nodes_; }
  bool has_nominations() const { return nomination_count_ > 0; }

  /// Takes the id that was freed last, so a node that is removed and added again keeps its own.
  NodeId add_node(const NodeSpec& spec);
  /// The node must have no pods and no nominated pods.
  void remove_node(NodeId node);

  /// These two make the column on first use.
  const ResourceColumn& resource(Value name) { return resource_column(name); }
  const LabelColumn& label(Value key);
  const std::map<Value, ResourceColumn>& resources() const { return resources_; }
  const std::map<Value, LabelColumn>& labels() const { return labels_; }

  size_t pod_id_end() const { return pods_.size(); }
  bool has(PodId pod) const { return index(pod) < pods_.size() && pods_[index(pod)].abi.size != 0; }
  const Pod& pod(PodId pod) const { return pods_[index(pod)]; }
  Value body(TemplateId template_id) const { return templates_[static_cast<size_t>(template_id)].body; }
  PodSpec spec(PodId id) const;
  /// The pod's requests, as plugins read them. The array never moves.
  std::span<const hoist_demand> abi_demands(PodId id) const {
    return templates_[static_cast<size_t>(pod(id).template_id)].abi_demands;
  }
  /// What the pod requests of one resource.
  int64_t request(PodId id, const hoist_resource* resource) const {
    for (const hoist_demand& demand : abi_demands(id)) {
      if (demand.resource == resource) return demand.amount;
    }
    return 0;
  }
  void set_holds_quota(PodId id, bool holds) { pods_[index(id)].holds_quota = holds; }

  /// These three are for a pod that is on no node and is not nominated. They leave the pod that way.
  PodId add_pod(const PodSpec& spec);
  void update_pod(PodId id, const PodSpec& spec);
  void remove_pod(PodId id);
  /// Sets a pending pod's `spec.nodeName`. The caller also calls `attach`, which adds the pod to the node's sums.
  void bind(PodId pod, NodeId node, Time started);

  /// `position` is the pod's index in the node's list. `detach` and `clear_nomination` return the index that the pod
  /// had, so that a trial can put the pod back in exactly the same place.
  static constexpr size_t last = SIZE_MAX;
  void attach(PodId pod, NodeId node, size_t position = last);
  size_t detach(PodId pod);
  void nominate(PodId pod, NodeId node, size_t position = last);
  size_t clear_nomination(PodId pod);

  /// The four functions above write nothing to the journals, because most calls are part of a trial and are undone at
  /// once. `touch` records a lasting change to a node's pods. `touch_tentatively` records a trial's change, which makes
  /// cached results stale but leaves the node's version as it is.
  void touch(NodeId node);
  void touch_tentatively(NodeId node) { any_changes_.add(node, capacity()); }
  const Journal& node_changes() const { return node_changes_; }
  const Journal& any_changes() const { return any_changes_; }

 private:
  struct Node {
    Value body;
    std::vector<PodId> pods;
    std::vector<PodId> nominated_pods;
  };
  struct Demand {
    ResourceColumn* resource;
    int64_t amount;
  };
  struct Template {
    Value body;
    std::vector<Demand> demands;
    std::vector<hoist_demand> abi_demands;
  };

  ResourceColumn& resource_column(Value name);
  TemplateId template_of(Value body);
  const std::vector<Demand>& demands(PodId id) const {
    return templates_[static_cast<size_t>(pod(id).template_id)].demands;
  }
  int64_t recount(const ResourceColumn& resource, NodeId node) const;
  void grow();
  void node_changed(NodeId node);

  hoist_cluster abi_{sizeof abi_};
  NodeSet present_;
  std::vector<Node> nodes_;
  std::vector<const hoist_value*> names_;
  std::vector<uint64_t> versions_;
  std::vector<NodeId> free_nodes_;
  std::unordered_map<Value, NodeId> node_ids_;
  std::map<Value, ResourceColumn> resources_;
  std::map<Value, LabelColumn> labels_;
  NodeSet nominated_nodes_;
  size_t nomination_count_ = 0;

  std::vector<Pod> pods_;
  std::vector<PodId> free_pods_;
  std::vector<Template> templates_;
  std::unordered_map<Value, TemplateId> template_ids_;
  uint64_t arrivals_ = 0;

  Journal node_changes_;
  Journal any_changes_;
};

}  // namespace hoist::model
