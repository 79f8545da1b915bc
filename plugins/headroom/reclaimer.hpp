#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>
#include <set>

#include "shape.hpp"

namespace hoist::headroom {

/// Finds the victims with which a queue below its guarantee gets it back.
class Reclaimer {
 public:
  Reclaimer(Setup& setup, const ResourceNames& names);

  void on_object(const ObjectEvent& object);
  void on_pod(const PodEvent& event, const Shape& shape);

  /// Takes a pod that has a seat.
  void post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal);
  /// The search is asking about the node alone, so Commit is to pass whatever the headroom.
  bool waives_headroom() const { return waives_headroom_; }

 private:
  class Search;

  /// A request's last failed search.
  struct Pause {
    uint64_t arrival = 0;
    Time since = 0;
  };

  bool awaits_victims(PodState pod, const Shape& shape) const;
  Time earliest_search(PodState pod, const Shape& shape) const;
  bool opted_out(const Shape& shape) const;

  Cluster cluster_;
  const ResourceNames& names_;
  DisruptionBudgets budgets_;
  std::set<Value> opted_out_classes_;
  std::vector<Pause> pauses_;  ///< by pod
  std::set<PodId> thwarted_;   ///< entitled, but without victims
  bool waives_headroom_ = false;
};

}  // namespace hoist::headroom
