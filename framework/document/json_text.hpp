#pragma once

#include <hoist/value.hpp>
#include <string>
#include <string_view>

namespace hoist::document {

/// Compact JSON, with keys in order.
std::string to_json(Value value);
/// A user's text for a message: in quotes, with all but printable ASCII escaped, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace hoist::document
