#pragma once

#include <string>
#include <vector>

#include "model/field_set.hpp"

namespace hoist::inspect {

/// A sentence for each declared path that no object of its kind can have. A plugin would read such a field as absent,
/// for every object. Of a custom resource only `metadata` is known.
std::vector<std::string> impossible_paths(const model::Interest& interest);

}  // namespace hoist::inspect
