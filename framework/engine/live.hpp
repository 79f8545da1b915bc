#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/outcome.hpp"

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

/// The points between a placement and its binding at which plugins are asked: see hoist_commit.
enum class BindingStage : uint8_t { permit, ready_to_bind, bind };

struct PermitAnswer {
  uint32_t decision = 0;  ///< a HOIST_PERMIT_ value
  std::string plugin;
  std::string reason;
  Time timeout = 0;
};

struct PluginEvent {
  std::string plugin;
  ApiAction about;  ///< only names the object
  std::string reason;
  std::string note;
  bool is_warning = false;
};

/// What plugins have asked for through hoist_writes, in order.
struct Outbox {
  std::vector<ApiAction> to_send;
  std::vector<ApiAction> to_keep;
  std::vector<PluginEvent> events;
};

}  // namespace hoist::engine
