#include "kube/live/status_writer.hpp"

#include "kube/io/log.hpp"

namespace hoist::kube {

void StatusWriter::report(const PodReference& pod, std::string error) {
  if (!cache_.is_pending(pod)) return;
  if (waiting_.insert_or_assign(pod.key(), Report{pod, std::move(error)}).second) enqueue(pod);
  for (Task<>& writer : writers_) {
    if (writer.running()) continue;
    writer = write_all();
    writer.start();
    break;
  }
}

void StatusWriter::report_deferred_again() {
  for (const auto& [key, pod] : std::exchange(deferred_, {})) {
    if (!waiting_.contains(key)) report(pod);
  }
}

void StatusWriter::enqueue(const PodReference& pod) {
  (cache_.find(pod)->refusal == 0 ? first_reports_ : updates_).push_back(pod.key());
}

Task<> StatusWriter::write_all() {
  // A report that needs no request still costs an explanation, so every report yields to the event loop.
  for (Duration pause = 1ms;;) {
    co_await client_.loop().sleep(std::exchange(pause, 1ms));
    if (waiting_.empty()) co_return;
    const bool is_update = first_reports_.empty();
    const Instant began = Clock::now();
    if (is_update && began < updates_resume_) {
      pause = std::min<Duration>(updates_resume_ - began, 100ms);
      continue;
    }
    std::deque<std::string>& line = is_update ? updates_ : first_reports_;
    const Report report = std::move(waiting_.extract(line.front()).mapped());
    line.pop_front();
    const std::optional<Refusal> refusal = explain(report);
    // An explanation costs about as much as an attempt. Those that repeat get a tenth of the time.
    if (is_update) updates_resume_ = began + 10 * (Clock::now() - began);
    if (!refusal) continue;
    const bool settled = co_await write(report.pod, *refusal);
    if (settled || !cache_.is_pending(report.pod)) continue;
    // Among the updates, so that a pod whose writes keep failing holds up no other pod's first condition.
    if (waiting_.emplace(report.pod.key(), report).second) updates_.push_back(report.pod.key());
    pause = 100ms;
  }
}

/// Returns nullopt if there is nothing to say about the pod any more.
std::optional<Refusal> StatusWriter::explain(const Report& report) {
  const PodReference& pod = report.pod;
  if (!cache_.is_pending(pod) || is_gated(cache_.find(pod)->pod())) return std::nullopt;
  const Cached& cached = *cache_.find(pod);
  Refusal refusal{"SchedulerError", report.error, cached.generation, cached.refusal == 0};
  if (std::string why = cache_.why_withheld(pod.key(), cached); !why.empty()) refusal.message = std::move(why);
  if (!refusal.message.empty()) return refusal;

  const engine::Unschedulable why = cache_.scheduler().why_pending(cache_.engine()->pod(pod.key()));
  if (!why.attempted) return std::nullopt;
  refusal.message = why.message;
  if (why.error) {
    // A plugin's failure may end without any change to the cluster, so the pod is retried after a backoff.
    cache_.undo(pod);
  } else {
    // Cluster Autoscaler and Karpenter add nodes for exactly the reason Unschedulable.
    refusal.reason = why.needs_nodes ? "Unschedulable" : "SchedulingDeferred";
    if (!why.needs_nodes) deferred_.insert_or_assign(pod.key(), pod);
  }
  return refusal;
}

/// Returns false if the write has to be tried again.
Task<bool> StatusWriter::write(const PodReference& pod, const Refusal& refusal) {
  const Cached& cached = *cache_.find(pod);
  // Servers before 1.34 drop observedGeneration.
  if (cached.refusal == digest_refusal(refusal.reason, refusal.message, refusal.generation) ||
      cached.refusal == digest_refusal(refusal.reason, refusal.message, 0)) {
    // The API server deletes an event after an hour, and `kubectl describe` would then show no cause.
    const std::optional<Instant> last_event = cache_.assumed(pod.key()).last_event;
    if (!last_event || Clock::now() >= *last_event + event_period_) record_event(pod, refusal);
    co_return true;
  }

  Request request(Lane::status, "PATCH", pod.path() + "/status", refusal_patch(cached.version, refusal));
  request.tries = 4;
  request.wanted = [&] { return cache_.is_pending(pod); };
  const Reply reply = co_await client_.send(std::move(request));
  if (reply.status == 404) co_return true;
  if (!reply.ok() && reply.status != 409 && cache_.is_pending(pod) && Clock::now() >= quiet_until_) {
    quiet_until_ = Clock::now() + 1min;
    log_warning("cannot set the condition of " + pod.key() + ": " + reply.describe());
  }
  if (reply.status == 0 || reply.status == 409 || reply.status >= 429) co_return false;
  record_event(pod, refusal);
  co_return true;
}

void StatusWriter::record_event(const PodReference& pod, const Refusal& refusal) {
  const Cached* cached = cache_.find(pod);
  if (cached == nullptr) return;
  if (cache_.is_pending(pod)) cache_.note_event(pod);
  events_.record({Event::Reason::failed, pod, refusal.message, scheduler_name(cached->pod())});
}

void StatusWriter::nominate(const PodReference& pod) {
  if (!nominations_.contains(pod.uid)) nominations_.start(pod.uid, write_nomination(pod));
}

/// One request at a time for each pod, so that they cannot overtake each other.
Task<> StatusWriter::write_nomination(PodReference pod) {
  for (std::optional<Nomination> written; cache_.find(pod) != nullptr;) {
    const bool pending = cache_.is_pending(pod);
    const Nomination nomination = pending ? cache_.nomination(pod) : Nomination();
    if (written == nomination) co_return;
    Request request(Lane::binding, "PATCH", pod.path() + "/status", nomination_patch(pod, nomination));
    request.tries = 8;
    request.wanted = [&] { return cache_.is_pending(pod) == pending; };
    const Reply reply = co_await client_.send(std::move(request));
    if (!reply.ok() && pending && cache_.is_pending(pod))
      log_warning("cannot nominate " + pod.key() + ": " + reply.describe());
    written = nomination;
  }
}

}  // namespace hoist::kube
