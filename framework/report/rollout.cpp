#include "report/rollout.hpp"

#include <ostream>
#include <set>

#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::WorkloadOutcome;
using Workloads = std::vector<const WorkloadOutcome*>;

std::string outcome_of(const WorkloadOutcome& workload) { return workload.is_complete ? "complete" : "stuck"; }

/// "2 cpu, 4Gi memory, 2 pods".
std::string describe_peak(const offline::ExtraRequests& extra) {
  std::string text;
  for (const auto& [resource, units] : extra.peak()) {
    text += (text.empty() ? "" : ", ") +
            (resource == "pods" ? counted(units, "pod") : amount(resource, units) + ' ' + std::string(resource));
  }
  return text.empty() ? "none" : text;
}

std::string describe_step(const WorkloadOutcome& workload) {
  if (workload.steps == 0) return "before its first step";
  return "after step " + figure(workload.steps) + " (" + workload.last_step + ")";
}

Workloads stuck_first(const offline::Rollout& rollout) {
  Workloads workloads;
  for (const WorkloadOutcome& workload : rollout.workloads) workloads.push_back(&workload);
  std::ranges::stable_sort(workloads, {}, &WorkloadOutcome::is_complete);
  return workloads;
}

Table workload_table(std::span<const WorkloadOutcome* const> workloads) {
  constexpr auto numeric = Table::Align::right;
  Table table({{"WORKLOAD"},
               {"KIND"},
               {"OUTCOME"},
               {"REPLICAS", numeric},
               {"UPDATED", numeric},
               {"OLD", numeric},
               {"PENDING", numeric},
               {"STEPS", numeric},
               {"PEAK OF EXTRA REQUESTS"}});
  for (const WorkloadOutcome* workload : workloads) {
    table.add({workload->name, std::string(workload->kind.text()), outcome_of(*workload), figure(workload->replicas),
               figure(workload->updated), figure(workload->old), figure(workload->pending), figure(workload->steps),
               describe_peak(workload->extra)});
  }
  return table;
}

/// The evicted pods that are pending at the end.
std::vector<engine::Unschedulable> homeless_victims(const offline::ScheduleResult& result) {
  std::set<std::pair<Value, Value>> evicted;
  for (const engine::PodName& pod : offline::all_evicted(result)) evicted.emplace(pod.space, pod.name);
  std::vector<engine::Unschedulable> pending = result.unschedulable;
  std::erase_if(pending, [&](const engine::Unschedulable& pod) {
    return !evicted.contains({pod.pod.space, pod.pod.name});
  });
  return pending;
}

std::string summary_of(const offline::Rollout& rollout) {
  const size_t count = rollout.workloads.size();
  const auto complete = static_cast<size_t>(std::ranges::count_if(rollout.workloads, &WorkloadOutcome::is_complete));
  std::string text = figure(complete) + " of " + counted(count, "workload") +
                     (complete == 1 || count == 1 ? " completes" : " complete");
  if (complete < count) text += "; " + figure(count - complete) + (count - complete == 1 ? " sticks" : " stick");
  text += '.';
  if (const size_t evicted = offline::all_evicted(rollout.result).size(); evicted > 0) {
    text += " The rollout evicts " + counted(evicted, "pod") + ", of which " +
            figure(homeless_victims(rollout.result).size()) + " would fit nowhere";
    if (const size_t lost = rollout.result.not_recreated.size(); lost > 0)
      text += " and " + figure(lost) + " would not be made again";
    text += '.';
  }
  text += " Peak of extra requests: " + describe_peak(rollout.extra) + '.';
  if (rollout.already_pending > 0)
    text += " Not counted: " + counted(rollout.already_pending, "pod") + " pending since before.";
  return text;
}

void write_peak(JsonWriter& json, const offline::ExtraRequests& extra) {
  json.key("peak_extra").object([&] {
    for (const auto& [resource, units] : extra.peak()) json.key(resource).value(units);
  });
}

}  // namespace

void write_members(JsonWriter& json, const offline::Rollout& rollout) {
  json.key("workloads").array([&] {
    for (const WorkloadOutcome& workload : rollout.workloads) {
      json.object([&] {
        json.key("workload").value(workload.name);
        json.key("kind").value(workload.kind.text());
        json.key("outcome").value(outcome_of(workload));
        json.key("replicas").value(workload.replicas);
        json.key("updated").value(workload.updated);
        json.key("old").value(workload.old);
        json.key("pending").value(workload.pending);
        json.key("steps").value(workload.steps);
        json.key("last_step").value(workload.last_step);
        write_peak(json, workload.extra);
        if (!workload.rule.empty()) json.key("rule").value(workload.rule);
        if (!workload.blocked_pod) return;
        json.key("pod").value(workload.blocked_pod->pod.text());
        json.key("message").value(workload.blocked_pod->message);
      });
    }
  });
  write_peak(json, rollout.extra);
  write_pods(json.key("evicted"), offline::all_evicted(rollout.result));
  write_pods(json.key("not_recreated"), rollout.result.not_recreated);
  json.key("already_pending").value(rollout.already_pending);
  write_members(json, rollout.result);
}

void write_tables(std::ostream& out, const offline::Rollout& rollout, Detail detail) {
  constexpr size_t usual_workloads = 30;
  const Workloads all = stuck_first(rollout);
  const auto shown = std::span(all).first(detail.limit(all.size(), usual_workloads));
  if (!all.empty()) {
    workload_table(shown).write(out);
    write_left_out(out, shown.size(), all.size(), "workload");
    out << '\n';
  }
  for (const WorkloadOutcome* workload : shown) {
    if (workload->is_complete) break;
    out << printable(workload->name + " sticks " + describe_step(*workload) +
                     (workload->rule.empty() ? "" : ": " + workload->rule))
        << ".\n";
    if (const auto& pod = workload->blocked_pod) write_message(out, pod->pod.text() + ": " + pod->message);
    out << '\n';
  }
  std::vector<engine::Placement> preempting = rollout.result.placements;
  std::erase_if(preempting, [](const engine::Placement& placement) { return placement.victims.empty(); });
  write_placements(out, preempting, detail);
  write_evictions(out, rollout.result.evictions, detail);
  write_pending(out, homeless_victims(rollout.result), detail);
  out << printable(summary_of(rollout)) << '\n';
}

Page make_page(const offline::Rollout& rollout, std::span<const model::NodeSpec> nodes,
               const offline::Occupancy& occupancy) {
  const Workloads workloads = stuck_first(rollout);
  Table stuck({{"WORKLOAD"}, {"STICKS"}, {"BECAUSE"}, {"POD"}, {"WHICH CANNOT RUN"}});
  for (const WorkloadOutcome* workload : workloads) {
    if (workload->is_complete) break;
    const auto& pod = workload->blocked_pod;
    stuck.add({workload->name, describe_step(*workload), workload->rule, pod ? pod->pod.text() : "",
               pod ? pod->message : ""});
  }
  Page page("rollout", summary_of(rollout));
  page.add_table("Workloads", workload_table(workloads));
  page.add_table("Where they stick", stuck);
  page.add_run(rollout.result, nodes, occupancy);
  return page;
}

}  // namespace hoist::report
