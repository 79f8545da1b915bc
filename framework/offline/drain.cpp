#include "offline/drain.hpp"

#include <algorithm>
#include <hoist/label_selector.hpp>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "offline/node_bound.hpp"

namespace hoist::offline {
namespace {

constexpr std::string_view budget_kind = "PodDisruptionBudget";

/// As the eviction API has it: a pod that has not started goes freely, and so does one that is not ready, unless its
/// application is already short.
bool needs_allowance(Value budget, const manifest::PodFacts& facts) {
  if (facts.is_starting) return false;
  if (facts.is_ready) return true;
  if (budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow") return false;
  const int64_t desired = budget["status"]["desiredHealthy"].integer().value_or(0);
  return desired == 0 || budget["status"]["currentHealthy"].integer().value_or(0) < desired;
}

std::vector<Budget> charge_budgets(model::ValuePool& pool, manifest::Input& input) {
  const std::vector<model::PodSpec>& pods = input.snapshot.pods;
  std::unordered_map<Value, std::vector<size_t>> displaced;
  for (size_t i = 0; i < pods.size(); ++i) {
    if (!pods[i].node) displaced[pods[i].space].push_back(i);
  }

  std::vector<Budget> budgets;
  std::unordered_map<size_t, size_t> first_budget;
  for (model::ObjectSpec& object : input.snapshot.objects) {
    if (object.kind != budget_kind || object.api_version != "policy/v1") continue;
    Budget& budget = budgets.emplace_back(Budget{engine::PodName{no_pod, object.space, object.name}.text(),
                                                 object.body["status"]["disruptionsAllowed"].integer().value_or(0)});
    const LabelSelector selector(object.body["spec"]["selector"]);
    for (const size_t i : displaced[object.space]) {
      if (!selector.matches(pods[i].body["metadata"]["labels"])) continue;
      if (const auto [first, is_new] = first_budget.emplace(i, budgets.size() - 1); !is_new) {
        budget.effect = budgets[first->second].effect = Budget::Effect::overlapping;
      }
      if (needs_allowance(object.body, input.facts[i])) budget.pods.push_back({PodId(i), pods[i].space, pods[i].name});
    }
    const int64_t left = std::max<int64_t>(0, budget.allowed - std::ssize(budget.pods));
    object.body = pool.with(object.body, {"status", "disruptionsAllowed"}, pool.number(left));
  }
  return budgets;
}

}  // namespace

model::Interest drain_interest() {
  model::Interest interest;
  interest.pod.add("metadata.labels");
  model::FieldSet& budget = interest.objects[{"policy/v1", std::string(budget_kind)}];
  for (const std::string_view path : {"spec.selector", "spec.unhealthyPodEvictionPolicy", "status.disruptionsAllowed",
                                      "status.currentHealthy", "status.desiredHealthy"}) {
    budget.add(path);
  }
  return interest;
}

Drain start_drain(model::ValuePool& pool, manifest::Input& input, std::vector<Value> nodes) {
  const std::unordered_set<Value> drained(nodes.begin(), nodes.end());
  std::erase_if(input.snapshot.nodes, [&](const model::NodeSpec& node) { return drained.contains(node.name); });

  Drain drain{std::move(nodes)};
  std::vector<model::PodSpec>& pods = input.snapshot.pods;
  size_t kept = 0;
  for (size_t i = 0; i < pods.size(); ++i) {
    model::PodSpec pod = pods[i];
    const manifest::PodFacts facts = input.facts[i];
    if (!pod.node) {
      ++drain.already_pending;
      continue;
    }
    if (drained.contains(pod.node)) {
      if (is_node_bound(facts) || (pod.flags & HOIST_POD_TERMINATING) != 0) {
        drain.gone.push_back({no_pod, pod.space, pod.name});
        continue;
      }
      pod.node = {};
      pod.started = model::never;
      if (!facts.controller_kind) drain.without_controller.push_back({PodId(kept), pod.space, pod.name});
    }
    pods[kept] = pod;
    input.facts[kept++] = facts;
  }
  pods.resize(kept);
  input.facts.resize(kept);
  drain.budgets = charge_budgets(pool, input);
  return drain;
}

void finish_drain(Drain& drain, const ScheduleResult& result) {
  std::unordered_set<PodId> lost;
  for (const engine::Unschedulable& pending : result.unschedulable) lost.insert(pending.pod.id);
  for (const engine::PodName& pod : drain.without_controller) lost.insert(pod.id);

  for (Budget& budget : drain.budgets) {
    budget.not_replaced = std::ranges::count_if(budget.pods, [&](const auto& pod) { return lost.contains(pod.id); });
    if (budget.effect != Budget::Effect::none || std::ssize(budget.pods) <= budget.allowed) continue;
    const bool stalls = budget.allowed == 0 || std::cmp_greater(budget.not_replaced, budget.allowed);
    budget.effect = stalls ? Budget::Effect::blocks : Budget::Effect::delays;
  }
  std::erase_if(drain.budgets, [](const Budget& budget) { return budget.effect == Budget::Effect::none; });
  std::ranges::stable_sort(drain.budgets, std::greater{}, &Budget::effect);
}

}  // namespace hoist::offline
