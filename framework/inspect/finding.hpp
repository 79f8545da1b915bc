#pragma once

#include <string>

namespace hoist::inspect {

enum class Status : char {
  passed,
  warning,  ///< no rule is broken, but the other checks may have shown little
  failed,
  skipped,
};

struct Result {
  Status status = Status::passed;
  std::string detail;
};

/// The outcome of one check.
struct Finding {
  std::string plugin;  ///< empty for a check of the whole library
  std::string check;
  Result result;
};

}  // namespace hoist::inspect
