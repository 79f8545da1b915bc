#pragma once

#include <string>
#include <vector>

#include "manifest/input.hpp"
#include "model/field_set.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// A pod of a replay, and what became of it. Times are on the replay's clock.
struct Life {
  model::PodSpec pod;  ///< it keeps its node only if it is not the scheduler's to place
  Time arrived = 0;
  Time runs_for = model::never;

  std::string account;          ///< such as its queue
  Value node;                   ///< where it ran last
  Time started = model::never;  ///< for the first time
  Time finished = model::never;
  Time waited = 0;  ///< all the time that it was pending, after evictions too
  uint32_t evictions = 0;

  bool is_scheduled() const { return !pod.node; }
};

/// A pod's passage from one state to another.
struct Transition {
  enum class State : uint8_t { absent, pending, running };

  Time time = 0;
  uint32_t life = 0;  ///< in Replay::lives
  State from = State::absent;
  State to = State::absent;
  Value node;  ///< that it takes or leaves
};

struct Replay {
  std::vector<Life> lives;                           ///< in order of arrival
  std::vector<Transition> transitions;               ///< in order of time
  std::vector<engine::Unschedulable> unschedulable;  ///< still pending when nothing more happens
  std::vector<engine::ResourceUse> resources;
  std::vector<engine::Measure> measures;  ///< at the end
  uint64_t attempts = 0;
  double replay_seconds = 0;

  Time start() const { return transitions.empty() ? 0 : transitions.front().time; }
  Time end() const { return transitions.empty() ? 0 : transitions.back().time; }
};

/// What `replay` reads of the input, which should also keep finished pods.
model::Interest replay_interest();

/// Has the input's pods arrive, run and finish on the virtual clock of a new scheduler, in Mode::simulated.
Replay replay(engine::Scheduler& scheduler, const manifest::Input& input, const OnProgress& progress);

}  // namespace hoist::offline
