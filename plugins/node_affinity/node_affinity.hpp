#pragma once

#include <hoist/node_selector.hpp>
#include <hoist/plugin.hpp>
#include <optional>
#include <unordered_map>
#include <vector>

namespace hoist::node_affinity {

class NodeAffinity {
 public:
  static constexpr auto description = "Applies a pod's nodeSelector and its required and preferred node affinity.";
  static constexpr auto depends = Depends::node;
  static constexpr auto scale = Scale::to_max;
  static constexpr auto sleeps_through = Change::pods | Change::object;

  struct Preference {
    NodeTerm term;
    int32_t weight;
  };
  struct Shape {
    RequiredNodes required;
    std::optional<std::vector<Value>> pinned;
    std::vector<Preference> preferred;
  };

  explicit NodeAffinity(Setup& setup)
      : cluster_(setup.cluster()),
        added_(setup.argument("addedAffinity", "A node affinity for every pod, on top of its own.")
                   .only({required_key, preferred_key})
                   .value()),
        enforced_(cluster_, added_[required_key]) {
    setup.declare_pod_fields({RequiredNodes::labels_path, "spec.affinity.nodeAffinity"});
    add_preferences(added_, added_preferences_);
  }

  void on_node(NodeId node, Value fields) {
    if (fields) by_name_[cluster_.name(node)] = node;
  }

  Shape compile(Pod pod) const {
    const Value spec = pod["spec"];
    Shape shape{RequiredNodes(cluster_, spec), pinned_names(RequiredNodes::affinity_of(spec)), added_preferences_};
    add_preferences(spec["affinity"]["nodeAffinity"], shape.preferred);
    return shape;
  }

  Skip skips(const Shape& shape) const {
    return skip_if(!shape.pinned, Skip::pre_filter) | skip_if(shape.preferred.empty(), Skip::score) |
           skip_if(!shape.required.restricts() && !enforced_.restricts(), Skip::filter);
  }

  Admission pre_filter(PodState /*pod*/, const Shape& shape) {
    if (!shape.pinned) return {};
    if (shape.pinned->empty()) return Admission::refuse("pod affinity terms conflict");
    named_.clear();
    for (const Value name : *shape.pinned) {
      const auto found = by_name_.find(name);
      if (found != by_name_.end() && cluster_.name(found->second) == name) named_.push_back(found->second);
    }
    return Admission::only(named_);
  }

  void filter(const Shape& shape, Nodes nodes) const {
    enforced_.filter(nodes);
    shape.required.filter(nodes);
  }

  void explain(const Shape& /*shape*/, Nodes nodes, Reasons reasons) const {
    reasons.blame("node(s) didn't match scheduler-enforced node affinity", nodes, Eviction::cannot_help,
                  [this](Nodes rest) { enforced_.filter(rest); });
    reasons.add("node(s) didn't match Pod's node affinity/selector", nodes, Eviction::cannot_help);
  }

  void score(const Shape& shape, Nodes nodes, int32_t* scores) {
    nodes.for_each([=](NodeId node) { scores[index(node)] = 0; });
    for (const Preference& preference : shape.preferred) {
      matching_.assign(nodes);
      preference.term.filter(matching_);
      matching_.view().for_each([&](NodeId node) { scores[index(node)] += preference.weight; });
    }
  }

 private:
  static constexpr std::string_view required_key = "requiredDuringSchedulingIgnoredDuringExecution";
  static constexpr std::string_view preferred_key = "preferredDuringSchedulingIgnoredDuringExecution";

  void add_preferences(Value affinity, std::vector<Preference>& preferences) const {
    for (const Value each : affinity[preferred_key].items()) {
      const auto weight = static_cast<int32_t>(each["weight"].integer().value_or(0));
      preferences.push_back({NodeTerm(cluster_, each["preference"]), weight});
    }
  }

  Cluster cluster_;
  Value added_;
  NodeSelector enforced_;
  std::vector<Preference> added_preferences_;
  std::unordered_map<Value, NodeId> by_name_;  ///< may hold nodes that are gone
  std::vector<NodeId> named_;
  NodeSet matching_;
};

}  // namespace hoist::node_affinity
