#include "offline/drain.hpp"

#include <algorithm>
#include <hoist/pod_index.hpp>
#include <set>
#include <unordered_map>
#include <utility>
#include <variant>

#include "model/cluster.hpp"
#include "offline/node_bound.hpp"

namespace hoist::offline {
namespace {

constexpr std::string_view budget_kind = "PodDisruptionBudget";
constexpr std::string_view unreachable_taint = "node.kubernetes.io/unreachable";

std::vector<Budget> charge_budgets(Simulation& simulation, std::span<const model::ObjectSpec> objects,
                                   std::span<const PodHandle> displaced) {
  using Index = PodIndex<std::monostate>;
  Index index;
  std::unordered_map<const Index::Group*, std::vector<PodHandle>> members;
  for (const PodHandle handle : displaced) {
    const model::PodSpec& pod = simulation[handle].spec;
    members[&index.group(pod.space, pod.body["metadata"]["labels"])].push_back(handle);
  }

  std::vector<Budget> budgets;
  std::unordered_map<PodHandle, size_t> first_budget;
  for (model::ObjectSpec object : objects) {
    if (object.kind != budget_kind || object.api_version != "policy/v1") continue;
    Budget& budget = budgets.emplace_back(Budget{engine::PodName{no_pod, object.space, object.name}.text(),
                                                 object.body["status"]["disruptionsAllowed"].integer().value_or(0)});
    std::vector<PodHandle> selected;
    for (const Index::Group* group :
         index.query({{LabelSelector(object.body["spec"]["selector"]), {object.space}}}).groups) {
      std::ranges::copy(members[group], std::back_inserter(selected));
    }
    std::ranges::sort(selected);
    for (const PodHandle handle : selected) {
      const Simulation::Pod& pod = simulation[handle];
      if (const auto [first, is_new] = first_budget.emplace(handle, budgets.size() - 1); !is_new) {
        budget.effect = budgets[first->second].effect = Budget::Effect::overlapping;
      }
      if (needs_allowance(object.body, pod.facts)) budget.pods.push_back(pod.name());
    }
    const int64_t left = std::max<int64_t>(0, budget.allowed - std::ssize(budget.pods));
    object.body = simulation.pool().with(object.body, {"status", "disruptionsAllowed"}, simulation.pool().number(left));
    simulation.set_budget(object);
  }
  return budgets;
}

void keep_budgets_in_the_way(Drain& drain) {
  std::set<std::pair<Value, Value>> lost;
  for (const engine::Unschedulable& pending : drain.result.unschedulable)
    lost.emplace(pending.pod.space, pending.pod.name);
  for (const engine::PodName& pod : drain.without_controller) lost.emplace(pod.space, pod.name);

  for (Budget& budget : drain.budgets) {
    budget.not_replaced = std::ranges::count_if(budget.pods, [&](const auto& pod) {
      return lost.contains({pod.space, pod.name});
    });
    if (budget.effect != Budget::Effect::none || std::ssize(budget.pods) <= budget.allowed) continue;
    const bool stalls = budget.allowed == 0 || std::cmp_greater(budget.not_replaced, budget.allowed);
    budget.effect = stalls ? Budget::Effect::blocks : Budget::Effect::delays;
  }
  std::erase_if(drain.budgets, [](const Budget& budget) { return budget.effect == Budget::Effect::none; });
  std::ranges::stable_sort(drain.budgets, std::greater{}, &Budget::effect);
}

model::NodeSpec closed(model::ValuePool& pool, model::NodeSpec node, Loss loss) {
  const auto given = node.body["spec"]["taints"].items();
  std::vector<Value> taints(given.begin(), given.end());
  const auto add = [&](std::string_view key, std::string_view effect) {
    taints.push_back(pool.with(pool.with({}, {"key"}, pool.string(key)), {"effect"}, pool.string(effect)));
  };
  if (loss == Loss::outage) {
    add(unreachable_taint, "NoSchedule");
    add(unreachable_taint, "NoExecute");
  } else {
    add("node.kubernetes.io/unschedulable", "NoSchedule");
    node.body = pool.with(node.body, {"spec", "unschedulable"}, pool.boolean(true));
  }
  node.body = pool.with(node.body, {"spec", "taints"}, pool.array(taints));
  return node;
}

/// Sorts the nodes' pods by their fate, removes those that go for good, and returns those to be placed again.
std::vector<PodHandle> clear_nodes(Simulation& simulation, Drain& drain) {
  std::vector<PodHandle> pods;
  for (const Value node : drain.nodes) std::ranges::copy(simulation.pods_on(node), std::back_inserter(pods));
  std::ranges::sort(pods);

  std::vector<PodHandle> displaced;
  for (const PodHandle handle : pods) {
    const Simulation::Pod& pod = simulation[handle];
    if (is_node_bound(pod.facts) || (pod.spec.flags & HOIST_POD_TERMINATING) != 0) {
      drain.gone.push_back(pod.name());
      if (drain.loss == Loss::removed || !is_node_bound(pod.facts)) simulation.remove(handle);
    } else if (drain.loss == Loss::outage && stays_when_unreachable(pod.spec.body)) {
      drain.not_evicted.push_back(pod.name());
    } else {
      displaced.push_back(handle);
      if (!pod.facts.controller_kind) drain.without_controller.push_back(pod.name());
      if (drain.loss == Loss::outage && pod.facts.controller_kind == "StatefulSet")
        drain.await_deletion.push_back(pod.name());
    }
  }
  return displaced;
}

}  // namespace

/// As the eviction API has it: a pod that has not started goes freely, and so does one that is not ready, unless its
/// application is already short.
bool needs_allowance(Value budget, const manifest::PodFacts& facts) {
  if (facts.is_starting) return false;
  if (facts.is_ready) return true;
  if (budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow") return false;
  const int64_t desired = budget["status"]["desiredHealthy"].integer().value_or(0);
  return desired == 0 || budget["status"]["currentHealthy"].integer().value_or(0) < desired;
}

/// The first toleration that matches the taint says how long a pod stays.
bool stays_when_unreachable(Value pod) {
  for (const Value toleration : pod["spec"]["tolerations"].items()) {
    const bool has_key = toleration["key"].text().empty() || toleration["key"] == unreachable_taint;
    const bool has_effect = toleration["effect"].text().empty() || toleration["effect"] == "NoExecute";
    if (has_key && has_effect && toleration["value"].text().empty()) return !toleration["tolerationSeconds"];
  }
  return false;
}

model::Interest drain_interest() {
  model::Interest interest;
  interest.pod.add("metadata.labels");
  interest.pod.add("spec.tolerations");
  model::FieldSet& budget = interest.objects[{"policy/v1", std::string(budget_kind)}];
  for (const std::string_view path : {"spec.selector", "spec.unhealthyPodEvictionPolicy", "status.disruptionsAllowed",
                                      "status.currentHealthy", "status.desiredHealthy"}) {
    budget.add(path);
  }
  return interest;
}

std::vector<manifest::Replica> take_pending(manifest::Input& input) {
  std::vector<manifest::Replica> pending;
  std::vector<model::PodSpec>& pods = input.snapshot.pods;
  size_t kept = 0;
  for (size_t i = 0; i < pods.size(); ++i) {
    if (!pods[i].node) {
      pending.push_back({pods[i], input.facts[i]});
      continue;
    }
    pods[kept] = pods[i];
    input.facts[kept++] = input.facts[i];
  }
  pods.resize(kept);
  input.facts.resize(kept);
  return pending;
}

Drain lose_nodes(Simulation& simulation, std::span<const model::ObjectSpec> objects, std::vector<Value> nodes,
                 Loss loss, const OnProgress& progress) {
  Drain drain{loss, std::move(nodes)};
  const std::vector<PodHandle> displaced = clear_nodes(simulation, drain);
  drain.displaced = displaced.size();
  if (loss != Loss::outage) drain.budgets = charge_budgets(simulation, objects, displaced);
  simulation.recreate(displaced);
  const model::Cluster& cluster = simulation.scheduler().cluster();
  for (const Value node : drain.nodes) {
    if (loss == Loss::removed) {
      simulation.remove_node(node);
    } else {
      simulation.set_node(closed(simulation.pool(), cluster.spec(cluster.find_node(node)), loss));
    }
  }
  simulation.settle(progress);
  return drain;
}

Drain drain_nodes(Simulation& simulation, std::span<const model::ObjectSpec> objects, std::vector<Value> nodes,
                  Loss loss, const OnProgress& progress) {
  Drain drain = lose_nodes(simulation, objects, std::move(nodes), loss, progress);
  drain.result = simulation.take_result();
  keep_budgets_in_the_way(drain);
  return drain;
}

std::vector<Scenario> try_outages(Simulation& simulation, const std::map<std::string_view, std::vector<Value>>& groups,
                                  const OnProgress& progress) {
  std::vector<Scenario> scenarios;
  for (const auto& [value, nodes] : groups) {
    Scenario& scenario =
        scenarios.emplace_back(Scenario{std::string(value), lose_nodes(simulation, {}, nodes, Loss::outage, {})});
    scenario.drain.result = simulation.take_result(false);
    simulation.roll_back();
    progress(scenarios.size(), groups.size());
  }
  std::ranges::stable_sort(scenarios, std::greater{}, [](const Scenario& scenario) {
    const Drain& drain = scenario.drain;
    const size_t lost = drain.without_controller.size() + drain.not_evicted.size() + drain.result.not_recreated.size();
    return std::tuple(drain.result.unschedulable.size(), lost, drain.displaced);
  });
  return scenarios;
}

}  // namespace hoist::offline
