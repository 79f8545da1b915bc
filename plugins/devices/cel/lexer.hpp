#pragma once

#include "value.hpp"

namespace hoist::cel {

struct Token {
  enum class Kind : uint8_t { end, word, symbol, literal, integer };

  Kind kind = Kind::end;
  size_t column = 0;
  std::string_view text;
  Value literal;
  /// An int waits for the parser, since its range depends on a minus sign before it.
  Wide magnitude = 0;
};

/// The last token is of the kind `end`. Throws Refusal.
std::vector<Token> tokenize(std::string_view source);

}  // namespace hoist::cel
