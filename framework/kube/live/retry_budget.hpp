#pragma once

#include "engine/live.hpp"
#include "kube/io/event_loop.hpp"

namespace hoist::kube {

/// Bounds the time that goes to pods which fit nowhere, by choosing which pods each step may try.
class RetryBudget {
 public:
  engine::Pick next_pick(Instant now) {
    // Thousands of new pods that fit nowhere would hold up every pod behind them for as long as their first attempts
    // take. So while such a flood lasts, every other attempt goes to the far end of the queue.
    newest_is_next_ = !newest_is_next_ && futile_first_attempts_ > 250ms;
    if (newest_is_next_) return engine::Pick::newest_untried;
    return now >= retries_resume_ ? engine::Pick::any : engine::Pick::untried;
  }

  /// Retries that fail get a third of the time. After a calm second they may have that second's share at once.
  void retry_failed(Instant now, Duration cost) {
    retries_resume_ = std::max(retries_resume_, now - cost - 1s) + 3 * cost;
  }
  void first_attempt_failed(Duration cost) { futile_first_attempts_ += cost; }
  /// No untried pod is left.
  void caught_up() { futile_first_attempts_ = {}; }

  Instant retries_resume() const { return retries_resume_; }

 private:
  Instant retries_resume_;
  Duration futile_first_attempts_{};
  bool newest_is_next_ = false;
};

}  // namespace hoist::kube
