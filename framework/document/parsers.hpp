#pragma once

#include "document/source.hpp"
#include "document/tree_builder.hpp"

namespace hoist::document {

/// Reads one object, and not a byte more.
void parse_json(Source& source, TreeBuilder& builder);
/// Reads documents until the source ends.
void parse_yaml(Source& source, TreeBuilder& builder);

}  // namespace hoist::document
