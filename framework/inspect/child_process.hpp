#pragma once

#include <cstdio>
#include <functional>
#include <vector>

#include "inspect/finding.hpp"

namespace hoist::inspect {

/// The child's way to run a check. The parent hears when each begins, so it knows which one a crash belongs to.
class Checker {
 public:
  Checker(std::FILE* to_parent, unsigned timeout_seconds) : to_parent_(to_parent), timeout_(timeout_seconds) {}

  /// An exception fails the check.
  Status run(const std::string& plugin, const std::string& check, const std::function<Result()>& body) const;

 private:
  std::FILE* to_parent_;
  unsigned timeout_;
};

/// Runs `checks` in a child process, whose standard output goes to standard error. Should the child crash, exit or run
/// out of time, that is the last finding. An InputError outside a check is thrown here. No other thread may be running.
std::vector<Finding> run_in_child(unsigned timeout_seconds, const std::function<void(const Checker&)>& checks);

}  // namespace hoist::inspect
