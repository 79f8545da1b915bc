#include "kube/live/placer.hpp"

#include "kube/io/log.hpp"
#include "model/cluster.hpp"

namespace hoist::kube {

Placer::Placer(Client& client, AssumeCache& cache, EventRecorder& events, Metrics& metrics)
    : client_(client),
      cache_(cache),
      events_(events),
      metrics_(metrics),
      window_(static_cast<size_t>(std::clamp<double>(client.rate(), 4, 2 * Throttle::most_in_flight))),
      status_(client, cache, events),
      binder_(client, cache, [this](const Binding& binding, const std::string& why) { finish(binding, why); }) {}

void Placer::placed(engine::Placement&& placement) { decisions_.push_back({Outcome::placed, std::move(placement)}); }
void Placer::nominated(engine::Placement&& nomination) {
  decisions_.push_back({Outcome::nominated, std::move(nomination)});
}
void Placer::nomination_cleared(const engine::PodName& pod) {
  decisions_.push_back({Outcome::nomination_cleared, {pod}});
}
void Placer::evicted(const engine::PodName& victim) {
  decisions_.push_back({Outcome::evicted, {victim, {}, {victim}}});
}
void Placer::refused(const engine::PodName& pod) { decisions_.push_back({Outcome::refused, {pod}}); }

bool Placer::work() {
  const Instant end = Clock::now() + 5ms;
  while (!saturated()) {
    const Instant began = Clock::now();
    if (began > end) return true;
    const bool attempted = cache_.scheduler().step(*this);
    if (attempted) metrics_.decided(Clock::now() - began);
    // A listener must not call the scheduler, so the decisions are carried out after the step.
    for (Decision& decision : decisions_) carry_out(decision, began);
    decisions_.clear();
    if (!attempted) break;
  }
  return false;
}

void Placer::carry_out(Decision& decision, Instant began) {
  engine::Placement& placement = decision.placement;
  const PodReference pod = cache_.reference(placement.pod);
  const model::PodSpec& spec = cache_.find(pod)->pod();
  const std::string scheduler = scheduler_name(spec);
  const std::string node(placement.node.text());

  if (decision.outcome == Outcome::placed) {
    const AssumedPod& state = cache_.assumed(pod.key());
    const int attempts = 1 + state.refusals + state.errors;
    cache_.note_placed(pod, node, placement.annotations);
    binder_.bind(
        {pod, node, std::move(placement.annotations), std::move(placement.pre_bind), scheduler, attempts, began});
  } else if (decision.outcome == Outcome::nominated || decision.outcome == Outcome::nomination_cleared) {
    cache_.note_nominated(pod, node);
    status_.nominate(pod);
  } else if (decision.outcome == Outcome::refused && !is_gated(spec)) {
    cache_.note_refused(pod, Clock::now() - began);
    status_.report(pod);
    metrics_.attempted(Metrics::Result::unschedulable, scheduler, Clock::now() - began);
  }

  if (!placement.victims.empty()) metrics_.preempted(placement.victims.size());
  for (const engine::PodName& name : placement.victims) {
    const PodReference victim = cache_.reference(name);
    if (cache_.assumed(victim.key()).evicted) continue;
    const std::string from(cache_.scheduler().cluster().spec(name.id).node.text());
    log_info("evicting " + victim.key() + " from " + from + (victim.uid == pod.uid ? "" : " for " + pod.key()));
    cache_.note_evicted(victim);
    evictions_.start(victim.uid, evict({victim, pod, from, scheduler}));
  }
}

void Placer::finish(const Binding& binding, const std::string& failure) {
  const PodReference& pod = binding.pod;
  const Duration took = Clock::now() - binding.decided;
  if (failure.empty()) {
    log_debug("bound " + pod.key() + " to " + binding.node);
    metrics_.attempted(Metrics::Result::scheduled, binding.scheduler, took);
    metrics_.bound(binding.attempts);
    events_.record({Event::Reason::scheduled, pod, "Successfully assigned " + pod.key() + " to " + binding.node,
                    binding.scheduler});
    return;
  }
  metrics_.attempted(Metrics::Result::error, binding.scheduler, took);
  cache_.undo(pod);
  (cache_.is_pending(pod) ? log_warning : log_debug)(pod.key() + " is not bound to " + binding.node + ": " + failure);
  status_.report(pod, failure);
}

Task<> Placer::evict(Eviction eviction) {
  const PodReference& victim = eviction.victim;
  Request mark(Lane::binding, "PATCH", victim.path() + "/status", disruption_patch(victim, eviction.scheduler));
  Request remove(Lane::binding, "DELETE", victim.path(), deletion_body(victim));
  mark.tries = remove.tries = 6;
  mark.wanted = [&] { return cache_.find(eviction.preemptor) != nullptr; };
  Reply reply = co_await client_.send(std::move(mark));
  if (reply.ok()) reply = co_await client_.send(std::move(remove));

  if (reply.ok()) {
    const std::string cause =
        eviction.preemptor.uid == victim.uid ? "a scheduling rule" : "pod " + eviction.preemptor.uid;
    events_.record(
        {Event::Reason::preempted, victim, "Preempted by " + cause + " on node " + eviction.node, eviction.scheduler});
  } else if (reply.status != 404 && cache_.find(victim) != nullptr) {
    const std::string failure = "cannot evict " + victim.key() + ": " + reply.describe();
    log_warning(failure);
    cache_.undo_eviction(victim);
    if (!cache_.is_pending(eviction.preemptor)) co_return;
    cache_.undo(eviction.preemptor);
    status_.nominate(eviction.preemptor);
    status_.report(eviction.preemptor, failure);
  }
}

}  // namespace hoist::kube
