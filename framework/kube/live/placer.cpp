#include "kube/live/placer.hpp"

#include "kube/io/log.hpp"
#include "model/cluster.hpp"

namespace hoist::kube {

Placer::Placer(Client& client, AssumeCache& cache, const WriteQueue& writes, EventRecorder& events, Metrics& metrics,
               Duration event_period)
    : client_(client),
      cache_(cache),
      events_(events),
      metrics_(metrics),
      window_(static_cast<size_t>(std::clamp<double>(client.rate(), 4, 2 * Throttle::most_in_flight))),
      status_(client, cache, events, event_period),
      binder_(client, cache, writes, [this](const Binding& binding, const std::string& why) { finish(binding, why); }) {
}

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

Duration Placer::work() {
  for (const PodReference& pod : cache_.take_unreadable()) status_.report(pod);
  // The pod may have been asking an autoscaler for a node, and then its part of the queue's headroom is free for
  // another.
  if (cache_.take_pending_pod_left()) status_.report_deferred_again();
  for (const Instant end = Clock::now() + 5ms; !saturated();) {
    saturation_.succeeded();
    const Instant now = Clock::now();
    if (now > end) return 0s;
    const engine::Pick pick = budget_.next_pick(now);
    if (attempt(pick)) continue;
    budget_.caught_up();
    if (pick == engine::Pick::newest_untried) continue;
    const Duration until_timer(std::clamp(cache_.scheduler().next_deadline(), cache_.now(), cache_.now() + second) -
                               cache_.now());
    return pick == engine::Pick::any ? until_timer : std::min(until_timer, budget_.retries_resume() - now);
  }
  saturation_.failed("no pod is being tried, because " + std::to_string(busy()) +
                     " bindings and evictions do not finish");
  return 1s;
}

void Placer::sweep() {
  cache_.scheduler().sweep();
  cache_.note_unreadable_again();
  status_.report_deferred_again();
}

bool Placer::attempt(engine::Pick pick) {
  const Instant began = Clock::now();
  const std::optional<engine::StepDetails> details = cache_.scheduler().step(*this, pick);
  if (details) account_for_attempt(*details, Clock::now() - began);
  // A listener must not call the scheduler, so the decisions are carried out after the step.
  note_victims();
  for (Decision& decision : decisions_) carry_out(decision, began);
  decisions_.clear();
  return details.has_value();
}

void Placer::account_for_attempt(const engine::StepDetails& details, Duration took) {
  const auto first_with = [this](Outcome outcome) {
    return std::ranges::find(decisions_, outcome, &Decision::outcome);
  };
  const bool placed_any = first_with(Outcome::placed) != decisions_.end();
  const auto decision = first_with(placed_any ? Outcome::placed : Outcome::refused);
  if (decision == decisions_.end()) return;
  const std::string key = decision->placement.pod.text();
  const Cached& pod = *cache_.observed().find(pod_kind, key);
  const bool is_retry = cache_.assumed(key).not_before != 0 || (pod.refusal != 0 && !is_gated(pod.pod()));

  metrics_.decided(scheduler_name(pod.pod()), took, details.plugin_seconds, placed_any);
  if (cache_.assumed(key).not_before != 0)
    metrics_.entered("active", details.woken_by_sweep ? "UnschedulableTimeout" : "BackoffComplete");
  if (!placed_any) {
    is_retry ? budget_.retry_failed(Clock::now(), took) : budget_.first_attempt_failed(took);
  } else if (details.woken_by_sweep) {
    metrics_.lost_wakeup();
    log_warning(key +
                " was placed only by the periodic sweep: a plugin that refused it missed the change that helped it");
  }
}

void Placer::carry_out(Decision& decision, Instant began) {
  engine::Placement& placement = decision.placement;
  const PodReference pod = cache_.reference(placement.pod);
  const model::PodSpec& spec = cache_.find(pod)->pod();
  const std::string scheduler = scheduler_name(spec);

  if (decision.outcome == Outcome::placed) {
    bind(pod, placement, began);
  } else if (decision.outcome == Outcome::nominated || decision.outcome == Outcome::nomination_cleared) {
    const std::string node(placement.node.text());
    nominate(pod, {node, !node.empty() && (!placement.is_hold || cache_.nomination(pod) == Nomination{node, true})});
  } else if (decision.outcome == Outcome::refused && !is_gated(spec)) {
    // If the victims have left and the pod still does not fit, it could use a new node, and an autoscaler must see
    // that.
    const Nomination nomination = cache_.nomination(pod);
    if (nomination.preempting && !waits_for_victims(pod, nomination.node)) nominate(pod, {nomination.node, false});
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
    evictions_.start(victim.uid, evict({victim, pod, from, scheduler, cache_.scheduler().account(name.id)}));
  }
}

void Placer::bind(const PodReference& pod, engine::Placement& placement, Instant began) {
  const Cached& cached = *cache_.find(pod);
  const AssumedPod& state = cache_.assumed(pod.key());
  Binding binding{.pod = pod,
                  .node = std::string(placement.node.text()),
                  .annotations = std::move(placement.annotations),
                  .pre_bind = std::move(placement.pre_bind),
                  .bound_by = std::move(placement.bound_by),
                  .failure = std::move(placement.failure),
                  .scheduler = scheduler_name(cached.pod()),
                  .attempts = 1 + state.refusals + state.errors,
                  .decided = began,
                  .enqueued = cached.enqueued,
                  .queue = cache_.scheduler().account(placement.pod.id),
                  .node_was_held = cached.node_is_held || state.node_was_held};
  cache_.note_placed(pod, binding.node, binding.annotations);
  binder_.bind(std::move(binding));
}

void Placer::nominate(const PodReference& pod, Nomination nomination) {
  if (nomination == cache_.nomination(pod)) return;
  cache_.note_nominated(pod, std::move(nomination));
  status_.nominate(pod);
}

/// The members of a gang all wait for all of the step's victims, whichever nodes those are on.
void Placer::note_victims() {
  std::vector<PodReference> victims;
  for (const Decision& decision : decisions_) {
    for (const engine::PodName& victim : decision.placement.victims) victims.push_back(cache_.reference(victim));
  }
  if (victims.empty()) return;
  const auto shared = std::make_shared<const std::vector<PodReference>>(std::move(victims));
  for (const Decision& decision : decisions_) {
    if (decision.outcome == Outcome::nominated) cache_.note_victims(cache_.reference(decision.placement.pod), shared);
  }
}

bool Placer::waits_for_victims(const PodReference& pod, const std::string& node) {
  const auto& victims = cache_.assumed(pod.key()).victims;
  if (victims && std::ranges::any_of(*victims, [this](const auto& victim) { return cache_.find(victim) != nullptr; }))
    return true;
  // The last leader may have evicted them.
  const model::Cluster& cluster = cache_.scheduler().cluster();
  const NodeId id = cluster.find_node(cache_.engine()->pool()->string(node));
  const auto is_victim = [&](PodId other) { return (cluster.pod(other).abi.flags & HOIST_POD_PREEMPTED) != 0; };
  return id != no_node && std::ranges::any_of(cluster.pods_on(id), is_victim);
}

void Placer::finish(const Binding& binding, const std::string& failure) {
  const PodReference& pod = binding.pod;
  metrics_.finished(binding, failure.empty());
  if (cache_.find(pod) != nullptr) cache_.settle(pod.key(), failure);
  if (failure.empty()) {
    log_debug("bound " + pod.key() + " to " + binding.node);
    events_.record({Event::Reason::scheduled, pod, "Successfully assigned " + pod.key() + " to " + binding.node,
                    binding.scheduler});
  } else {
    cache_.undo(pod);
    (cache_.is_pending(pod) ? log_warning : log_debug)(pod.key() + " is not bound to " + binding.node + ": " + failure);
    status_.report(pod, failure);
  }
  // The API server knows nothing of hoist's condition, and a failed binding leaves either kind of nomination behind.
  const bool shows_node = cache_.is_pending(pod) && (binding.was_nominated || cache_.find(pod)->pod().nominated);
  if (binding.node_was_held || shows_node) status_.nominate(pod);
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
    metrics_.evicted(eviction.queue);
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
