#pragma once

#include <hoist/abi/commit.h>

#include <algorithm>
#include <hoist/ids.hpp>
#include <vector>

namespace hoist::engine {

struct Attempt;

constexpr bool is_release(const hoist_step& step) {
  return step.action == HOIST_STEP_EVICT || step.action == HOIST_STEP_UNRESERVE;
}

/// Steps that are applied all or nothing: see abi/commit.h.
struct Proposal {
  void clear() {
    steps.clear();
    attempts.clear();
  }
  void add(uint32_t action, PodId pod, NodeId node) { steps.push_back({action, 0, index(pod), index(node)}); }
  bool has(uint32_t action) const {
    return std::any_of(steps.begin(), steps.end(), [action](const hoist_step& step) { return step.action == action; });
  }

  std::vector<hoist_step> steps;
  /// For the pods that it places or reserves, best in the order of the steps. A pod that has none meets every filter.
  std::vector<const Attempt*> attempts;
};

}  // namespace hoist::engine
