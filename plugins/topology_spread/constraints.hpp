#pragma once

#include <hoist/fields.hpp>
#include <hoist/setup.hpp>
#include <optional>
#include <vector>

#include "owners.hpp"
#include "scope.hpp"
#include "tally.hpp"

namespace hoist::topology_spread {

struct Constraint {
  Topology* topology;
  Tally* tally;  ///< for a soft constraint on the hostname, it counts by node
  int32_t max_skew;
  size_t min_domains;
  bool matches_self;
  bool per_node;
};

struct Shape {
  Pod pod;
  Index::Group* group;
  /// The rest is worked out when it is first needed, which for most running pods is never.
  std::optional<uint64_t> owners_version{};
  std::vector<Constraint> hard{};
  std::vector<Constraint> soft{};
  bool needs_all_keys = true;
};

/// Works out a pod's constraints, its own or the defaults, and ties each to its tally.
class Constraints {
 public:
  explicit Constraints(Setup& setup)
      : scopes_(setup.cluster()), topologies_(setup.cluster()), defaults_(read_defaults(setup)) {
    setup.declare_pod_fields({"metadata.namespace", "metadata.labels", "spec.topologySpreadConstraints",
                              "spec.tolerations", RequiredNodes::labels_path, RequiredNodes::affinity_path});
    setup.declare_node_fields({Taints::path});
    if (!defaults_.list.empty()) Owners::declare(setup);
  }

  Shape compile(Pod pod) { return {pod, &tallies_.group(pod["metadata"]["namespace"], pod["metadata"]["labels"])}; }

  void on_node(NodeId node, Value fields) { scopes_.on_node(node, fields); }
  void on_pod(const PodEvent& event, const Shape& shape) { tallies_.on_pod(event, *shape.group); }
  void on_object(const ObjectEvent& object) { owners_.on_object(object); }

  const Index& pods() const { return tallies_.index(); }

  const Shape& resolved(Shape& shape) {
    if (shape.owners_version != owners_.version()) resolve(shape);
    return shape;
  }

 private:
  struct Defaults {
    Value list;
    bool built_in;
  };

  static Defaults read_defaults(Setup& setup) {
    const Argument type = setup.argument("defaultingType", "System (the default), or List for `defaultConstraints`.");
    const Argument list =
        setup.argument("defaultConstraints", "Constraints, without labelSelector, for pods that have none.");
    if (type.choice({"System", "List"}) == 0) {
      if (!list.items().empty()) list.fail("needs \"defaultingType\": \"List\"");
      return {setup.cluster().parse(R"({"list": [
        {"topologyKey": "kubernetes.io/hostname", "maxSkew": 3, "whenUnsatisfiable": "ScheduleAnyway"},
        {"topologyKey": "topology.kubernetes.io/zone", "maxSkew": 5, "whenUnsatisfiable": "ScheduleAnyway"}]})")
                  ["list"],
              true};
    }
    for (const Argument& each : list.items()) {
      each.only({"maxSkew", "topologyKey", "whenUnsatisfiable", "minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy",
                 "matchLabelKeys"});
      each["maxSkew"].required().integer(1, 1, INT32_MAX);
      each["minDomains"].integer(1, 1, INT32_MAX);
      each["topologyKey"].required().string();
      each["whenUnsatisfiable"].required().choice({"DoNotSchedule", "ScheduleAnyway"});
      each["nodeAffinityPolicy"].choice({"Honor", "Ignore"});
      each["nodeTaintsPolicy"].choice({"Ignore", "Honor"});
    }
    return {list.value(), false};
  }

  static bool is_hard(Value constraint) { return constraint["whenUnsatisfiable"] != "ScheduleAnyway"; }

  static LabelSelector own_selector(Value constraint, Value labels) {
    LabelSelector selector(constraint["labelSelector"]);
    for (const Value key : constraint["matchLabelKeys"].items()) {
      if (labels[key]) selector.require({key, Requirement::Operator::in, {labels[key]}});
    }
    return selector;
  }

  [[gnu::noinline]] void resolve(Shape& shape) {
    const Value metadata = shape.pod["metadata"];
    const Value own = shape.pod["spec"]["topologySpreadConstraints"];
    const LabelSelector peers = own.empty() ? owners_.peers_of(metadata) : LabelSelector();
    const Value list = peers.requirements().empty() ? own : defaults_.list;
    shape.hard.clear();
    shape.soft.clear();
    shape.needs_all_keys = !own.empty() || !defaults_.built_in;
    for (const Value each : list.items()) {
      const LabelSelector selector = own.empty() ? peers : own_selector(each, metadata["labels"]);
      (is_hard(each) ? shape.hard : shape.soft).push_back(make(shape, list, each, selector));
    }
    shape.owners_version = owners_.version();
  }

  Constraint make(const Shape& shape, Value list, Value constraint, const LabelSelector& selector) {
    const Value key = constraint["topologyKey"];
    if (!key) throw std::invalid_argument("a topology spread constraint has no topologyKey");
    const bool per_node = !is_hard(constraint) && key == "kubernetes.io/hostname";
    Scope* scope = per_node ? nullptr : &scopes_[policy_of(shape, list, constraint)];
    const auto number = [&](std::string_view field) {
      return std::clamp<int64_t>(constraint[field].integer().value_or(1), 1, INT32_MAX / 16);
    };
    return {&topologies_[key],
            &tallies_.intern(selector, shape.group->space, topologies_[per_node ? Value() : key], scope),
            static_cast<int32_t>(number("maxSkew")),
            static_cast<size_t>(number("minDomains")),
            selector.matches(shape.group->labels),
            per_node};
  }

  static Scope::Policy policy_of(const Shape& shape, Value list, Value constraint) {
    Scope::Policy policy;
    for (const Value other : list.items()) {
      if (shape.needs_all_keys && is_hard(other) == is_hard(constraint)) policy.keys.push_back(other["topologyKey"]);
    }
    if (constraint["nodeAffinityPolicy"] != "Ignore") policy.spec = shape.pod["spec"];
    policy.honours_taints = constraint["nodeTaintsPolicy"] == "Honor";
    if (policy.honours_taints) policy.tolerations = shape.pod["spec"]["tolerations"];
    return policy;
  }

  Scopes scopes_;
  Topologies topologies_;
  Tallies tallies_;
  Owners owners_;
  Defaults defaults_;
};

}  // namespace hoist::topology_spread
