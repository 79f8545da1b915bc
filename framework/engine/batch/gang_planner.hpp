#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/batch/batch_post_filter.hpp"

namespace hoist::engine {

/// Why pods of a batch stay pending.
struct PendingReason {
  std::string message;
  Rejection rejection = Rejection::none;
  uint32_t wakes_on = Attempt::any_change;
  bool failed = false;
};

/// From a batch that starts all or nothing to a proposal. It changes nothing: BatchCycle submits the proposal.
class GangPlanner {
 public:
  struct Decision {
    bool starts = false;
    /// If the batch does not start, the proposal is empty, or holds nodes or quota for the batch.
    Proposal proposal;
    PendingReason reason;
  };

  /// `requests` are the pods and placeholders to plan, of which at least `least` pods must start. The pods take over
  /// the nodes of the `surplus` placeholders. With `for_message`, the decision will not be committed.
  GangPlanner(Planners& planners, std::vector<PodId> requests, uint32_t least, std::span<const PodId> surplus,
              bool for_message);

  /// The first call runs PreFilter. Later calls plan again, without the nodes that were banned meanwhile. Throws
  /// PluginFailure.
  Decision decide();

 private:
  void plan_as_it_is(std::vector<NodeId> inherited);
  bool awaits_victims() const;
  PendingReason diagnose_shortfall();
  Requests needed_requests() const;
  void post_filter(Decision& decision);
  void wait(const std::vector<hoist_step>& steps, Proposal& proposal) const;

  Planners& planners_;
  Plan& plan_;
  const model::Cluster& cluster_;
  std::vector<PodId> requests_;
  uint32_t least_;
  std::span<const PodId> surplus_;
  bool for_message_;
  bool has_begun_ = false;
};

/// Offers each admitted request its nominated node, or else one of the `inherited` nodes.
void offer_nominated_nodes(Planners& planners, std::vector<NodeId> inherited);

}  // namespace hoist::engine
