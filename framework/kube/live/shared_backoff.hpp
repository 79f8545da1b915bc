#pragma once

#include <hoist/ids.hpp>

#include "kube/io/event_loop.hpp"

namespace hoist::kube {

/// Backoff for refused pods. They share one deadline, so that they return together and in the profile's order: with a
/// deadline each, freed resources would go to whichever pod's backoff ended first.
class SharedBackoff {
 public:
  /// When a pod that was refused `now`, in an attempt that took `cost`, may be tried again. Leave out the cost of
  /// a pod whose retries the RetryBudget holds back: only the others need a longer backoff to bound their time.
  Time refused(Time now, Duration cost) {
    if (now >= end_) {
      // Rounds that follow each other closely grow longer, and futile attempts get a fifth of the time at most.
      streak_ = now < end_ + second ? streak_ + 1 : 1;
      end_ = now + std::clamp<Duration>(5 * std::exchange(cost_, {}), backoff(streak_, 25ms, 1s), 10s) / 1ns;
    }
    cost_ += cost;
    return end_;
  }

 private:
  Time end_ = 0;
  Duration cost_{};
  int streak_ = 0;
};

}  // namespace hoist::kube
