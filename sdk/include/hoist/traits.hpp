#pragma once

#include <hoist/abi/score.h>

#include <cstdint>

/// What a plugin may say about itself, in members of these names. Each default is safe, and some are slow.
namespace hoist {

/// `depends`, or `filter_depends` and `score_depends`: what a result for one shape and node follows from, besides
/// declared objects. The host caches all but the first.
enum class Depends : uint32_t {
  anything = HOIST_DEPENDS_ON_ANYTHING,
  node = HOIST_DEPENDS_ON_NODE,
  node_and_pods = HOIST_DEPENDS_ON_NODE_AND_PODS,
};

/// `scale`: how raw scores become 0 to 100. abi/score.h has the formulas.
enum class Scale : uint32_t {
  none = HOIST_SCALE_NONE,
  to_max = HOIST_SCALE_TO_MAX,
  from_max = HOIST_SCALE_FROM_MAX,
  mirrored = HOIST_SCALE_MIRRORED,
  to_range = HOIST_SCALE_TO_RANGE,
};

/// `sleeps_through`: changes that cannot lift one of the plugin's refusals.
enum class Change : uint32_t {
  none = 0,
  node = HOIST_ON_NODE_CHANGE,
  pod_added = HOIST_ON_POD_ADDED,
  pod_removed = HOIST_ON_POD_REMOVED,
  object = HOIST_ON_OBJECT_CHANGE,
  pods = pod_added | pod_removed,
  all = node | pods | object,
};

constexpr Change operator|(Change a, Change b) { return Change(static_cast<uint32_t>(a) | static_cast<uint32_t>(b)); }

}  // namespace hoist
