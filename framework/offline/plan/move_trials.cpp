#include "offline/plan/move_trials.hpp"

#include "model/cluster.hpp"
#include "offline/node_bound.hpp"

namespace hoist::offline::planning {
namespace {

std::vector<PodHandle> handles_of(std::span<const uint32_t> pods) {
  std::vector<PodHandle> handles;
  for (const uint32_t pod : pods) handles.push_back(PodHandle(pod));
  return handles;
}

}  // namespace

MoveTrials::MoveTrials(const Context& context, const manifest::Input& input, const Survey& survey,
                       std::span<const uint32_t> targets)
    : context_(context),
      input_(input),
      survey_(survey),
      targets_(handles_of(targets)),
      scheduler_(load(context, input.snapshot)),
      simulation_(*scheduler_, context.pool, input) {
  for (const PodHandle pod : targets_) simulation_.remove(pod);
  simulation_.mark();
}

std::vector<Amounts> MoveTrials::free_now() const {
  const model::Cluster& cluster = scheduler_->cluster();
  std::vector<Amounts> free(cluster.node_count());
  for (const Value resource : survey_.resources) {
    const model::ResourceColumn& column = cluster.resources().at(resource);
    for (size_t node = 0; node < free.size(); ++node)
      free[node].push_back(static_cast<double>(column.allocatable[node] - column.requested[node]));
  }
  return free;
}

MoveTrials::Outcome MoveTrials::run(const Room& room, const Units& chosen, Detail detail) {
  if (context_.progress) context_.progress(count, 0);
  ++count;
  const double attempt = 20 + static_cast<double>(input_.snapshot.nodes.size()) / 100;
  const auto moves = static_cast<double>(room.moves(chosen));
  work += attempt * static_cast<double>(targets_.size()) + 20 * moves;

  for (const uint32_t unit : chosen) {
    for (const uint32_t pod : room.units[unit].pods) simulation_.remove(PodHandle(pod));
  }
  simulation_.recreate(targets_);
  simulation_.settle();
  Outcome outcome{std::ranges::all_of(targets_, [this](PodHandle pod) { return simulation_[pod].runs(); })};

  Units order = outcome.targets_fit && detail != Detail::targets_only ? chosen : Units();
  work += order.empty() ? 0 : attempt * moves;
  std::ranges::stable_sort(order, std::greater{}, [&room](uint32_t unit) { return room.units[unit].size; });
  for (const uint32_t unit : order) {
    simulation_.recreate(handles_of(room.units[unit].pods));
    simulation_.settle();
  }
  for (const uint32_t unit : order) {
    std::vector<Plan::Move> own;
    for (const uint32_t pod : room.units[unit].pods) {
      const Simulation::Pod& moved = simulation_[PodHandle(pod)];
      own.push_back({moved.name(), input_.snapshot.pods[pod].node, moved.spec.node});
      if (!moved.runs()) outcome.stuck.push_back(pod);
    }
    // A unit that came back to where it was need not have left.
    if (std::ranges::any_of(own, [](const Plan::Move& move) { return move.from != move.to; }))
      outcome.moves.insert(outcome.moves.end(), own.begin(), own.end());
  }
  if (detail == Detail::free && !outcome.stuck.empty()) {
    outcome.free = free_now();
    work += static_cast<double>(outcome.free.size());
  }
  simulation_.roll_back();
  return outcome;
}

/// Carries the moves out on a scheduler that has just loaded the input. Returns the pods that their new nodes refuse.
std::vector<engine::Unschedulable> MoveTrials::place_again(engine::Scheduler& scheduler,
                                                           std::span<const Plan::Move> moves) {
  Simulation simulation(scheduler, context_.pool, input_);
  for (const PodHandle pod : targets_) simulation.remove(pod);
  for (const Plan::Move& move : moves) simulation.remove(PodHandle(survey_.find(move.pod)));
  std::vector<PodHandle> moved;
  for (const Plan::Move& move : moves) {
    manifest::Replica replica{input_.snapshot.pods[survey_.find(move.pod)], input_.facts[survey_.find(move.pod)]};
    replica.pod.body = tied_to(context_.pool, replica.pod.body, move.to);
    replica.pod.node = {};
    moved.push_back(simulation.add(replica));
  }
  simulation.settle();
  std::vector<engine::Unschedulable> stuck = simulation.take_result(false).unschedulable;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (!simulation[moved[i]].runs()) {
      simulation.remove(moved[i]);
      continue;
    }
    model::PodSpec placed = scheduler.cluster().spec(simulation[moved[i]].id);
    const Value own_affinity = input_.snapshot.pods[survey_.find(moves[i].pod)].body["spec"]["affinity"];
    placed.body = context_.pool.with(placed.body, {"spec", "affinity"}, own_affinity);
    scheduler.update_pod(simulation[moved[i]].id, placed);
  }
  simulation.recreate(targets_);
  return stuck;
}

std::unique_ptr<engine::Scheduler> MoveTrials::check(std::span<const Plan::Move> moves, ScheduleResult& result) {
  model::Snapshot cluster = input_.snapshot;
  // Devices are given to a pod when it is placed, so with devices about, a pod must be placed on its new node.
  const bool has_devices =
      std::ranges::any_of(cluster.objects, [](const auto& object) { return object.kind == "ResourceSlice"; });
  for (const Plan::Move& move : has_devices ? std::span<const Plan::Move>() : moves)
    cluster.pods[survey_.find(move.pod)].node = move.to;
  work += static_cast<double>(300 + 4 * cluster.nodes.size() + 2 * cluster.pods.size());
  auto scheduler = load(context_, cluster);
  const std::vector<engine::Unschedulable> stuck =
      has_devices ? place_again(*scheduler, moves) : std::vector<engine::Unschedulable>();
  result = schedule(*scheduler);
  result.unschedulable.insert(result.unschedulable.end(), stuck.begin(), stuck.end());
  return scheduler;
}

}  // namespace hoist::offline::planning
