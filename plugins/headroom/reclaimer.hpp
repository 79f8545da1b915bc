#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>
#include <set>

#include "shape.hpp"

namespace hoist::headroom {

/// Finds the pods to evict so that a queue below its guarantee gets the guaranteed resources back.
class Reclaimer {
 public:
  Reclaimer(Setup& setup, const ResourceNames& names);

  void on_object(const ObjectEvent& object);
  void on_pod(const PodEvent& event, const Shape& shape);

  /// Call it only for a pod that is assigned to a queue.
  void post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal);
  /// True while the search asks only whether the pod fits a node. Commit must then ignore quotas.
  bool waives_headroom() const { return waives_headroom_; }

 private:
  class Search;

  /// A pod's last failed search.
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
  std::vector<Pause> pauses_;        ///< by pod
  std::set<PodId> without_victims_;  ///< pods that are under their guarantee, but found no victims
  bool waives_headroom_ = false;
};

}  // namespace hoist::headroom
