#pragma once

#include <optional>

#include "manifest/store/label_index.hpp"
#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// Whether no controller has said how many disruptions a PodDisruptionBudget allows.
bool lacks_budget_status(const ObjectRecord& budget);

/// Works out the status of PodDisruptionBudgets as Kubernetes' disruption controller does.
class DisruptionController {
 public:
  /// Only the pods that `store` has now are considered.
  DisruptionController(Editor& editor, const Kinds& kinds, const Store& store, Warnings& warnings);

  /// The budget's fields, with a new status.
  Value with_status(const ObjectRecord& budget);

 private:
  /// The replicas that the controllers of `pods` want, or nullopt if one of the controllers has no scale.
  std::optional<int64_t> expected_scale(const ObjectRecord& budget, const Pods& pods);

  Editor& editor_;
  const Kinds& kinds_;
  const Store& store_;
  Warnings& warnings_;
  LabelIndex active_pods_;
};

}  // namespace hoist::manifest
