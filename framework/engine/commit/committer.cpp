#include "engine/commit/committer.hpp"

#include "engine/commit/pre_bind.hpp"
#include "engine/runtime/jobs.hpp"
#include "engine/runtime/log.hpp"

namespace hoist::engine {
namespace {

bool is_unconditional(const hoist_step& step) {
  return is_release(step) && (step.flags & HOIST_RELEASE_UNCONDITIONAL) != 0;
}

const Instance* chooser_of(const Attempt& attempt) {
  const auto found =
      std::ranges::find_if(attempt.participants, [](const auto& each) { return each.runs(Point::choice); });
  return found != attempt.participants.end() ? found->instance : nullptr;
}

}  // namespace

bool Committer::commit(const Proposal& proposal, Listener& listener) {
  changes_.clear();
  unreported_victims_.clear();
  const bool accepted = keeps_jobs_whole(proposal, false) && accept(proposal);
  if (accepted) {
    apply(proposal, listener);
  } else if (keeps_jobs_whole(proposal, true)) {
    for (const hoist_step& step : proposal.steps) {
      if (is_unconditional(step) && is_current(step)) release(step, listener);
    }
  }
  report_other_victims(listener);
  return accepted;
}

PodId Committer::create_placeholder(PodId owner, Value body) {
  changes_.clear();
  return record({Change::Action::create_placeholder, owner, no_node, body});
}

void Committer::delete_placeholder(PodId placeholder) {
  changes_.clear();
  const NodeId node = cluster().pod(placeholder).nominated_node();
  if (node != no_node) record({Change::Action::clear_nomination, placeholder, node});
  record({Change::Action::delete_placeholder, placeholder});
}

/// The evictions take only spare members of each job, or else the whole job.
bool Committer::keeps_jobs_whole(const Proposal& proposal, bool only_unconditional) {
  std::vector<PodId> victims;
  for (const hoist_step& step : proposal.steps) {
    if (step.action != HOIST_STEP_EVICT || (only_unconditional && !is_unconditional(step))) continue;
    if (is_current(step)) victims.push_back(PodId(step.pod));
  }
  const PodId victim = victims.empty() ? no_pod : find_partial_eviction(view_, victims);
  if (victim == no_pod) return true;
  refusal_ = {victim, "pod " + name_of(cluster(), victim).text() + " cannot be evicted without the rest of its job"};
  return false;
}

/// A dry run in a trial. Each assignment is checked with the releases and all earlier assignments in place, so that
/// two pods of one proposal cannot break a rule together, such as an anti-affinity within a zone.
bool Committer::accept(const Proposal& proposal) {
  Trial& trial = runner_.trial();
  const Trial::Guard guard(trial);
  assignments_.clear();
  if (!own_attempts_.empty()) own_attempts_.clear();
  for (const hoist_step& step : proposal.steps) {
    if (is_unconditional(step)) continue;
    if (!is_current(step)) return refuse(step, "a pod or node of the proposal changed meanwhile");
    if (is_release(step)) {
      release_tentatively(step);
    } else if (step.action != HOIST_STEP_HOLD_QUOTA && !is_renewal(step)) {
      assignments_.push_back({step, find_attempt(proposal, PodId(step.pod))});
    }
  }
  for (const Assignment& assignment : assignments_) {
    const PodId pod{assignment.step.pod};
    if (cluster().pod(pod).nominated_node() != no_node) trial.clear_nomination(pod);
  }
  for (Assignment& assignment : assignments_) {
    if (!accept_assignment(proposal, assignment)) return false;
    if (&assignment == &assignments_.back()) break;
    const auto [action, flags, pod, node] = assignment.step;
    action == HOIST_STEP_PLACE ? trial.add(PodId(pod), NodeId(node)) : trial.nominate(PodId(pod), NodeId(node));
  }
  return true;
}

bool Committer::accept_assignment(const Proposal& proposal, Assignment& assignment) {
  const hoist_step& step = assignment.step;
  const model::Pod& pod = cluster().pod(PodId(step.pod));
  if (pod.node() != no_node || pod.nominated_node() != no_node) return refuse(step, "the proposal names a pod twice");
  if (assignment.attempt == nullptr && !admit_other_pod(proposal, assignment)) return false;
  if (const Instance* chooser = bypassed_chooser(*assignment.attempt)) {
    return refuse(step,
                  "plugin " + chooser->name() + " chooses the node of each pod by itself, so it cannot judge a batch");
  }
  if (step.action == HOIST_STEP_PLACE && !runner_.passes(*assignment.attempt, NodeId(step.node), true)) {
    return refuse(step, "the node no longer passes every filter");
  }
  const Trial::Guard guard(runner_.trial());
  release_unconditional_tentatively(proposal);
  const auto veto = runner_.veto(*assignment.attempt, step);
  return !veto || refuse(step, veto->reason);
}

/// A Choice plugin runs only in the cycle of a single pod. Placing a batch without it would ignore its rule.
const Instance* Committer::bypassed_chooser(const Attempt& attempt) {
  return attempt.profile->has_choosers && memberships_.of(attempt.pod) ? chooser_of(attempt) : nullptr;
}

/// A PostFilter plugin may assign pods other than the pod of its attempt. Such a pod has not been through the cycle,
/// so the checks that come before Filter are made here. Otherwise the pod could pass its scheduling gates, or start
/// without the rest of its gang.
bool Committer::admit_other_pod(const Proposal& proposal, Assignment& assignment) {
  const PodId pod{assignment.step.pod};
  const auto refuse_pod = [&](const std::string& reason) {
    return refuse(assignment.step, "pod " + name_of(cluster(), pod).text() + " cannot be placed: " + reason);
  };
  if (cluster().pod(pod).is_terminating()) return refuse_pod("it is being deleted");
  if (const auto batch = memberships_.of(pod)) return refuse_pod("it goes with " + batch->title());

  const Trial::Guard guard(runner_.trial());
  release_unconditional_tentatively(proposal);
  Attempt& attempt = own_attempts_.emplace_back();
  runner_.pre_filter(pod, attempt);
  assignment.attempt = &attempt;
  if (const Instance* chooser = chooser_of(attempt))
    return refuse_pod("plugin " + chooser->name() + " must choose its node");
  return attempt.admitted() || refuse_pod(attempt.reason);
}

bool Committer::refuse(const hoist_step& step, std::string_view reason) {
  refusal_ = {PodId(step.pod), std::string(reason)};
  return false;
}

/// The step's pod and node exist, and the pod is still where the proposer saw it.
bool Committer::is_current(const hoist_step& step) const {
  if (!cluster().has(PodId(step.pod))) return false;
  const model::Pod& pod = cluster().pod(PodId(step.pod));
  if (step.action == HOIST_STEP_HOLD_QUOTA) return pod.pending();
  if (!cluster().has(NodeId(step.node))) return false;
  if (step.action == HOIST_STEP_EVICT) return pod.node() == NodeId(step.node);
  if (step.action == HOIST_STEP_UNRESERVE) return pod.nominated_node() == NodeId(step.node);
  return (step.action == HOIST_STEP_PLACE || step.action == HOIST_STEP_RESERVE) && pod.pending();
}

bool Committer::is_renewal(const hoist_step& step) const {
  return step.action == HOIST_STEP_RESERVE && cluster().pod(PodId(step.pod)).nominated_node() == NodeId(step.node);
}

void Committer::release_tentatively(const hoist_step& step) {
  Trial& trial = runner_.trial();
  step.action == HOIST_STEP_EVICT ? trial.remove(PodId(step.pod)) : trial.clear_nomination(PodId(step.pod));
}

/// A Filter may not count on an unconditional release, but a quota may. So these releases are in place only while
/// PreFilter and Commit are asked.
void Committer::release_unconditional_tentatively(const Proposal& proposal) {
  if (proposal.steps.size() == assignments_.size()) return;
  for (const hoist_step& step : proposal.steps) {
    if (is_unconditional(step) && is_current(step)) release_tentatively(step);
  }
}

const Attempt* Committer::find_attempt(const Proposal& proposal, PodId pod) {
  const auto& given = proposal.attempts;
  for (size_t tried = 0; tried < given.size(); ++tried) {
    if (next_attempt_ >= given.size()) next_attempt_ = 0;
    if (const Attempt* attempt = given[next_attempt_++]; attempt->pod == pod) return attempt;
  }
  return nullptr;
}

void Committer::apply(const Proposal& proposal, Listener& listener) {
  for (const hoist_step& step : proposal.steps) {
    if (is_release(step) && is_current(step)) release(step, listener);
    if (step.action == HOIST_STEP_HOLD_QUOTA) record({Change::Action::hold_quota, PodId(step.pod)});
  }
  // On a live cluster victims take time to terminate. Until they are gone, a preemptor is only nominated to its node.
  const bool must_wait = !unreported_victims_.empty() && view_.environment().options.mode == Mode::live;
  for (const Assignment& assignment : assignments_) {
    const PodId pod{assignment.step.pod};
    if (const NodeId before = cluster().pod(pod).nominated_node(); before != no_node) {
      record({Change::Action::clear_nomination, pod, before});
    }
    if (assignment.step.action == HOIST_STEP_RESERVE || must_wait) {
      nominate(assignment, listener);
    } else {
      place(assignment, listener);
    }
  }
}

void Committer::release(const hoist_step& step, Listener& listener) {
  const PodName pod = name_of(cluster(), PodId(step.pod));
  if (step.action == HOIST_STEP_UNRESERVE) {
    record({Change::Action::clear_nomination, pod.id, NodeId(step.node)});
    if (!cluster().pod(pod.id).is_placeholder()) listener.nomination_cleared(pod);
    return;
  }
  unreported_victims_.emplace_back(NodeId(step.node), pod);
  const bool live = view_.environment().options.mode == Mode::live;
  record({live ? Change::Action::terminate : Change::Action::evict, pod.id, NodeId(step.node)});
}

void Committer::place(const Assignment& assignment, Listener& listener) {
  Placement placement = describe(assignment);
  const NodeId node{assignment.step.node};
  if (const Instance* chooser = placement.victims.empty() ? nullptr : chooser_of(*assignment.attempt)) {
    write_log(HOIST_LOG_WARNING, "pod " + placement.pod.text() +
                                     " takes its victims' node without the consent of plugin " + chooser->name() +
                                     ", which a live cluster would ask once they had left");
  }
  record({Change::Action::place, placement.pod.id, node, apply_plugins(view_, *assignment.attempt, node, placement)});
  listener.placed(std::move(placement));
}

void Committer::nominate(const Assignment& assignment, Listener& listener) {
  const PodId pod{assignment.step.pod};
  const NodeId node{assignment.step.node};
  if (cluster().pod(pod).is_placeholder()) {  // only the engine knows of placeholders
    record({Change::Action::nominate, pod, node});
    return;
  }
  Placement nomination = describe(assignment);
  if (!nomination.victims.empty()) {
    // As in kube-scheduler, pods of lower priority lose their nomination to this node, and look for another.
    const std::vector<PodId> others(cluster().nominated_pods(node).begin(), cluster().nominated_pods(node).end());
    for (const PodId other : others) {
      if (cluster().pod(other).abi.priority >= cluster().pod(pod).abi.priority) continue;
      release({HOIST_STEP_UNRESERVE, 0, index(other), index(node)}, listener);
    }
  }
  nomination.is_hold = assignment.step.action == HOIST_STEP_RESERVE;
  record({Change::Action::nominate, pod, node});
  listener.nominated(std::move(nomination));
}

/// A victim is reported with the first assignment on the victim's node, or else with the last assignment.
Placement Committer::describe(const Assignment& assignment) {
  const NodeId node{assignment.step.node};
  Placement placement{name_of(cluster(), PodId(assignment.step.pod)), cluster().name(node)};
  std::erase_if(unreported_victims_, [&](const auto& victim) {
    const bool belongs = victim.first == node || &assignment == &assignments_.back();
    if (belongs) placement.victims.push_back(victim.second);
    return belongs;
  });
  return placement;
}

void Committer::report_other_victims(Listener& listener) {
  for (const auto& [node, victim] : unreported_victims_) listener.evicted(victim);
}

PodId Committer::record(const Change& change) {
  changes_.push_back(change);
  return change.apply_to(view_);
}

}  // namespace hoist::engine
