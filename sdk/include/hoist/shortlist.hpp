#pragma once

#include <hoist/abi/choice.h>

#include <hoist/verdict.hpp>

namespace hoist {

/// The feasible nodes of one pod, for `choose_nodes`. abi/choice.h has the contracts.
class Shortlist {
 public:
  explicit Shortlist(const hoist_shortlist* raw) : raw_(raw) {}

  /// Remove nodes from this set. The best of the rest wins.
  Nodes nodes() const { return Nodes(*raw_->nodes); }
  /// Removes nodes with a reason, for the pod's message.
  void refuse(std::string_view reason, const NodeSet& refused, Eviction eviction) const {
    Reasons(raw_->reasons).add(reason, refused, eviction);
    nodes().remove(refused);
  }
  /// Fills a column with the profile's total score for each node that is left.
  void scores(int32_t* totals) const { raw_->scores(raw_->context, totals); }
  /// Ends the attempt without a result. The pod sleeps until Cluster::wake.
  void postpone(std::string_view reason) const { raw_->postpone(raw_->context, to_text(reason)); }

 private:
  const hoist_shortlist* raw_;
};

}  // namespace hoist
