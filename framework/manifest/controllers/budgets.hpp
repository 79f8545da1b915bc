#pragma once

#include "manifest/store/editor.hpp"
#include "manifest/store/label_index.hpp"

namespace hoist::manifest {

/// Whether no controller has said how many disruptions a PodDisruptionBudget allows.
bool lacks_budget_status(const ObjectRecord& budget);

/// A PodDisruptionBudget's fields, with the status that its controller would write. `pods` holds the active pods.
Value with_budget_status(Editor& editor, const ObjectRecord& budget, const LabelIndex& pods);

}  // namespace hoist::manifest
