#pragma once

#include <string>
#include <vector>

#include "engine/batch/planner_api.hpp"

namespace hoist::engine {

/// PostFilter for a batch that starts all or nothing, and whose plan fell short. The plugins decide which pods to evict
/// and which nodes to hold. This class only calls them, and sees to it that the Placement plugin has the last word.
class BatchPostFilter {
 public:
  enum class Outcome {
    nothing,
    start,  ///< the plan is complete, on top of the releases in `steps`
    wait,   ///< `steps` nominate the batch's pods or have them hold quota
  };

  /// The plan must be empty. `needed` are requests that would complete it. With `for_message`, nothing will be
  /// committed.
  BatchPostFilter(Planners& planners, Requests needed, bool for_message);

  /// Asks each plugin for victims, until the batch can start or is told to wait.
  Outcome preempt();
  /// Asks the one plugin that decides on holds.
  Outcome hold();

  const std::vector<hoist_step>& steps() const { return steps_; }
  /// What the plugins had to say, each note after a blank.
  const std::string& notes() const { return notes_; }

 private:
  using Function = decltype(hoist_post_filter::post_filter_batch);

  Outcome ask(Instance& plugin, Function function);
  Outcome ask_for_each_member(const Instance& plugin);
  bool make_room_for(Request& request, const Instance& plugin);
  bool release_tentatively(std::span<const hoist_step> steps);
  Outcome start_after_releases(std::span<const std::pair<Request*, NodeId>> placements);

  Planners& planners_;
  Plan& plan_;
  Requests needed_;
  const Attempt& attempt_;  ///< of the pod that stands for the batch
  bool for_message_;
  Plan::Mark empty_;
  std::vector<hoist_step> steps_;
  std::string notes_;
};

}  // namespace hoist::engine
