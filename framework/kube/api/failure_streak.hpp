#pragma once

#include <string>
#include <vector>

#include "kube/io/event_loop.hpp"

namespace hoist::kube {

/// The reasons why a replica is not ready, each as a line for a person.
using Problems = std::vector<std::string>;

/// Tells a request that keeps failing from one that failed once and worked on the next try.
class FailureStreak {
 public:
  void failed(std::string cause) {
    if (!active()) since_ = Clock::now();
    cause_ = std::move(cause);
  }
  void succeeded() { cause_.clear(); }
  bool active() const { return !cause_.empty(); }

  /// Adds the last cause, if nothing has succeeded for `grace` since the first failure.
  void report(Problems& problems, Duration grace = 5s) const {
    if (active() && Clock::now() >= since_ + grace) problems.push_back(cause_);
  }

 private:
  Instant since_;
  std::string cause_;
};

}  // namespace hoist::kube
