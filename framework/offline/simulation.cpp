#include "offline/simulation.hpp"

#include <algorithm>
#include <utility>

#include "model/cluster.hpp"
#include "offline/node_bound.hpp"
#include "offline/stopwatch.hpp"

namespace hoist::offline {
namespace {

/// Priorities never evict in a circle, but a third party's plugin might.
constexpr uint32_t most_recreations = 100;

}  // namespace

Simulation::Simulation(engine::Scheduler& scheduler, model::ValuePool& pool, const manifest::Input& input)
    : scheduler_(scheduler), pool_(pool) {
  for (uint32_t i = 0; i < input.facts.size(); ++i) {
    pods_.push_back({input.snapshot.pods[i], input.facts[i], PodId(i)});
    handles_.push_back(PodHandle(i));
  }
  std::ranges::copy_if(input.snapshot.objects, std::back_inserter(budgets_),
                       [](const model::ObjectSpec& object) { return object.kind == "PodDisruptionBudget"; });
}

std::vector<PodHandle> Simulation::pods_on(Value node) const {
  const model::Cluster& cluster = scheduler_.cluster();
  std::vector<PodHandle> pods;
  for (const PodId id : cluster.pods_on(cluster.find_node(node))) pods.push_back(handles_[index(id)]);
  return pods;
}

Simulation::Pod& Simulation::change(PodHandle pod) {
  Pod& known = pods_[static_cast<size_t>(pod)];
  if (mark_) mark_->pods.try_emplace(pod, known);
  return known;
}

void Simulation::enter(PodHandle pod) {
  Pod& known = pods_[static_cast<size_t>(pod)];
  known.id = scheduler_.add_pod(known.spec);
  if (handles_.size() <= index(known.id)) handles_.resize(index(known.id) + 1);
  handles_[index(known.id)] = pod;
}

PodHandle Simulation::add(const manifest::Replica& replica) {
  const auto pod = static_cast<PodHandle>(pods_.size());
  pods_.push_back({replica.pod, replica.facts});
  enter(pod);
  return pod;
}

void Simulation::remove(PodHandle pod) {
  if (const PodId id = std::exchange(change(pod).id, no_pod); id != no_pod) scheduler_.remove_pod(id);
}

void Simulation::recreate(std::span<const PodHandle> pods) {
  for (const PodHandle pod : pods) remove(pod);
  for (const PodHandle pod : pods) {
    Pod& known = change(pod);
    if (known.facts.controller_kind == "DaemonSet") known.spec.body = tied_to(pool_, known.spec.body, known.spec.node);
    known.spec.node = {};
    known.spec.started = model::never;
    known.facts.is_starting = false;
    enter(pod);
  }
}

void Simulation::set_node(const model::NodeSpec& node) {
  if (mark_) mark_->nodes.push_back(scheduler_.cluster().spec(scheduler_.cluster().find_node(node.name)));
  scheduler_.set_node(node);
}

void Simulation::remove_node(Value name) {
  if (mark_) mark_->nodes.push_back(scheduler_.cluster().spec(scheduler_.cluster().find_node(name)));
  scheduler_.remove_node(name);
}

void Simulation::set_budget(const model::ObjectSpec& budget) {
  if (mark_) mark_->budgets_changed = true;
  scheduler_.set_object(budget);
}

void Simulation::lose(const engine::PodName& victim) {
  const PodHandle pod = handles_[index(victim.id)];
  Pod& known = change(pod);
  known.id = no_pod;
  if (mark_) mark_->budgets_changed = true;
  if (!comes_back(known.spec, known.facts)) {
    result_.not_recreated.push_back(victim);
  } else if (++known.evictions > most_recreations) {
    result_.unschedulable.push_back({victim, "it is evicted again each time that it is placed"});
  } else {
    victims_.push_back(pod);
  }
}

void Simulation::placed(engine::Placement&& placement) {
  for (const engine::PodName& victim : placement.victims) lose(victim);
  Pod& known = change(handles_[index(placement.pod.id)]);
  known.spec.node = placement.node;
  known.spec.nominated = {};
  known.facts.is_ready = true;
  result_.placements.push_back(std::move(placement));
  if (*progress_) (*progress_)(result_.placements.size(), 0);
}

void Simulation::nominated(engine::Placement&& nomination) {
  for (const engine::PodName& victim : nomination.victims) evicted(victim);
}

void Simulation::evicted(const engine::PodName& pod) {
  lose(pod);
  result_.evictions.push_back(pod);
}

bool Simulation::settle(const OnProgress& progress) {
  const Stopwatch stopwatch;
  const size_t events = result_.placements.size() + result_.evictions.size();
  progress_ = &progress;
  for (scheduler_.run(*this); !victims_.empty(); scheduler_.run(*this)) recreate(std::exchange(victims_, {}));
  progress_ = nullptr;
  result_.schedule_seconds += stopwatch.seconds();
  return result_.placements.size() + result_.evictions.size() > events;
}

ScheduleResult Simulation::take_result(bool with_totals) {
  const Stopwatch stopwatch;
  ScheduleResult result = std::exchange(result_, {});
  const auto list = [&](const Pod& pod) {
    const bool is_leaving = (pod.spec.flags & HOIST_POD_TERMINATING) != 0;
    if (pod.is_pending() && !pod.is_left_out && !is_leaving)
      result.unschedulable.push_back(scheduler_.why_pending(pod.id));
  };
  if (mark_) {
    for (const auto& [pod, before] : mark_->pods) list((*this)[pod]);
  } else {
    std::ranges::for_each(pods_, list);
  }
  result.schedule_seconds += stopwatch.seconds();
  if (!with_totals) return result;
  result.stats = scheduler_.stats();
  result.resources = scheduler_.resource_use();
  result.measures = scheduler_.measures();
  return result;
}

void Simulation::mark() {
  mark_ = Mark{};
  const model::Cluster& cluster = scheduler_.cluster();
  cluster.nodes().for_each([&](NodeId node) { mark_->pods_on[cluster.name(node)] = pods_on(cluster.name(node)); });
}

/// Preemption breaks ties by the order of the pods on a node. A victim that was put back comes last, so without this
/// the answer of one scenario could depend on the scenarios before it.
void Simulation::restore_order(Value node) {
  const auto wanted = mark_.value().pods_on.find(node);
  if (wanted == mark_->pods_on.end() || pods_on(node) == wanted->second) return;
  for (const PodHandle pod : wanted->second) scheduler_.remove_pod((*this)[pod].id);
  for (const PodHandle pod : wanted->second) enter(pod);
}

void Simulation::roll_back() {
  const std::map<PodHandle, Pod> changed = std::exchange(mark_.value().pods, {});
  for (const auto& [pod, before] : changed) {
    if ((*this)[pod].id != no_pod) scheduler_.remove_pod((*this)[pod].id);
  }
  // A node takes the id that was freed last, so in this order each gets its own back.
  for (auto& nodes = mark_->nodes; !nodes.empty(); nodes.pop_back()) scheduler_.set_node(nodes.back());
  for (const auto& [pod, before] : changed) {
    pods_[static_cast<size_t>(pod)] = before;
    if (before.id != no_pod) enter(pod);
  }
  for (const auto& [pod, before] : changed) restore_order(before.spec.node);

  // Plugins count evictions against a budget until they hear of the budget again.
  if (std::exchange(mark_->budgets_changed, false)) {
    for (const model::ObjectSpec& budget : budgets_) {
      scheduler_.remove_object(budget);
      scheduler_.set_object(budget);
    }
  }
  result_ = {};
}

}  // namespace hoist::offline
