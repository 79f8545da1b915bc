#pragma once

#include <array>
#include <list>

#include "kube/io/event_loop.hpp"

namespace hoist::kube {

/// What a request is for, the most urgent first.
enum class Lane {
  binding,  ///< also evictions, and whatever else a placement waits for
  status,
  event,
  control,  ///< lists, watches and the lease, which are never throttled
};

struct RateLimit {
  double per_second = 200;
  double burst = per_second;
};

/// Decides which request goes next: within a rate and a number in flight, and bindings before all else.
class Throttle {
 public:
  static constexpr size_t most_in_flight = 32;

  /// A request's place in its lane. Once it is granted, the request counts as in flight until this is destroyed.
  class Permit {
   public:
    Permit(Throttle& throttle, Lane lane);
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit();

    Alarm::Wait wait() { return alarm_.wait(); }

   private:
    friend class Throttle;
    Throttle& throttle_;
    Lane lane_;
    Alarm alarm_;
    std::list<Permit*>::iterator place_;
    bool granted_ = false;
  };

  Throttle(EventLoop& loop, RateLimit limit);

  double rate() const { return limit_.per_second; }

 private:
  struct Queue {
    std::list<Permit*> waiting;
    size_t in_flight = 0;
  };

  Task<> run();
  std::optional<Lane> next_lane() const;
  Queue& queue(Lane lane) { return queues_.at(static_cast<size_t>(lane)); }
  const Queue& queue(Lane lane) const { return queues_.at(static_cast<size_t>(lane)); }

  EventLoop& loop_;
  RateLimit limit_;
  std::array<Queue, 3> queues_;
  size_t bindings_since_status_ = 0;
  Alarm changed_;
  Task<> task_;
};

}  // namespace hoist::kube
