#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

/// What only the caller of a live engine passes in and gets back.
namespace hoist::engine {

/// Which pods a step may choose from. A *retry* is a pod that the caller has backed off: see RetryOrder.
enum class Pick : uint8_t {
  any,
  untried,         ///< no retry, whatever its priority
  newest_untried,  ///< of the untried pods of the highest priority, the one that was created last
};

/// The extension points whose time is measured, under the names of kube-scheduler's metrics where it has them.
inline constexpr std::array<std::string_view, 5> timed_points{"PreFilter", "Filter", "Score", "PostFilter", "Commit"};
using SecondsByPoint = std::array<double, timed_points.size()>;

struct StepDetails {
  /// Only Scheduler::sweep woke the step's pod. If the pod was placed, some change should have woken it and did not.
  bool woken_by_sweep = false;
  SecondsByPoint plugin_seconds{};  ///< zero without Options::time_plugins
};

/// An object in the API, or one of its subresources.
struct PatchTarget {
  std::string api_version;
  std::string kind;
  std::string space;
  std::string name;
  std::string subresource;

  auto operator<=>(const PatchTarget&) const = default;
};

/// The JSON merge patches that plugins have asked for: see hoist_patches. An empty one withdraws an earlier patch.
using Patches = std::map<PatchTarget, std::string>;

}  // namespace hoist::engine
