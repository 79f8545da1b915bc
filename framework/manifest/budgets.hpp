#pragma once

#include "manifest/editor.hpp"
#include "manifest/label_index.hpp"

namespace hoist::manifest {

/// Whether no controller has said how many disruptions a PodDisruptionBudget allows.
bool lacks_budget_status(const ObjectRecord& budget);

/// A PodDisruptionBudget's fields, with the status that its controller would write. `pods` has the active ones.
Value with_budget_status(Editor& editor, const ObjectRecord& budget, const LabelIndex& pods);

}  // namespace hoist::manifest
