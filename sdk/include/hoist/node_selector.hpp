#pragma once

#include <hoist/cluster.hpp>
#include <hoist/label_selector.hpp>
#include <optional>
#include <vector>

namespace hoist {

/// A node selector term: conditions on a node's labels and name, which must all hold.
class NodeTerm {
 public:
  /// From {matchExpressions, matchFields}. An empty or malformed term matches nothing.
  NodeTerm(Cluster cluster, Value term) : cluster_(cluster) {
    for (const Value expression : term["matchExpressions"].items()) {
      add(Requirement::parse(expression));
      valid_ = valid_ && on_labels_.back().requirement.well_formed();
    }
    for (const Value field : term["matchFields"].items()) {
      const Requirement& added = on_name_.emplace_back(Requirement::parse(field));
      valid_ = valid_ && added.key == "metadata.name" && added.values.size() == 1 &&
               (added.op == Requirement::Operator::in || added.op == Requirement::Operator::not_in);
    }
    valid_ = valid_ && !(on_labels_.empty() && on_name_.empty());
  }

  /// From a pod's nodeSelector. An empty one matches everything.
  static NodeTerm from_labels(Cluster cluster, Value labels) {
    NodeTerm term(cluster, Value());
    term.valid_ = true;
    for (const auto [key, value] : labels.members()) term.add({key, Requirement::Operator::in, {value}});
    return term;
  }

  /// Removes the nodes that do not match.
  void filter(Nodes nodes) const {
    if (!valid_) return nodes.clear();
    for (const OnLabel& each : on_labels_) each.filter(nodes);
    for (const Requirement& each : on_name_) {
      nodes.keep_if([&](NodeId node) { return each.accepts(cluster_.name(node)); });
    }
  }

 private:
  struct OnLabel {
    void filter(Nodes nodes) const {
      constexpr uint32_t few = 64;
      if (nodes.narrow() || label.domain_end() > few) {
        return nodes.keep_if([this](NodeId node) { return requirement.accepts(label(node)); });
      }
      uint64_t accepted = 0;
      for (uint32_t domain = 0; domain < label.domain_end(); ++domain) {
        if (requirement.accepts(label.value(domain))) accepted |= uint64_t{1} << domain;
      }
      nodes.keep_where(
          [accepted, domains = label.domains()](size_t n) { return (accepted >> uint64_t{domains[n]} & 1U) != 0; });
    }

    Requirement requirement;
    Label label;
  };

  void add(Requirement requirement) {
    const Label label = cluster_.label(requirement.key);
    on_labels_.push_back({std::move(requirement), label});
  }

  Cluster cluster_;
  std::vector<OnLabel> on_labels_;
  std::vector<Requirement> on_name_;
  bool valid_ = true;
};

/// A node selector: a node must match at least one of its terms. A null selector matches every node.
class NodeSelector {
 public:
  /// From {nodeSelectorTerms}.
  NodeSelector(Cluster cluster, Value selector) : restricts_(selector) {
    for (const Value term : selector["nodeSelectorTerms"].items()) terms_.emplace_back(cluster, term);
  }

  bool restricts() const { return restricts_; }

  /// Removes the nodes that do not match.
  void filter(Nodes nodes) const {
    if (!restricts_) return;
    if (terms_.size() == 1) return terms_[0].filter(nodes);
    const NodeSet unmatched(nodes);
    NodeSet matched;
    for (const NodeTerm& term : terms_) {
      matched.assign(unmatched);
      term.filter(matched);
      unmatched.view().remove(matched);
    }
    nodes.remove(unmatched);
  }

 private:
  bool restricts_;
  std::vector<NodeTerm> terms_;
};

/// If every term of the selector lists node names, returns those names, since no other node can match. That is how a
/// DaemonSet pins each pod to its node.
inline std::optional<std::vector<Value>> pinned_names(Value selector) {
  if (selector["nodeSelectorTerms"].empty()) return std::nullopt;
  std::vector<Value> all;
  for (const Value term : selector["nodeSelectorTerms"].items()) {
    std::optional<std::vector<Value>> names;
    for (const Value field : term["matchFields"].items()) {
      const Requirement requirement = Requirement::parse(field);
      if (requirement.key != "metadata.name" || requirement.op != Requirement::Operator::in) continue;
      if (!names) names = requirement.values;
      std::erase_if(*names, [&](Value name) { return !requirement.accepts(name); });
    }
    if (!names) return std::nullopt;
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

/// Where a pod may go by its nodeSelector and its required node affinity.
class RequiredNodes {
 public:
  static constexpr std::string_view labels_path = "spec.nodeSelector";
  static constexpr std::string_view affinity_path =
      "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";

  static Value affinity_of(Value spec) {
    return spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  }

  RequiredNodes(Cluster cluster, Value spec)
      : has_labels_(!spec["nodeSelector"].empty()),
        labels_(NodeTerm::from_labels(cluster, spec["nodeSelector"])),
        affinity_(cluster, affinity_of(spec)) {}

  bool restricts() const { return has_labels_ || affinity_.restricts(); }
  void filter(Nodes nodes) const {
    labels_.filter(nodes);
    affinity_.filter(nodes);
  }

 private:
  bool has_labels_;
  NodeTerm labels_;
  NodeSelector affinity_;
};

}  // namespace hoist
