#include "offline/advice.hpp"

#include <algorithm>
#include <hoist/taints.hpp>

#include "model/cluster.hpp"
#include "offline/node_bound.hpp"
#include "offline/relaxations.hpp"

namespace hoist::offline {
namespace {

constexpr std::string_view cordon_taint = "node.kubernetes.io/unschedulable";
/// Each costs the scheduler a pass over all nodes.
constexpr size_t most_relaxations = 24;
constexpr size_t most_candidates = 4;

std::string text_of(Value value) { return std::string(value.text()); }

std::string describe_taint(Value taint) {
  return text_of(taint["key"]) + (taint["value"].text().empty() ? "" : "=" + text_of(taint["value"])) + ":" +
         text_of(taint["effect"]);
}

/// `format_amount` rounds to the nearest, but a request that is advised must not be above what is free.
std::string at_most(const std::string& resource, int64_t amount) {
  constexpr int64_t mebibyte = 1 << 20;
  const std::string rounded = format_amount(resource, amount);
  if (to_amount(resource, parse_quantity(rounded).value_or(0)) <= amount) return rounded;
  return amount >= mebibyte ? std::to_string(amount / mebibyte) + "Mi" : std::to_string(amount);
}

/// All that keeps the pod from one node.
struct Gap {
  /// Dropping a rule or tolerating a taint counts 1, and asking for less counts the part that is given up.
  double size() const {
    auto sum = static_cast<double>(taints.size() + rules.size());
    for (const Shortage& shortage : shortages)
      sum += 1 - static_cast<double>(shortage.free) / static_cast<double>(shortage.asked);
    return sum;
  }

  NodeId node = no_node;
  std::vector<Shortage> shortages;
  std::vector<Value> taints;
  std::vector<const Relaxation*> rules;
};

class Experiment {
 public:
  Experiment(engine::Scheduler& scheduler, model::ValuePool& pool, PodId pod)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), pool_(pool), pod_(pod), spec_(cluster_.spec(pod)) {}

  /// Each node's shortages and taints, by the node's id.
  std::vector<Gap> measure() const {
    std::vector<Gap> gaps(cluster_.capacity());
    const Value cordon =
        pool_.with(pool_.with({}, {"key"}, pool_.string(cordon_taint)), {"effect"}, pool_.string("NoSchedule"));
    cluster_.nodes().for_each([&](NodeId node) {
      Gap& gap = gaps[index(node)] = {node};
      for (const auto [resource, amount] : spec_.body["requests"].members()) {
        const model::ResourceColumn& column = cluster_.resources().at(resource);
        const int64_t free = std::max<int64_t>(0, column.allocatable[index(node)] - column.requested[index(node)]);
        const int64_t asked = amount.integer().value_or(0);
        if (asked > free) gap.shortages.push_back({text_of(resource), asked, free, cluster_.name(node), 1});
      }
      const Value node_spec = cluster_.spec(node).body["spec"];
      const bool is_cordoned = node_spec["unschedulable"].is_true();
      for (const Value taint : node_spec["taints"].items()) {
        if (repels(taint) && !(is_cordoned && taint["key"] == cordon_taint)) gap.taints.push_back(taint);
      }
      if (is_cordoned && repels(cordon)) gap.taints.push_back(cordon);
    });
    return gaps;
  }

  /// Adds to each gap the rules that close its node. Returns the nodes that are open to the pod without any rule.
  std::vector<NodeId> try_rules(const std::vector<Relaxation>& rules, std::vector<Gap>& gaps) {
    const Value toleration = pool_.with({}, {"operator"}, pool_.string("Exists"));
    const Value least = pool_.with(pool_.with(spec_.body, {"spec", "tolerations"}, pool_.array({&toleration, 1})),
                                   {"requests"}, pool_.object({}));
    const auto with_only = [&](const Relaxation* kept) {
      Value body = least;
      for (const Relaxation& rule : rules) body = &rule == kept ? body : rule.apply(body);
      return feasible_for(body);
    };
    std::vector<NodeId> open = with_only(nullptr);
    for (const Relaxation& rule : rules) {
      std::vector<NodeId> closed;
      if (!open.empty()) std::ranges::set_difference(open, with_only(&rule), std::back_inserter(closed));
      for (const NodeId node : closed) gaps[index(node)].rules.push_back(&rule);
    }
    return open;
  }

  bool fits_without(const Gap& gap) {
    Value body = spec_.body;
    for (const Relaxation* rule : gap.rules) body = rule->apply(body);
    for (const Shortage& shortage : gap.shortages) {
      body =
          pool_.with(body, {"requests", shortage.resource}, shortage.free > 0 ? pool_.number(shortage.free) : Value());
    }
    const auto given = body["spec"]["tolerations"].items();
    std::vector<Value> tolerations(given.begin(), given.end());
    tolerations.insert(tolerations.end(), gap.taints.begin(), gap.taints.end());
    return std::ranges::binary_search(feasible_for(pool_.with(body, {"spec", "tolerations"}, pool_.array(tolerations))),
                                      gap.node);
  }

 private:
  bool repels(Value taint) const {
    return taint["effect"] != "PreferNoSchedule" && !tolerates(spec_.body["spec"]["tolerations"], taint["key"].text(),
                                                               taint["value"].text(), taint["effect"].text());
  }

  std::vector<NodeId> feasible_for(Value body) {
    model::PodSpec changed = spec_;
    changed.body = body;
    scheduler_.update_pod(pod_, changed);
    std::vector<NodeId> feasible = scheduler_.explain(pod_).feasible;
    scheduler_.update_pod(pod_, spec_);
    return feasible;
  }

  engine::Scheduler& scheduler_;
  const model::Cluster& cluster_;
  model::ValuePool& pool_;
  PodId pod_;
  model::PodSpec spec_;
};

void summarise(const std::vector<Gap>& gaps, const model::Cluster& cluster, Advice& advice) {
  std::map<std::string, size_t> short_nodes;
  std::map<std::string, size_t> tainted_nodes;
  for (const Gap& gap : gaps) {
    for (const Shortage& shortage : gap.shortages) ++short_nodes[shortage.resource];
    for (const Value taint : gap.taints) ++tainted_nodes[describe_taint(taint)];
  }
  for (const auto [resource, asked] : advice.requests.members()) {
    if (!short_nodes.contains(text_of(resource))) continue;
    Shortage& most = advice.shortages.emplace_back(
        Shortage{text_of(resource), asked.integer().value_or(0), 0, {}, short_nodes[text_of(resource)]});
    const model::ResourceColumn& column = cluster.resources().at(resource);
    cluster.nodes().for_each([&](NodeId node) {
      const int64_t free = column.allocatable[index(node)] - column.requested[index(node)];
      if (most.node && free <= most.free) return;
      most.free = std::max<int64_t>(0, free);
      most.node = cluster.name(node);
    });
  }
  for (const auto& [taint, nodes] : tainted_nodes) advice.taints.push_back({taint, nodes});
  std::ranges::stable_sort(advice.taints, std::greater{}, &Advice::Taint::nodes);
}

void describe(const Gap& gap, const model::NodeSpec& node, Advice& advice) {
  advice.nearest = node.name;
  const auto add = [&advice](std::string obstacle, std::string change) {
    advice.obstacles.push_back(std::move(obstacle));
    advice.changes.push_back(std::move(change));
  };
  for (const auto& [resource, asked, free, name, nodes] : gap.shortages) {
    if (resource == "pods") {
      add("it runs as many pods as it takes", "take a pod off " + text_of(name));
      continue;
    }
    const std::string obstacle =
        resource + ": asks for " + format_amount(resource, asked) + ", and " + at_most(resource, free) + " is free";
    const std::string gap_text = format_amount(resource, asked - free) + " more on " + text_of(name);
    add(obstacle, (free > 0 ? "lower the " + resource + " request to " + at_most(resource, free)
                            : "drop the " + resource + " request") +
                      " (or find " + gap_text + ")");
  }
  for (const Value taint : gap.taints) {
    if (taint["key"] == cordon_taint) {
      add("it is cordoned", "uncordon " + text_of(node.name));
    } else {
      add("taint " + describe_taint(taint), "tolerate " + describe_taint(taint));
    }
  }
  for (const Relaxation* rule : gap.rules) {
    const auto claim = std::ranges::find(advice.claims, rule->claim.text(), &Advice::Claim::name);
    if (claim != advice.claims.end()) {
      const bool is_coming = claim->state.starts_with("would be bound");
      add(rule->rule + " " + claim->state, (is_coming ? "wait for the volume controller to bind the "
                                                      : "provide a volume that this node can use for the ") +
                                               rule->rule);
      continue;
    }
    const Value value = node.body["metadata"]["labels"][rule->label];
    const std::string has = value ? "; the node has " + text_of(rule->label) + "=" + text_of(value)
                                  : "; the node has no label " + text_of(rule->label);
    add(rule->rule + (rule->label ? has : ""), "drop the " + rule->rule);
  }
}

}  // namespace

Adviser::Adviser(engine::Scheduler& scheduler, model::ValuePool& pool, const manifest::Input& input)
    : scheduler_(scheduler), pool_(pool), input_(input) {
  for (const model::ObjectSpec& object : input.snapshot.objects) {
    if (object.kind == "PersistentVolumeClaim") claims_[{object.space, object.name}] = object.body;
  }
}

std::string Adviser::state_of_claim(Value space, Value name) const {
  const auto claim = claims_.find({space, name});
  if (claim == claims_.end()) return "does not exist";
  const auto coming = input_.claims_to_bind.find(engine::PodName{no_pod, space, name}.text());
  if (coming != input_.claims_to_bind.end()) return coming->second;
  const Value spec = claim->second["spec"];
  if (!spec["volumeName"].text().empty()) return "has the volume " + text_of(spec["volumeName"]);
  const std::string storage_class = text_of(spec["storageClassName"]);
  return "is not bound, and asks for " + text_of(spec["resources"]["requests"]["storage"]) +
         (storage_class.empty() ? " of no class" : " of the class " + storage_class);
}

const Advice& Adviser::advise(PodId pod) {
  const model::Cluster& cluster = scheduler_.cluster();
  const model::PodSpec spec = cluster.spec(pod);
  const auto [entry, is_new] = known_.try_emplace(spec.body, Advice{spec.body["requests"]});
  Advice& advice = entry->second;
  if (!is_new) return advice;

  std::vector<Relaxation> rules = relaxations_of(pool_, spec.body, is_node_bound(input_.facts[index(pod)]));
  for (const Relaxation& rule : rules) {
    if (rule.claim) advice.claims.push_back({text_of(rule.claim), state_of_claim(spec.space, rule.claim)});
  }
  rules.resize(std::min(rules.size(), most_relaxations));
  Experiment experiment(scheduler_, pool_, pod);
  std::vector<Gap> gaps = experiment.measure();
  summarise(gaps, cluster, advice);

  std::vector<std::pair<double, NodeId>> candidates;
  for (const NodeId node : experiment.try_rules(rules, gaps)) candidates.emplace_back(gaps[index(node)].size(), node);
  std::ranges::sort(candidates);
  candidates.resize(std::min(candidates.size(), most_candidates));
  for (const auto& [size, node] : candidates) {
    if (size == 0 || !experiment.fits_without(gaps[index(node)])) continue;
    describe(gaps[index(node)], cluster.spec(node), advice);
    break;
  }
  return advice;
}

}  // namespace hoist::offline
