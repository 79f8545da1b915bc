#pragma once

#include "offline/plan/room.hpp"
#include "offline/simulation.hpp"

namespace hoist::offline::planning {

/// Tries sets of moves with the user's profile, each from the same cluster. No pod may evict another.
class MoveTrials {
 public:
  struct Outcome {
    bool targets_fit = false;
    std::vector<uint32_t> stuck;  ///< the moved pods that found no node
    std::vector<Amounts> free;    ///< by node, if any pod is stuck and the caller asked for it
    std::vector<Plan::Move> moves;

    bool works() const { return targets_fit && stuck.empty(); }
  };
  enum class Detail { targets_only, moves, free };

  /// The only pending pods of `input` are the `targets`.
  MoveTrials(const Context& context, const manifest::Input& input, const Survey& survey,
             std::span<const uint32_t> targets);

  /// The units leave, the targets are placed, and then the units, the largest first.
  Outcome run(const Room& room, const Units& chosen, Detail detail);
  /// What `schedule` does with the targets once the pods are where `moves` say. Returns the scheduler.
  std::unique_ptr<engine::Scheduler> check(std::span<const Plan::Move> moves, ScheduleResult& result);
  std::vector<Amounts> free_now() const;

  size_t count = 0;
  double work = 0;  ///< as Trials::work

 private:
  std::vector<engine::Unschedulable> place_again(engine::Scheduler& scheduler, std::span<const Plan::Move> moves);

  const Context& context_;
  const manifest::Input& input_;
  const Survey& survey_;
  std::vector<PodHandle> targets_;
  std::unique_ptr<engine::Scheduler> scheduler_;
  Simulation simulation_;
};

}  // namespace hoist::offline::planning
