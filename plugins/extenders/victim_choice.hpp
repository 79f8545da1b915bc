#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>

#include "calls.hpp"
#include "objects.hpp"

namespace hoist::extenders {

/// The verb preempt. It finds victims on each node as DefaultPreemption does, has the extenders revise them, and
/// proposes the cheapest that are left.
class VictimChoice {
 public:
  VictimChoice(Setup& setup, Calls& calls, const Objects& objects)
      : cluster_(setup.cluster()), calls_(calls), objects_(objects), budgets_(setup) {}

  void post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal);
  void on_object(const ObjectEvent& object) { budgets_.on_object(object); }
  void on_pod(const PodEvent& event, const Shape& shape) {
    if (event.evicted()) budgets_.on_pod(event, budgets_.group_of(shape.fields));
  }

 private:
  class Policy;
  struct Candidate {
    NodeId node;
    std::vector<PodKey> victims;
    int64_t violations = 0;
  };
  using Candidates = std::map<std::string_view, Candidate>;  ///< by the node's name
  struct Inquiry {
    PodKey pod;
    const Shape& shape;
    std::string pod_json;
    Candidates candidates;
    std::string failure{};
    bool answered = false;
    bool is_used = false;  ///< it is kept only for its failure, which goes into the pod's message
    bool was_left_pending = false;
  };
  using Shared = std::shared_ptr<Inquiry>;

  bool awaits_victims(PodState pod, Trial trial) const;
  Candidates find_candidates(PodState pod, Trial trial);
  /// Calls the extenders from `position` on.
  void ask(const Shared& inquiry, size_t position);
  std::string arguments(Inquiry& inquiry, const Extender& extender) const;
  void read(Inquiry& inquiry, const Extender& extender, Value reply) const;
  bool still_runs(const Candidate& candidate) const;
  void propose(const Inquiry& inquiry, Trial trial, Proposal& proposal) const;

  Cluster cluster_;
  Calls& calls_;
  const Objects& objects_;
  DisruptionBudgets budgets_;
  std::map<PodId, Shared> inquiries_;
};

}  // namespace hoist::extenders
