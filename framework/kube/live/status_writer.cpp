#include "kube/live/status_writer.hpp"

#include "kube/io/log.hpp"

namespace hoist::kube {

void StatusWriter::report(const PodReference& pod, std::string error) {
  const std::string key = pod.key();
  if (waiting_.insert_or_assign(key, Report{pod, std::move(error)}).second) order_.push_back(key);
  for (Task<>& writer : writers_) {
    if (writer.running()) continue;
    writer = write_all();
    writer.start();
    break;
  }
}

Task<> StatusWriter::write_all() {
  while (true) {
    // A report that needs no request still costs an explanation, so every report yields to the event loop.
    co_await client_.loop().sleep(1ms);
    if (order_.empty()) co_return;
    const Report report = std::move(waiting_.extract(order_.front()).mapped());
    order_.pop_front();
    const bool settled = co_await write(report);
    if (settled) continue;
    if (waiting_.emplace(report.pod.key(), report).second) order_.push_back(report.pod.key());
    co_await client_.loop().sleep(100ms);
  }
}

/// Returns false if the write has to be tried again.
Task<bool> StatusWriter::write(const Report& report) {
  const PodReference& pod = report.pod;
  if (!cache_.is_pending(pod) || is_gated(cache_.find(pod)->pod())) co_return true;
  engine::Unschedulable why{{}, report.error, true};
  if (report.error.empty()) {
    why = cache_.scheduler().why_pending(cache_.engine()->pod(pod.key()));
    // A plugin's failure may end without any change to the cluster, so the pod is retried after a backoff.
    if (why.error) cache_.undo(pod);
  }
  const Cached& cached = *cache_.find(pod);
  const Refusal refusal{why.error ? "SchedulerError" : "Unschedulable", why.message, cached.generation,
                        cached.refusal == 0};
  // Servers before 1.34 drop observedGeneration.
  const bool shown = cached.refusal == digest_refusal(refusal.reason, refusal.message, refusal.generation) ||
                     cached.refusal == digest_refusal(refusal.reason, refusal.message, 0);
  if (shown || !why.attempted) co_return true;

  Event event{Event::Reason::failed, pod, refusal.message, scheduler_name(cached.pod())};
  Request request(Lane::status, "PATCH", pod.path() + "/status", refusal_patch(cached.version, refusal));
  request.tries = 4;
  request.wanted = [&] { return cache_.is_pending(pod); };
  const Reply reply = co_await client_.send(std::move(request));
  if (reply.status == 0 || reply.status == 409 || reply.status >= 429) co_return false;
  if (reply.status == 404) co_return true;
  events_.record(std::move(event));
  if (!reply.ok() && Clock::now() >= quiet_until_) {
    quiet_until_ = Clock::now() + 1min;
    log_warning("cannot set the condition of " + pod.key() + ": " + reply.describe());
  }
  co_return true;
}

void StatusWriter::nominate(const PodReference& pod) {
  if (!nominations_.contains(pod.uid)) nominations_.start(pod.uid, write_nomination(pod));
}

/// One request at a time for each pod, so that they cannot overtake each other.
Task<> StatusWriter::write_nomination(PodReference pod) {
  std::optional<std::string> written;
  while (cache_.is_pending(pod)) {
    const std::string node = cache_.assumed(pod.key()).nominated.value_or("");
    if (written == node) co_return;
    Request request(Lane::binding, "PATCH", pod.path() + "/status", nomination_patch(pod, node));
    request.tries = 8;
    request.wanted = [&] { return cache_.is_pending(pod); };
    const Reply reply = co_await client_.send(std::move(request));
    if (!reply.ok() && cache_.is_pending(pod)) log_warning("cannot nominate " + pod.key() + ": " + reply.describe());
    written = node;
  }
}

}  // namespace hoist::kube
