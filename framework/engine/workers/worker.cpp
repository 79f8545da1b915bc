#include "engine/workers/worker.hpp"

#include <chrono>
#include <utility>

#include "engine/batch/batch_cycle.hpp"

namespace hoist::engine {

Worker::Worker(Environment& environment, std::span<const loader::Profile> profiles, bool is_main)
    : is_main_(is_main),
      view_(environment, is_main),
      profiles_(view_, profiles),
      runner_(view_, profiles_),
      cycle_(runner_),
      committer_(runner_),
      memberships_(view_, profiles_),
      plan_(runner_) {}

void Worker::propose(PodId pod) {
  ++stats_.attempts;
  batch_ = memberships_.of(pod);
  attempt_.pod = pod;
  if (!batch_) cycle_.propose(pod, attempt_, proposal_);
}

void Worker::conclude(const Ledger& ledger, uint32_t missed) {
  constexpr int most_proposals = 4;
  const PodId pod = attempt_.pod;
  if (!ledger.backlog.has(pod)) return;  // another pod's proposal placed it
  if (batch_) {
    // Another pod's turn may have served the whole batch meanwhile.
    if (ledger.backlog.is_taken(pod)) BatchCycle(*this, ledger, pod, *batch_).run();
    return;
  }
  // Nobody else can commit now, so a second attempt cannot be overtaken, and a conflict never leaves a pod pending.
  bool overtaken = missed != 0;
  if (proposal_.steps.empty() && (missed & attempt_.wakes_on) != 0) {
    overtaken = false;
    propose(pod);
  }
  // Victims or room to hold were chosen for a state that is gone, and may no longer be needed.
  if (overtaken && (proposal_.has(HOIST_STEP_EVICT) || proposal_.has(HOIST_STEP_RESERVE))) {
    overtaken = false;
    propose(pod);
  }
  for (int proposals = 1; !proposal_.steps.empty() && !commit(ledger); ++proposals) {
    if (attempt_.failed) break;
    if (proposals == most_proposals) {
      proposal_.clear();
      attempt_.decision = HOIST_HOLD;
      attempt_.reason = "each of its proposals was refused at commit: " + committer_.refusal();
      attempt_.wakes_on = Attempt::any_change;
    } else if (std::exchange(overtaken, false)) {
      propose(pod);
    } else {
      cycle_.propose_again(attempt_, proposal_);
    }
  }
  if (ledger.backlog.has(pod)) leave_pending(ledger);
}

bool Worker::commit(const Ledger& ledger) {
  // Reading the clock costs a tenth of a commit, so time only a sample.
  constexpr uint64_t one_in = 16;
  using Clock = std::chrono::steady_clock;
  const bool timed = (stats_.proposals_accepted + stats_.proposals_refused) % one_in == one_in - 1;
  const auto start = timed ? Clock::now() : Clock::time_point();
  bool accepted = false;
  try {
    accepted = committer_.commit(proposal_, ledger.listener);
  } catch (const PluginFailure& failure) {
    fail(attempt_, proposal_, failure);
  }
  publish(ledger);
  ++(accepted ? stats_.proposals_accepted : stats_.proposals_refused);
  if (timed) stats_.commit_seconds += one_in * std::chrono::duration<double>(Clock::now() - start).count();
  return accepted;
}

bool Worker::submit(const Proposal& proposal, const Ledger& ledger) {
  const auto start = std::chrono::steady_clock::now();
  const bool accepted = committer_.commit(proposal, ledger.listener);
  publish(ledger);
  ++(accepted ? stats_.proposals_accepted : stats_.proposals_refused);
  stats_.commit_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return accepted;
}

void Worker::publish(const Ledger& ledger) {
  for (const Change& change : committer_.changes()) {
    if (change.kind == Change::Kind::place) ledger.backlog.remove(change.pod, is_main_);
    ledger.backlog.note(change.effect());
    if (ledger.journal != nullptr) ledger.journal->push_back(change);
  }
  ledger.backlog.take_wake_requests(view_);
}

void Worker::leave_pending(const Ledger& ledger) {
  const PodId pod = attempt_.pod;
  if (const NodeId reserved = view_.cluster().pod(pod).nominated_node(); reserved != no_node) {
    attempt_.wakes_on |= HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE;
    if (proposal_.steps.empty()) {  // no plugin renewed it
      proposal_.add(HOIST_STEP_UNRESERVE, pod, reserved);
      commit(ledger);
    }
  }
  ledger.backlog.take_wake_requests(view_);
  ledger.backlog.put_back(attempt_);
  ledger.listener.refused(name_of(view_.cluster(), pod));
}

}  // namespace hoist::engine
