#pragma once

#include <hoist/abi/score.h>

#include <cstdint>

/// Static constants with which a plugin describes itself. Each enum's comment names the constant. Leaving a constant
/// out is always safe, but may be slow.
namespace hoist {

/// For `depends`, or separately for `filter_depends` and `score_depends`: what the result for one shape on one node
/// depends on, besides objects of declared kinds. The host caches results unless they depend on `anything`.
enum class Depends : uint32_t {
  anything = HOIST_DEPENDS_ON_ANYTHING,
  node = HOIST_DEPENDS_ON_NODE,
  node_and_pods = HOIST_DEPENDS_ON_NODE_AND_PODS,
};

/// For `scale`: how raw scores are normalised to the range 0 to 100. abi/score.h has the formulas.
enum class Scale : uint32_t {
  none = HOIST_SCALE_NONE,
  to_max = HOIST_SCALE_TO_MAX,
  from_max = HOIST_SCALE_FROM_MAX,
  mirrored = HOIST_SCALE_MIRRORED,
  to_range = HOIST_SCALE_TO_RANGE,
};

/// For `sleeps_through`: the changes that cannot make a pod schedulable once this plugin has rejected it.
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
