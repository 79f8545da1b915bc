#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hoist::document {

struct Scalar {
  uint32_t type = 0;  ///< 0 for null
  std::string_view text;
};

/// What kubectl takes an unquoted YAML scalar for, as JSON spells it. The result may point into `spelling`.
/// One difference: a lone `y` or `n` is text, since other tools write those without quotes.
Scalar resolve_plain(std::string_view text, std::string& spelling);

}  // namespace hoist::document
