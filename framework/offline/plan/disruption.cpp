#include "offline/plan/disruption.hpp"

#include <hoist/label_selector.hpp>
#include <map>

#include "offline/drain.hpp"
#include "offline/node_bound.hpp"
#include "offline/plan/interest.hpp"
#include "offline/plan/node_labels.hpp"

namespace hoist::offline::planning {
namespace {

std::string has_annotation(std::string_view key, Value value) {
  return "has the annotation " + std::string(key) + ": " + std::string(value.text());
}

bool is_listed(std::string_view list, std::string_view name) {
  std::string padded = "," + std::string(list) + ",";
  std::erase(padded, ' ');
  return !name.empty() && padded.find("," + std::string(name) + ",") != std::string::npos;
}

bool has_local_storage(Value pod) {
  const std::string_view safe = pod["metadata"]["annotations"][safe_volumes_key].text();
  const auto volumes = pod["spec"]["volumes"].items();
  return std::any_of(volumes.begin(), volumes.end(), [safe](Value volume) {
    const bool is_local = volume["hostPath"] || (volume["emptyDir"] && volume["emptyDir"]["medium"] != "Memory");
    return is_local && !is_listed(safe, volume["name"].text());
  });
}

std::string own_reason(const model::PodSpec& pod, const manifest::PodFacts& facts) {
  const Value annotations = pod.body["metadata"]["annotations"];
  for (const std::string_view key : {do_not_disrupt_key, do_not_evict_key}) {
    // Karpenter also takes a duration, and a snapshot has no clock to say that it is over.
    if (annotations[key] && annotations[key] != "false") return has_annotation(key, annotations[key]);
  }
  const Value safe = annotations[safe_to_evict_key];
  if (is_node_bound(facts) || safe == "true") return "";
  if (safe == "false" || safe == "on-completion") return has_annotation(safe_to_evict_key, safe);
  if (!facts.controller_kind) return "has no controller";
  return has_local_storage(pod.body) ? "has local storage" : "";
}

struct Guard {
  std::string name;
  Value body;
  LabelSelector selector;
};

std::string budget_reason(std::span<const Guard* const> guards, const manifest::PodFacts& facts) {
  if (guards.size() > 1) return "is under two disruption budgets, " + guards[0]->name + " and " + guards[1]->name;
  if (guards.empty() || guards[0]->body["status"]["disruptionsAllowed"].integer().value_or(0) > 0) return "";
  if (!needs_allowance(guards[0]->body, facts)) return "";
  return "is under the budget " + guards[0]->name + ", which allows no disruption";
}

}  // namespace

std::string why_node_stays(const model::NodeSpec& node) {
  for (const std::string_view key : {do_not_disrupt_key, scale_down_disabled_key}) {
    const Value value = node.body["metadata"]["annotations"][key];
    if (value == "true") return "the node " + has_annotation(key, value);
  }
  return is_control_plane(node) ? "the node is part of the control plane" : "";
}

std::vector<std::string> why_pods_stay(const manifest::Input& input) {
  std::map<Value, std::vector<Guard>> by_namespace;
  for (const model::ObjectSpec& object : input.snapshot.objects) {
    if (object.kind != "PodDisruptionBudget" || object.api_version != "policy/v1") continue;
    by_namespace[object.space].push_back({engine::PodName{no_pod, object.space, object.name}.text(), object.body,
                                          LabelSelector(object.body["spec"]["selector"])});
  }

  std::map<std::pair<Value, Value>, std::vector<const Guard*>> by_labels;
  std::vector<std::string> reasons(input.facts.size());
  for (size_t i = 0; i < reasons.size(); ++i) {
    const model::PodSpec& pod = input.snapshot.pods[i];
    if (!pod.node || (pod.flags & HOIST_POD_TERMINATING) != 0) continue;
    reasons[i] = own_reason(pod, input.facts[i]);
    if (!reasons[i].empty() || is_node_bound(input.facts[i])) continue;
    const Value labels = pod.body["metadata"]["labels"];
    const auto [guards, is_new] = by_labels.try_emplace({pod.space, labels});
    for (const Guard& guard : is_new ? std::span(by_namespace[pod.space]) : std::span<Guard>()) {
      if (guard.selector.matches(labels)) guards->second.push_back(&guard);
    }
    reasons[i] = budget_reason(guards->second, input.facts[i]);
  }
  return reasons;
}

}  // namespace hoist::offline::planning
