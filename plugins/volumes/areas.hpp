#pragma once

#include <hoist/node_selector.hpp>
#include <unordered_map>
#include <vector>

namespace hoist::volumes {

/// The nodes that a volume, a class or a storage pool reaches. Thousands of them name one node each, so nodes are
/// looked up by label and not searched for. A result holds until a node changes.
class Areas {
 public:
  explicit Areas(Cluster cluster) : cluster_(cluster) {}

  /// From a PersistentVolume's required node affinity.
  const NodeSet& of_volume(Value affinity) {
    return remember(volumes_, affinity, [&](NodeSet& area) {
      if (!affinity) area.assign(cluster_.nodes());
      for (const Value term : affinity["nodeSelectorTerms"].items()) {
        const NodeSet nodes = candidates(parse(term["matchExpressions"]), parse(term["matchFields"]));
        NodeTerm(cluster_, term).filter(nodes);
        area.add(nodes);
      }
    });
  }

  /// From a StorageClass's allowedTopologies.
  const NodeSet& of_class(Value topologies) {
    return remember(classes_, topologies, [&](NodeSet& area) {
      if (topologies.empty()) area.assign(cluster_.nodes());
      for (const Value term : topologies.items()) {
        std::vector<Requirement> requirements;
        for (const Value each : term["matchLabelExpressions"].items()) {
          const auto values = each["values"].items();
          requirements.push_back({each["key"], Requirement::Operator::in, {values.begin(), values.end()}});
        }
        if (!requirements.empty()) area.add(matching(requirements));
      }
    });
  }

  /// From a CSIStorageCapacity's nodeTopology.
  const NodeSet& of_pool(Value selector) {
    return remember(pools_, selector, [&](NodeSet& area) {
      if (selector) area = matching(LabelSelector(selector).requirements());
    });
  }

 private:
  using Sets = std::unordered_map<Value, NodeSet>;

  template <class Fill>
  const NodeSet& remember(Sets& known, Value key, const Fill& fill) {
    if (nodes_version_ != cluster_.nodes_version()) {
      nodes_version_ = cluster_.nodes_version();
      for (Sets* sets : {&volumes_, &classes_, &pools_}) sets->clear();
      by_label_.clear();
    }
    if (const auto found = known.find(key); found != known.end()) return found->second;
    NodeSet area;
    fill(area);
    return known[key] = std::move(area);
  }

  static std::vector<Requirement> parse(Value expressions) {
    std::vector<Requirement> requirements;
    for (const Value each : expressions.items()) requirements.push_back(Requirement::parse(each));
    return requirements;
  }

  NodeSet matching(const std::vector<Requirement>& requirements) {
    NodeSet nodes = candidates(requirements, {});
    for (const Requirement& each : requirements) {
      nodes.view().keep_if(
          [&each, label = cluster_.label(each.key)](NodeId node) { return each.accepts(label(node)); });
    }
    return nodes;
  }

  /// The nodes that meet the `In` requirements.
  NodeSet candidates(const std::vector<Requirement>& on_labels, const std::vector<Requirement>& on_name) {
    std::optional<NodeSet> nodes;
    const auto narrow = [&](const Requirement& requirement, Value key) {
      if (requirement.op != Requirement::Operator::in) return;
      NodeSet listed;
      for (const Value value : requirement.values) listed.add(nodes_by(key)[value]);
      if (nodes) listed.view().keep(*nodes);
      nodes = std::move(listed);
    };
    for (const Requirement& each : on_labels) narrow(each, each.key);
    for (const Requirement& each : on_name) narrow(each, Value());
    return nodes ? std::move(*nodes) : NodeSet(cluster_.nodes());
  }

  /// By the value of a label, or by name if `key` is null.
  Sets& nodes_by(Value key) {
    const auto [entry, is_new] = by_label_.try_emplace(key);
    Sets& sets = entry->second;
    if (!is_new) return sets;
    const std::optional<Label> label = key ? std::optional(cluster_.label(key)) : std::nullopt;
    cluster_.nodes().for_each([&](NodeId node) { sets[label ? (*label)(node) : cluster_.name(node)].add(node); });
    return sets;
  }

  Cluster cluster_;
  uint32_t nodes_version_ = 0;
  Sets volumes_;
  Sets classes_;
  Sets pools_;
  std::unordered_map<Value, Sets> by_label_;
};

}  // namespace hoist::volumes
