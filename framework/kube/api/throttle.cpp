#include "kube/api/throttle.hpp"

namespace hoist::kube {

Throttle::Permit::Permit(Throttle& throttle, Lane lane) : throttle_(throttle), lane_(lane), alarm_(throttle.loop_) {
  auto& waiting = throttle_.queue(lane_).waiting;
  place_ = waiting.insert(waiting.end(), this);
  throttle_.changed_.ring();
}

Throttle::Permit::~Permit() {
  if (granted_) {
    --throttle_.queue(lane_).in_flight;
  } else {
    throttle_.queue(lane_).waiting.erase(place_);
  }
  throttle_.changed_.ring();
}

Throttle::Throttle(EventLoop& loop, RateLimit limit) : loop_(loop), limit_(limit), changed_(loop), task_(run()) {
  task_.start();
}

std::optional<Lane> Throttle::next_lane() const {
  // Even a flood of bindings lets the odd condition through, or users would not learn why their pods wait.
  constexpr size_t bindings_per_status = 32;
  const Queue& bindings = queue(Lane::binding);
  const bool calm = bindings.waiting.empty() && bindings.in_flight < most_in_flight / 4;
  if (!queue(Lane::status).waiting.empty() && (calm || bindings_since_status_ >= bindings_per_status)) {
    return Lane::status;
  }
  if (!bindings.waiting.empty() && bindings.in_flight < most_in_flight) return Lane::binding;
  if (!queue(Lane::event).waiting.empty() && calm) return Lane::event;
  return {};
}

Task<> Throttle::run() {
  const double burst = std::max(limit_.burst, 1.0);
  double tokens = burst;
  for (Instant filled = Clock::now();;) {
    const Instant now = Clock::now();
    tokens = std::min(burst, tokens + rate() * std::chrono::duration<double>(now - filled).count());
    filled = now;
    while (const std::optional<Lane> lane = next_lane()) {
      // Events leave half of the burst to the bindings that may come next.
      const double needed = lane == Lane::event ? std::max(burst / 2, 1.0) : 1;
      if (tokens < needed) {
        changed_.ring_at(now + std::chrono::ceil<Duration>(std::chrono::duration<double>((needed - tokens) / rate())));
        break;
      }
      tokens -= 1;
      if (lane != Lane::event) bindings_since_status_ = lane == Lane::binding ? bindings_since_status_ + 1 : 0;
      Queue& from = queue(*lane);
      from.waiting.front()->granted_ = true;
      from.waiting.front()->alarm_.ring();
      from.waiting.pop_front();
      ++from.in_flight;
    }
    co_await changed_.wait();
  }
}

}  // namespace hoist::kube
