#pragma once

#include <unordered_map>
#include <vector>

#include "engine/batch/plan.hpp"
#include "engine/cycle/phases.hpp"
#include "engine/queue/batches.hpp"

namespace hoist::engine {

/// Completes a plan that falls short, with resources that other pods hold now. A failure leaves the plan as it was.
class BatchPreemption {
 public:
  BatchPreemption(Plan& plan, Memberships& memberships, const Membership& batch)
      : plan_(plan),
        phases_(plan.phases()),
        memberships_(memberships),
        batch_(batch),
        trial_(plan.runner().trial()),
        cluster_(plan.runner().view().cluster()) {}

  /// By what the PostFilter plugins propose for each request in turn. On success, adds the releases to `proposal`.
  /// `start` is where the plan was empty: if it must start again from there, it does not restore the plan.
  bool evict(Plan::Mark start, Proposal& proposal);
  /// By supposing that the pods of a few nodes have finished.
  bool await_some();
  /// By supposing that all pods have, and planning afresh from `start`. It does not restore the plan.
  bool await_all(Plan::Mark start, Instance& algorithm);

 private:
  bool start_again(Plan::Mark start, std::vector<Request*> requests);
  bool evict_for_each(std::vector<Request*> requests);
  bool evict_for(Request& request);
  bool is_usable(const Proposal& proposal, const Request& request);
  void spare_needless_victims();
  bool still_fits(const Request& request);
  bool await_node(Request& request);
  bool place_once_emptied(Request& request, NodeId node);
  void empty(NodeId node);
  bool is_member(PodId pod) { return memberships_.of(pod) == batch_; }

  Plan& plan_;
  Phases& phases_;
  Memberships& memberships_;
  Membership batch_;
  Trial& trial_;
  const model::Cluster& cluster_;
  std::unordered_map<const Request*, NodeId> first_choices_;  ///< of the plan that fell short, once it starts again
  std::vector<hoist_step> releases_;
  std::vector<bool> stuck_;  ///< by replica group: it found neither a node nor victims in the last round
  size_t evicting_requests_ = 0;
};

}  // namespace hoist::engine
