#pragma once

#include "manifest/store/diagnostics.hpp"
#include "manifest/store/editor.hpp"

namespace hoist::manifest {

/// Works out an expression of a custom workload's description: see docs/custom-workloads.md.
///
/// In text, `${PATH}` or `${PATH:-DEFAULT}` stands for that field of `scope`. Text that is only one such reference
/// gives the field itself, of any type, and text that refers to an absent field gives null. An object whose one key
/// starts with `$` applies that function. Other objects and lists are worked out member by member, and lose their
/// nulls. A list within a list is spliced in. Throws InputError about `subject`.
Value evaluate(Editor& editor, Value expression, Value scope, const Subject& subject);

/// Null, false, 0 and "" are false.
bool is_truthy(Value value);

}  // namespace hoist::manifest
