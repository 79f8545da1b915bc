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

/// Numbers the distinct bodies of pods: replicas have the same.
enum class TemplateId : uint32_t {};

struct Pod {
  NodeId node() const { return NodeId(abi.node); }
  NodeId reserved() const { return NodeId(abi.reserved); }
  /// No scheduler has placed it. A pod whose node is unknown is neither pending nor on a node.
  bool pending() const { return !node_name; }

  hoist_pod abi{};
  Value node_name;  ///< trials leave it alone
  TemplateId kind{};
};

/// Nodes as columns, and the pods on them. It knows no rule: any pod may go anywhere.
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
  std::span<const PodId> reservations_on(NodeId node) const { return nodes_[index(node)].reservations; }
  Nodes reserved_nodes() const { return reserved_nodes_; }
  bool has_reservations() const { return reservation_count_ > 0; }

  /// Takes the id that was freed last, so a node that is removed and added again keeps its own.
  NodeId add_node(const NodeSpec& spec);
  /// It must have no pods or reservations.
  void remove_node(NodeId node);

  /// These two make the column on first use.
  const ResourceColumn& resource(Value name) { return resource_column(name); }
  const LabelColumn& label(Value key);
  const std::map<Value, ResourceColumn>& resources() const { return resources_; }
  const std::map<Value, LabelColumn>& labels() const { return labels_; }

  size_t pod_id_end() const { return pods_.size(); }
  bool has(PodId pod) const { return index(pod) < pods_.size() && pods_[index(pod)].abi.size != 0; }
  const Pod& pod(PodId pod) const { return pods_[index(pod)]; }
  Value body(TemplateId kind) const { return templates_[static_cast<size_t>(kind)].body; }
  PodSpec spec(PodId id) const;

  /// These three are for a pod that is on no node and holds no reservation, and leave it so.
  PodId add_pod(const PodSpec& spec);
  void update_pod(PodId id, const PodSpec& spec);
  void remove_pod(PodId id);
  /// Records that a pending pod is placed for good. `attach` puts it there.
  void bind(PodId pod, NodeId node, Time started);

  /// `position` is in the node's list; `detach` and `unreserve` return it, so that they can be undone exactly.
  static constexpr size_t last = SIZE_MAX;
  void attach(PodId pod, NodeId node, size_t position = last);
  size_t detach(PodId pod);
  void reserve(PodId pod, NodeId node, size_t position = last);
  size_t unreserve(PodId pod);

  /// The four above record nothing, since most of their calls are undone at once. `touch` records a lasting change to
  /// a node's pods, and `touch_tentatively` one that only caches need to hear of.
  void touch(NodeId node);
  void touch_tentatively(NodeId node) { any_changes_.add(node, capacity()); }
  const Journal& node_changes() const { return node_changes_; }
  const Journal& any_changes() const { return any_changes_; }

 private:
  struct Node {
    Value body;
    std::vector<PodId> pods;
    std::vector<PodId> reservations;
  };
  struct Demand {
    ResourceColumn* resource;
    int64_t amount;
  };
  struct Template {
    Value body;
    std::vector<Demand> demands;
  };

  ResourceColumn& resource_column(Value name);
  TemplateId template_of(Value body);
  const std::vector<Demand>& demands(PodId id) const { return templates_[static_cast<size_t>(pod(id).kind)].demands; }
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
  NodeSet reserved_nodes_;
  size_t reservation_count_ = 0;

  std::vector<Pod> pods_;
  std::vector<PodId> free_pods_;
  std::vector<Template> templates_;
  std::unordered_map<Value, TemplateId> template_ids_;
  uint64_t arrivals_ = 0;

  Journal node_changes_;
  Journal any_changes_;
};

}  // namespace hoist::model
