#pragma once

#include <exception>
#include <span>
#include <string>
#include <vector>

#include "engine/batch/plan.hpp"
#include "engine/queue/batches.hpp"

/// The host's side of hoist_planner.
namespace hoist::engine {

using Requests = std::vector<Request*>;

/// The plugins that plan one batch: its Batch plugin, which may arrange the batch, and the profile's Placement plugin.
/// Any member may throw PluginFailure.
class Planners {
 public:
  Planners(Plan& plan, const Membership& batch, Instance& algorithm)
      : plan_(plan), batch_(batch), algorithm_(algorithm) {}

  Plan& plan() const { return plan_; }
  const Membership& batch() const { return batch_; }

  /// Adds unplaced requests to the plan, through the Batch plugin's `arrange` if it has one.
  void arrange(const Requests& requests, size_t least);
  /// Adds unplaced requests to the plan, through the Placement plugin alone.
  void run_algorithm(const Requests& requests, size_t least);
  /// Offers the Placement plugin one node for one request. Returns whether the plugin placed the request there.
  bool offer(Request& request, NodeId node);

  /// Why the last plan fell short, if a plugin said so.
  std::string refusal;
  /// How often the batch may be planned before a refusal at commit is final.
  uint32_t most_plans = 3;
  uint32_t terms_flags = 0;

 private:
  Plan& plan_;
  const Membership& batch_;
  Instance& algorithm_;
};

/// The hoist_planner for one call to one plugin.
class PlannerCall {
 public:
  /// Each kind of caller delegates to the next.
  enum class Caller { post_filter, arrange, algorithm };

  PlannerCall(Planners& planners, Instance& plugin, Caller caller, const Requests& requests, size_t least);
  PlannerCall(const PlannerCall&) = delete;
  PlannerCall& operator=(const PlannerCall&) = delete;
  ~PlannerCall() = default;

  hoist_planner* abi() { return &abi_; }
  /// Call this when the plugin has returned. It throws the first failure in the plugin's calls to the host.
  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  friend struct PlannerApi;

  Planners& planners_;
  Instance& plugin_;
  Caller caller_;
  const Requests& requests_;
  std::vector<hoist_request> abi_requests_;
  hoist_planner abi_;
  hoist_nodes candidates_{};
  NodeSet eviction_candidates_;
  hoist_nodes abi_eviction_candidates_{};
  std::exception_ptr failure_;
};

}  // namespace hoist::engine
