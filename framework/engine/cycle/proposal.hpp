#pragma once

#include <hoist/abi/commit.h>

#include <algorithm>
#include <hoist/ids.hpp>
#include <vector>

#include "engine/cycle/attempt.hpp"

namespace hoist::engine {

/// The step frees resources: it evicts a pod or clears a nomination.
constexpr bool is_release(const hoist_step& step) {
  return step.action == HOIST_STEP_EVICT || step.action == HOIST_STEP_UNRESERVE;
}

/// Steps that the committer applies all or nothing: see abi/commit.h.
struct Proposal {
  void clear() {
    steps.clear();
    attempts.clear();
  }
  /// Makes this an empty proposal on behalf of one attempt.
  void start(const Attempt& attempt) {
    clear();
    attempts.push_back(&attempt);
  }
  bool empty() const { return steps.empty(); }
  bool has(uint32_t action) const { return std::ranges::count(steps, action, &hoist_step::action) > 0; }

  void place(PodId pod, NodeId node) { add(HOIST_STEP_PLACE, pod, node); }
  void nominate(PodId pod, NodeId node) { add(HOIST_STEP_RESERVE, pod, node); }
  void clear_nomination(PodId pod, NodeId node) { add(HOIST_STEP_UNRESERVE, pod, node); }
  void add(uint32_t action, PodId pod, NodeId node) { steps.push_back({action, 0, index(pod), index(node)}); }

  std::vector<hoist_step> steps;
  /// The attempts of the pods that the steps place or nominate. They are found fastest in the order of the steps. For a
  /// pod that has no attempt here, the committer runs PreFilter itself.
  std::vector<const Attempt*> attempts;
};

}  // namespace hoist::engine
