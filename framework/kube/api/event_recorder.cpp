#include "kube/api/event_recorder.hpp"

#include "kube/io/log.hpp"

namespace hoist::kube {

void EventRecorder::record(Event event) {
  if (waiting_.size() == most_waiting) {
    waiting_.pop_front();
    ++dropped_;
  }
  waiting_.push_back(std::move(event));
  for (Task<>& sender : senders_) {
    if (sender.running()) continue;
    sender = send_all();
    sender.start();
    break;
  }
}

bool EventRecorder::idle() const {
  return std::none_of(senders_.begin(), senders_.end(), [](const Task<>& sender) { return sender.running(); });
}

Task<> EventRecorder::send_all() {
  const Resource events{"/apis/events.k8s.io/v1", "events", true};
  while (!waiting_.empty()) {
    const Event& event = waiting_.front();
    const std::string space = event.pod.space.empty() ? "default" : event.pod.space;
    Request request(Lane::event, "POST", events.collection(space), event_body(event, instance_));
    request.tries = 3;
    waiting_.pop_front();
    const Reply reply = co_await client_.send(std::move(request));
    if (reply.ok() || reply.status == 409) continue;
    ++dropped_;
    if (Clock::now() < quiet_until_) continue;
    quiet_until_ = Clock::now() + 1min;
    log_warning("cannot record an event: " + reply.describe());
  }
}

}  // namespace hoist::kube
