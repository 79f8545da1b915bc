#include "report/drain.hpp"

#include <ostream>
#include <unordered_set>

#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::Budget;

std::string effect_of(const Budget& budget) { return budget.effect == Budget::Effect::delays ? "delays" : "blocks"; }

std::string cause_of(const Budget& budget) {
  if (budget.effect == Budget::Effect::overlapping) return "a pod under two budgets cannot be evicted";
  if (budget.effect == Budget::Effect::delays) return "evictions wait for replacements to be ready";
  if (budget.allowed == 0) return "it allows no disruption";
  return counted(budget.not_replaced, "pod") + " would not be replaced";
}

Table budget_table(std::span<const Budget> budgets) {
  Table table({{"DISRUPTION BUDGET"}, {"ALLOWS", right}, {"TO EVICT", right}, {"EFFECT"}});
  for (const Budget& budget : budgets) {
    table.add({budget.name, figure(budget.allowed), figure(budget.pods.size()),
               effect_of(budget) + " the drain: " + cause_of(budget)});
  }
  return table;
}

Table remarks(const offline::Drain& drain, Detail detail) {
  Table table({{"PODS", right}, {"NOTE"}, {"WHICH"}});
  const auto add = [&](std::span<const engine::PodName> pods, const char* note) {
    if (!pods.empty()) table.add({figure(pods.size()), note, pod_listing(pods, detail)});
  };
  add(drain.without_controller, "no controller would make them again");
  add(drain.result.not_recreated, "are evicted, and no controller would make them again");
  add(drain.not_evicted, "tolerate an unreachable node, so they are never replaced");
  add(drain.await_deletion, "are replaced only once the node or the pod is deleted by force");
  add(drain.gone, "go with their node");
  if (drain.already_pending > 0) table.add({figure(drain.already_pending), "were pending before, and are left out"});
  return table;
}

std::string summary(const offline::Drain& drain) {
  const std::string verb = drain.loss == offline::Loss::outage ? "Losing " : "Draining ";
  std::string text = verb + counted(drain.nodes.size(), "node") + " displaces " + counted(drain.displaced, "pod") + '.';
  if (drain.displaced > 0) text += ' ' + outcome(drain.result);
  if (drain.budgets.empty()) return text;
  return text + ' ' + counted(drain.budgets.size(), "budget") + (drain.budgets.size() == 1 ? " stands" : " stand") +
         " in the way.";
}

}  // namespace

void write_members(JsonWriter& json, const offline::Drain& drain) {
  write_members(json, drain.result);
  json.key("outage").value(drain.loss == offline::Loss::outage);
  json.key("drained").array([&] {
    for (const Value node : drain.nodes) json.value(node.text());
  });
  json.key("budgets").array([&] {
    for (const Budget& budget : drain.budgets) {
      json.object([&] {
        json.key("budget").value(budget.name);
        json.key("effect").value(effect_of(budget));
        json.key("message").value(cause_of(budget));
        json.key("disruptions_allowed").value(budget.allowed);
        write_pods(json.key("pods"), budget.pods);
      });
    }
  });
  write_fates(json, drain);
  write_pods(json.key("gone_with_node"), drain.gone);
  json.key("already_pending").value(drain.already_pending);
}

void write_fates(JsonWriter& json, const offline::Drain& drain) {
  json.key("displaced").value(drain.displaced);
  write_pods(json.key("without_controller"), drain.without_controller);
  write_pods(json.key("evicted"), offline::all_evicted(drain.result));
  write_pods(json.key("not_recreated"), drain.result.not_recreated);
  if (drain.loss != offline::Loss::outage) return;
  write_pods(json.key("not_evicted"), drain.not_evicted);
  write_pods(json.key("await_deletion"), drain.await_deletion);
}

void write_tables(std::ostream& out, const offline::Drain& drain, Detail detail) {
  const offline::ScheduleResult& result = drain.result;
  constexpr size_t usual_budgets = 30;
  write_placements(out, result.placements, detail);
  write_evictions(out, result.evictions, detail);
  write_resources(out, result.resources);
  write_measures(out, result.measures, detail);
  write_pending(out, result.unschedulable, detail);
  if (!drain.budgets.empty()) {
    const size_t shown = detail.limit(drain.budgets.size(), usual_budgets);
    budget_table(std::span(drain.budgets).first(shown)).write(out);
    write_left_out(out, shown, drain.budgets.size(), "budget");
    out << '\n';
  }
  if (const Table table = remarks(drain, detail); !table.rows().empty()) {
    table.write(out);
    out << '\n';
  }
  write_plugin_times(out, result);
  out << summary(drain) << '\n';
}

Page make_page(const offline::Drain& drain, std::span<const model::NodeSpec> nodes, offline::Occupancy occupancy) {
  const std::unordered_set<Value> lost(drain.nodes.begin(), drain.nodes.end());
  for (size_t i = 0; i < nodes.size(); ++i) occupancy.removed[i] = lost.contains(nodes[i].name);
  Page page("drain", summary(drain));
  page.add_table("Budgets in the way", budget_table(drain.budgets));
  page.add_table("Other pods", remarks(drain, {.all = true}));
  page.add_run(drain.result, nodes, occupancy);
  return page;
}

}  // namespace hoist::report
