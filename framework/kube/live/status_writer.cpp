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
    // Reports that need no request cost time all the same, so they too let the loop turn.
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

/// False if it has to be tried again.
Task<bool> StatusWriter::write(const Report& report) {
  const PodReference& pod = report.pod;
  if (!ledger_.is_pending(pod) || is_gated(ledger_.find(pod)->pod())) co_return true;
  engine::Unschedulable why{{}, report.error, true};
  if (report.error.empty()) {
    why = ledger_.scheduler().why_pending(ledger_.generation()->pod(pod.key()));
    // No change to the cluster need come to end a plugin's failure.
    if (why.error) ledger_.undo(pod);
  }
  const Cached& cached = *ledger_.find(pod);
  const Refusal refusal{why.error ? "SchedulerError" : "Unschedulable", why.message, cached.generation,
                        cached.refusal == 0};
  // Servers before 1.34 drop observedGeneration.
  const bool shown = cached.refusal == digest_refusal(refusal.reason, refusal.message, refusal.generation) ||
                     cached.refusal == digest_refusal(refusal.reason, refusal.message, 0);
  if (shown || !why.attempted) co_return true;

  Event event{Event::Kind::failed, pod, refusal.message, scheduler_name(cached.pod())};
  Request request(Lane::status, "PATCH", pod.path() + "/status", refusal_patch(cached.version, refusal));
  request.tries = 4;
  request.wanted = [&] { return ledger_.is_pending(pod); };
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
  while (ledger_.is_pending(pod)) {
    const std::string node = ledger_.claim(pod.key()).nominated.value_or("");
    if (written == node) co_return;
    Request request(Lane::binding, "PATCH", pod.path() + "/status", nomination_patch(pod, node));
    request.tries = 8;
    request.wanted = [&] { return ledger_.is_pending(pod); };
    const Reply reply = co_await client_.send(std::move(request));
    if (!reply.ok() && ledger_.is_pending(pod)) log_warning("cannot nominate " + pod.key() + ": " + reply.describe());
    written = node;
  }
}

}  // namespace hoist::kube
