#include "engine/commit/committer.hpp"

#include "engine/commit/pre_bind.hpp"

namespace hoist::engine {
namespace {

bool is_unconditional(const hoist_step& step) {
  return is_release(step) && (step.flags & HOIST_RELEASE_UNCONDITIONAL) != 0;
}

/// Only the engine knows of these, so listeners hear nothing of them.
bool is_placeholder(const model::Cluster& cluster, PodId pod) {
  return (cluster.pod(pod).abi.flags & HOIST_POD_PLACEHOLDER) != 0;
}

}  // namespace

PodName name_of(const model::Cluster& cluster, PodId pod) {
  const hoist_pod& state = cluster.pod(pod).abi;
  return {pod, Value(state.name_space), Value(state.name)};
}

bool Committer::commit(const Proposal& proposal, Listener& listener) {
  changes_.clear();
  victims_.clear();
  if (accept(proposal)) {
    apply(proposal, listener);
    return true;
  }
  for (const hoist_step& step : proposal.steps) {
    if (is_unconditional(step) && is_current(step)) release(step, listener);
  }
  report_other_victims(listener);
  return false;
}

/// A dry run: each claim is judged with the releases and the earlier claims in place, and then all is undone.
bool Committer::accept(const Proposal& proposal) {
  const model::Cluster& cluster = view_.cluster();
  Trial& trial = runner_.trial();
  const Trial::Guard guard(trial);
  claims_.clear();
  if (!made_attempts_.empty()) made_attempts_.clear();
  for (const hoist_step& step : proposal.steps) {
    if (is_unconditional(step)) continue;
    if (!is_current(step)) return refuse(step, "a pod or node of the proposal changed meanwhile");
    if (is_release(step)) {
      release_tentatively(step);
    } else if (!is_renewal(step)) {
      claims_.push_back({step, &attempt_for(proposal, PodId(step.pod))});
    }
  }
  for (const Claim& claim : claims_) {
    if (cluster.pod(PodId(claim.step.pod)).nominated_node() != no_node) trial.clear_nomination(PodId(claim.step.pod));
  }
  for (const Claim& claim : claims_) {
    if (!accept_claim(proposal, claim)) return false;
    if (&claim == &claims_.back()) break;
    const auto [action, flags, pod, node] = claim.step;
    action == HOIST_STEP_PLACE ? trial.add(PodId(pod), NodeId(node)) : trial.nominate(PodId(pod), NodeId(node));
  }
  return true;
}

bool Committer::accept_claim(const Proposal& proposal, const Claim& claim) {
  const hoist_step& step = claim.step;
  const model::Pod& pod = view_.cluster().pod(PodId(step.pod));
  if (pod.node() != no_node || pod.nominated_node() != no_node) return refuse(step, "the proposal names a pod twice");
  if (step.action == HOIST_STEP_PLACE && !runner_.passes(*claim.attempt, NodeId(step.node), true)) {
    return refuse(step, "the node no longer passes every filter");
  }
  // The node may not count on unconditional releases, but the plugins' books may.
  const Trial::Guard guard(runner_.trial());
  if (proposal.steps.size() > claims_.size()) {
    for (const hoist_step& other : proposal.steps) {
      if (is_unconditional(other) && is_current(other)) release_tentatively(other);
    }
  }
  const auto veto = runner_.veto(*claim.attempt, step);
  return !veto || refuse(step, veto->reason);
}

bool Committer::refuse(const hoist_step& step, std::string_view reason) {
  refusal_ = reason;
  refused_pod_ = PodId(step.pod);
  return false;
}

bool Committer::is_current(const hoist_step& step) const {
  const model::Cluster& cluster = view_.cluster();
  if (!cluster.has(PodId(step.pod)) || !cluster.has(NodeId(step.node))) return false;
  const model::Pod& pod = cluster.pod(PodId(step.pod));
  if (step.action == HOIST_STEP_EVICT) return pod.abi.node == step.node;
  if (step.action == HOIST_STEP_UNRESERVE) return pod.abi.reserved == step.node;
  return (step.action == HOIST_STEP_PLACE || step.action == HOIST_STEP_RESERVE) && pod.pending();
}

bool Committer::is_renewal(const hoist_step& step) const {
  return step.action == HOIST_STEP_RESERVE && view_.cluster().pod(PodId(step.pod)).abi.reserved == step.node;
}

void Committer::release_tentatively(const hoist_step& step) {
  step.action == HOIST_STEP_EVICT ? runner_.trial().remove(PodId(step.pod))
                                  : runner_.trial().clear_nomination(PodId(step.pod));
}

const Attempt& Committer::attempt_for(const Proposal& proposal, PodId pod) {
  const auto& given = proposal.attempts;
  for (size_t tried = 0; tried < given.size(); ++tried) {
    if (next_attempt_ >= given.size()) next_attempt_ = 0;
    if (const Attempt* attempt = given[next_attempt_++]; attempt->pod == pod) return *attempt;
  }
  runner_.skip_pre_filter(pod, made_attempts_.emplace_back());
  return made_attempts_.back();
}

void Committer::apply(const Proposal& proposal, Listener& listener) {
  for (const hoist_step& step : proposal.steps) {
    if (is_release(step) && is_current(step)) release(step, listener);
  }
  // On a live cluster victims take time to go, and until they have, their room can only be held.
  const bool must_wait = !victims_.empty() && view_.environment().options.mode == Mode::live;
  for (const Claim& claim : claims_) {
    const PodId pod{claim.step.pod};
    if (const NodeId reserved = view_.cluster().pod(pod).nominated_node(); reserved != no_node) {
      record({Change::Kind::clear_nomination, pod, reserved});
    }
    claim.step.action == HOIST_STEP_RESERVE || must_wait ? hold_room(claim, listener) : place(claim, listener);
  }
  report_other_victims(listener);
}

void Committer::release(const hoist_step& step, Listener& listener) {
  const PodName pod = name_of(view_.cluster(), PodId(step.pod));
  if (step.action == HOIST_STEP_UNRESERVE) {
    record({Change::Kind::clear_nomination, pod.id, NodeId(step.node)});
    if (!is_placeholder(view_.cluster(), pod.id)) listener.nomination_cleared(pod);
    return;
  }
  victims_.emplace_back(NodeId(step.node), pod);
  const bool live = view_.environment().options.mode == Mode::live;
  record({live ? Change::Kind::terminate : Change::Kind::evict, pod.id, NodeId(step.node)});
}

void Committer::place(const Claim& claim, Listener& listener) {
  Placement placement = describe(claim);
  const NodeId node{claim.step.node};
  record({Change::Kind::place, placement.pod.id, node, apply_plugins(view_, *claim.attempt, node, placement)});
  listener.placed(std::move(placement));
}

void Committer::hold_room(const Claim& claim, Listener& listener) {
  const model::Cluster& cluster = view_.cluster();
  const NodeId node{claim.step.node};
  if (is_placeholder(cluster, PodId(claim.step.pod)))
    return record({Change::Kind::nominate, PodId(claim.step.pod), node});
  Placement reservation = describe(claim);
  if (!reservation.victims.empty()) {
    // Lesser pods that were waiting for this node had better look elsewhere.
    const std::vector<PodId> others(cluster.nominated_pods(node).begin(), cluster.nominated_pods(node).end());
    for (const PodId other : others) {
      if (cluster.pod(other).abi.priority >= cluster.pod(reservation.pod.id).abi.priority) continue;
      release({HOIST_STEP_UNRESERVE, 0, index(other), index(node)}, listener);
    }
  }
  record({Change::Kind::nominate, reservation.pod.id, node});
  listener.nominated(std::move(reservation));
}

/// A victim goes with the first claim on its node, or else with the last claim.
Placement Committer::describe(const Claim& claim) {
  const NodeId node{claim.step.node};
  Placement placement{name_of(view_.cluster(), PodId(claim.step.pod)), view_.cluster().name(node)};
  std::erase_if(victims_, [&](const auto& victim) {
    const bool belongs = victim.first == node || &claim == &claims_.back();
    if (belongs) placement.victims.push_back(victim.second);
    return belongs;
  });
  return placement;
}

void Committer::report_other_victims(Listener& listener) {
  for (const auto& [node, victim] : victims_) listener.evicted(victim);
}

void Committer::record(const Change& change) {
  changes_.push_back(change);
  change.apply_to(view_);
}

}  // namespace hoist::engine
