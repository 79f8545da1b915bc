#include "kube/live/write_queue.hpp"

#include "kube/io/log.hpp"

namespace hoist::kube {

void WriteQueue::send(engine::ApiAction write) {
  constexpr size_t most_waiting = 65'536;
  if (in_order_.size() < most_waiting) return in_order_.push_back(std::move(write));
  warn("dropped a write to " + title_of(write) + ", because " + std::to_string(most_waiting) + " are waiting");
}

void WriteQueue::keep(engine::ApiAction patch) {
  Target target{patch.api_version, patch.kind, patch.space, patch.name, patch.subresource};
  if (patch.argument.empty()) {
    kept_.erase(target);
  } else {
    kept_.insert_or_assign(std::move(target), Kept{std::move(patch)});
    next_due_ = {};
  }
}

void WriteQueue::work() {
  if (!in_order_task_.running() && !in_order_.empty()) (in_order_task_ = send_in_order()).start();
  if (!kept_task_.running() && Clock::now() >= next_due_) (kept_task_ = send_kept()).start();
}

bool WriteQueue::has_write_for(const engine::ApiAction& action) const {
  return std::ranges::any_of(in_order_, [&](const engine::ApiAction& each) {
    return each.name == action.name && each.space == action.space && each.kind == action.kind;
  });
}

Task<> WriteQueue::send_in_order() {
  for (; !in_order_.empty(); in_order_.pop_front()) {
    const ObjectWriter::Result result = co_await writer_.write(in_order_.front());
    if (!result.failure.empty()) log_warning("a plugin's write is dropped: " + result.failure);
  }
}

/// One request at a time, so that two patches of one object cannot overtake each other.
Task<> WriteQueue::send_kept() {
  next_due_ = Instant::max();
  for (auto at = kept_.begin(); at != kept_.end();) {
    // `keep` may change the map while the request is in flight.
    const Target target = at->first;
    const Kept sent = at->second;
    if (Clock::now() >= sent.not_before) {
      const ObjectWriter::Result result = co_await keeper_.write(sent.patch);
      const bool settled = result.failure.empty() || result.reply.status == 404;
      at = kept_.find(target);
      if (at != kept_.end() && at->second.patch == sent.patch) {
        at->second.not_before = Clock::now() + backoff(++at->second.failures, 200ms, 30s);
        if (settled) kept_.erase(at);
      }
      if (!settled)
        warn("cannot patch " + sent.patch.kind + " " + sent.patch.name +
             " for a plugin: " + result.failure.substr(result.failure.find(": ") + 2));
    }
    at = kept_.upper_bound(target);
  }
  for (const auto& [target, left] : kept_) next_due_ = std::min(next_due_, left.not_before);
}

void WriteQueue::warn(const std::string& failure) {
  if (Clock::now() < quiet_until_) return;
  quiet_until_ = Clock::now() + 1min;
  log_warning(failure);
}

}  // namespace hoist::kube
