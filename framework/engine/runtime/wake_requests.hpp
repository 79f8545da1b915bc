#pragma once

#include <atomic>
#include <hoist/ids.hpp>
#include <mutex>
#include <vector>

namespace hoist::engine {

class Instance;

/// The calls of hoist_services.wake and wake_refused that the backlog has yet to act on.
///
/// A plugin may ask to wake a pod from inside any call, on any worker's thread, while another worker is using the
/// backlog. So the request waits here, and the backlog collects all requests before it hands out or takes back a pod.
class WakeRequests {
 public:
  struct Request {
    PodId pod;
    Time when;  ///< 0 for now
    /// If not null, the request is for the pods that this plugin refused, and `pod` is no_pod.
    const Instance* refused_by = nullptr;
    const void* shape = nullptr;  ///< of those pods; null for any

    bool operator==(const Request&) const = default;
  };

  void add(Request request) {
    const std::lock_guard lock(lock_);
    if (requests_.empty() || requests_.back() != request) requests_.push_back(request);
    any_.store(true, std::memory_order_release);
  }

  /// Calls `visit(request)` for each request, in order, and forgets them.
  template <class Visit>
  void drain(const Visit& visit) {
    if (!any_.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(lock_);
    for (const Request& request : requests_) visit(request);
    requests_.clear();
    any_.store(false, std::memory_order_relaxed);
  }

 private:
  std::mutex lock_;
  std::vector<Request> requests_;
  std::atomic<bool> any_ = false;  ///< saves taking the lock for each pod
};

}  // namespace hoist::engine
