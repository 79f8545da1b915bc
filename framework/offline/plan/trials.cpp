#include "offline/plan/trials.hpp"

#include <sstream>

#include "model/cluster.hpp"
#include "offline/plan/leaner.hpp"

namespace hoist::offline::planning {
namespace {

double work_of_loading(const model::Snapshot& cluster) {
  return static_cast<double>(300 + 4 * cluster.nodes.size() + 2 * cluster.pods.size() + 4 * cluster.objects.size());
}

double work_of_attempts(size_t attempts, size_t nodes) {
  return static_cast<double>(attempts) * (3 + static_cast<double>(nodes) / 250);
}

double work_so_far(const engine::Scheduler& scheduler) {
  return work_of_attempts(scheduler.stats().attempts, scheduler.cluster().capacity());
}

size_t failures_of(const ScheduleResult& result) { return result.unschedulable.size() + all_evicted(result).size(); }

/// The running pods of a run, as --save would write them.
manifest::Input running_after(const Run& run) {
  std::map<std::pair<Value, Value>, const manifest::PodFacts*> facts;
  for (size_t i = 0; i < run.input.facts.size(); ++i)
    facts.emplace(std::pair(run.input.snapshot.pods[i].space, run.input.snapshot.pods[i].name), &run.input.facts[i]);
  manifest::Input input{run.scheduler->snapshot()};
  for (const model::PodSpec& pod : input.snapshot.pods) input.facts.push_back(*facts.at({pod.space, pod.name}));
  take_pending(input);
  return input;
}

}  // namespace

Trials::Trials(Problem& problem) : problem_(problem) {}

double Trials::work_of_a_schedule() const {
  const model::Snapshot& cluster = problem_.input.snapshot;
  return work_of_loading(cluster) + work_of_attempts(cluster.pods.size(), cluster.nodes.size());
}

manifest::Input Trials::input_with(const Counts& counts, Way way) {
  const manifest::Input& base = problem_.input;
  manifest::Input input{{base.snapshot.nodes, {}, base.snapshot.objects}};
  std::vector<model::ObjectSpec>& objects = input.snapshot.objects;
  std::multimap<size_t, manifest::Replica> daemons;
  for (size_t type = 0; type < problem_.types.size(); ++type) {
    for (size_t number = 0; number < counts[type]; ++number) {
      const NewNode& node = problem_.new_node(type, number);
      input.snapshot.nodes.push_back(node.spec);
      objects.insert(objects.end(), node.objects.begin(), node.objects.end());
      for (const auto& [replica, position] : node.daemons) {
        // A drain leaves pending pods out.
        if (way == Way::checked && (!position || problem_.shrinks)) continue;
        model::PodSpec& pod = daemons.emplace(way == Way::joined ? base.facts.size() : *position, replica)->second.pod;
        Value& body = cut_down_[pod.body];
        if (!body) body = problem_.survey.pod_fields.project(problem_.context.pool, pod.body);
        pod.body = body;
        if (way == Way::joined) pod.node = node.spec.name;
        objects.insert(objects.end(), replica.objects.begin(), replica.objects.end());
      }
    }
  }

  auto daemon = daemons.begin();
  for (size_t i = 0; i <= base.facts.size(); ++i) {
    for (; daemon != daemons.end() && daemon->first == i; ++daemon) {
      input.snapshot.pods.push_back(daemon->second.pod);
      input.facts.push_back(daemon->second.facts);
    }
    if (i == base.facts.size()) break;
    input.snapshot.pods.push_back(base.snapshot.pods[i]);
    input.facts.push_back(base.facts[i]);
  }
  return input;
}

std::unique_ptr<engine::Scheduler> Trials::start(const model::Snapshot& cluster, bool may_evict) {
  work_ += work_of_loading(cluster);
  return load(problem_.context, cluster, may_evict);
}

std::vector<Value> Trials::nodes_of(const Offer& offer) const {
  std::vector<Value> names;
  for (const uint32_t node : offer.places) names.push_back(problem_.input.snapshot.nodes[node].name);
  return names;
}

Run Trials::play(const Counts& counts, Way way, bool may_evict, Loss loss) {
  Run run{input_with(counts, way)};
  run.scheduler = start(run.input.snapshot, may_evict);
  if (problem_.shrinks) {
    std::vector<Value> removed;
    for (size_t node = 0; node < problem_.input.snapshot.nodes.size(); ++node) {
      const uint32_t offer = problem_.places[node].offer;
      if (offer != none && counts[offer] == 0) removed.push_back(problem_.input.snapshot.nodes[node].name);
    }
    Simulation simulation(*run.scheduler, problem_.context.pool, run.input);
    // Budgets matter only to the choice of victims, and any victim fails the plan.
    run.result = drain_nodes(simulation, {}, std::move(removed), loss).result;
  } else {
    run.result = schedule(*run.scheduler);
  }
  work_ += work_so_far(*run.scheduler);
  return run;
}

void Trials::play_outages(Run& run, const Counts& counts, bool may_evict) {
  if (problem_.survives) run.outages = outages_of(running_after(run), counts, may_evict);
}

void Trials::play_outages_with_volumes(Run& run, const Counts& counts) {
  const std::vector<manifest::Patch> patches = patches_of(run.result.placements);
  if (!problem_.survives || patches.empty()) return play_outages(run, counts);
  std::ostringstream saved;
  problem_.context.reader.write(saved, run.scheduler->snapshot(), patches);
  model::Interest interest = run.scheduler->interest();
  interest.merge(drain_interest());
  manifest::Reader reader(problem_.context.pool, interest);
  reader.add_text(saved.view(), "the planned cluster");
  manifest::Input running = reader.finish();
  take_pending(running);
  run.outages = outages_of(running, counts, false);
}

std::vector<std::pair<Value, ScheduleResult>> Trials::outages_of(const manifest::Input& running, const Counts& counts,
                                                                 bool may_evict) {
  std::map<std::string_view, std::vector<Value>> groups;
  const auto add = [&](const Place& place, Value node) {
    if (place.domain) groups[(place.is_own_domain ? node : place.domain).text()].push_back(node);
  };
  for (size_t node = 0; node < problem_.input.snapshot.nodes.size(); ++node) {
    const Place& place = problem_.places[node];
    if (place.offer == none || counts[place.offer] > 0) add(place, problem_.input.snapshot.nodes[node].name);
  }
  for (size_t type = 0; type < problem_.types.size(); ++type) {
    for (size_t number = 0; number < counts[type]; ++number)
      add(problem_.places[problem_.place_of_type(type)], problem_.new_node(type, number).spec.name);
  }

  const auto scheduler = start(running.snapshot, may_evict);
  Simulation simulation(*scheduler, problem_.context.pool, running);
  simulation.mark();
  std::vector<std::pair<Value, ScheduleResult>> outages;
  for (Scenario& scenario : try_outages(simulation, groups, [](size_t, size_t) {}))
    outages.emplace_back(problem_.context.pool.string(scenario.value), std::move(scenario.drain.result));
  work_ += work_so_far(*scheduler) + 3 * work_of_loading(running.snapshot);
  return outages;
}

/// The user's commands may evict. Where pods fail anyway they surely would, so then evictions are not tried.
void Trials::check(const Counts& counts, Failures& failures) {
  const auto beyond = [](size_t found, size_t known) { return found - std::min(found, known); };
  Run run = play(counts, Way::checked, failures.pending == 0);
  failures.in_check = beyond(failures_of(run.result), failures.pending);
  if (failures.in_check > 0) return;
  play_outages(run, counts, failures.in_outages == 0);
  size_t pending = 0;
  for (const auto& [domain, result] : run.outages) pending += result.unschedulable.size();
  failures.in_check = beyond(pending, failures.in_outages);
}

const Outcome& Trials::outcome_of(const Counts& counts) {
  const auto [entry, is_new] = outcomes_.try_emplace(counts);
  Outcome& outcome = entry->second;
  if (!is_new) return outcome;
  if (problem_.context.progress) problem_.context.progress(count(), 0);

  const auto note = [&](const ScheduleResult& result, Value lost) {
    for (const engine::Unschedulable& pending : result.unschedulable) {
      if (const uint32_t pod = problem_.survey.find(pending.pod); pod != none) outcome.unmet.push_back({pod, lost});
    }
    return result.unschedulable.size();
  };
  Failures& failures = outcome.failures;
  Run run = play(counts, Way::joined);
  failures.pending = note(run.result, {});
  if (failures.pending <= fewest_failures_.first) play_outages(run, counts);
  for (const auto& [domain, result] : run.outages) failures.in_outages += note(result, domain);
  find_leaner(problem_, counts, run, outcome);
  if (std::pair(failures.pending, failures.in_outages) > fewest_failures_) return outcome;

  fewest_failures_ = {failures.pending, failures.in_outages};
  run = {};
  check(counts, failures);
  return outcome;
}

std::vector<engine::Unschedulable> Trials::drain_each(std::span<const uint32_t> offers, const Counts& counts) {
  const manifest::Input input = input_with(counts, Way::joined);
  const auto scheduler = start(input.snapshot, false);
  Simulation simulation(*scheduler, problem_.context.pool, input);
  simulation.mark();
  std::vector<engine::Unschedulable> stuck;
  for (const uint32_t offer : offers) {
    lose_nodes(simulation, {}, nodes_of(problem_.offers[offer]), Loss::removed, {});
    ScheduleResult result = simulation.take_result(false);
    stuck.push_back(result.unschedulable.empty() ? engine::Unschedulable{} : std::move(result.unschedulable.front()));
    simulation.roll_back();
  }
  work_ += work_so_far(*scheduler);
  return stuck;
}

}  // namespace hoist::offline::planning
