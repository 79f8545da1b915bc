#pragma once

#include "value.hpp"

namespace hoist::cel {

struct Expression;

/// A compiled expression with one variable. Types are checked only when it runs.
class Program {
 public:
  /// The API server's limit.
  static constexpr size_t longest_source = 10'240;

  /// Throws Refusal, with the column and the name of the construct.
  Program(std::string_view source, std::string_view variable);

  /// Throws Error or Refusal.
  Value evaluate(const Value& variable) const;

 private:
  std::shared_ptr<const Expression> root_;
};

}  // namespace hoist::cel
