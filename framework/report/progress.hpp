#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace hoist::report {

/// Wipes what a Progress left on the terminal's line.
inline constexpr std::string_view erase_line = "\r\x1b[K";

/// Standard error is a terminal that can erase a line.
bool shows_progress();

/// While it lives, a line such as "Scheduling: 1,200 of 5,000 pods, 3 s" on standard error. It shows only on a
/// terminal, and only once the work has taken a while.
class Progress {
 public:
  Progress(std::string activity, std::string noun);

  /// Cheap enough to call for every item. A total of 0 is unknown.
  void update(size_t done, size_t total = 0) {
    done_.store(done, std::memory_order_relaxed);
    total_.store(total, std::memory_order_relaxed);
  }

 private:
  void draw_until(const std::stop_token& stop) const;

  std::string activity_;
  std::string noun_;
  std::atomic<size_t> done_ = 0;
  std::atomic<size_t> total_ = 0;
  std::jthread painter_;
};

}  // namespace hoist::report
