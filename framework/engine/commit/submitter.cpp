#include "engine/commit/submitter.hpp"

#include <chrono>

namespace hoist::engine {

bool Submitter::submit(const Proposal& proposal) {
  // Reading the clock costs a tenth of a one-step commit, so only a sample of those is timed.
  using Clock = std::chrono::steady_clock;
  const uint64_t one_in = proposal.steps.size() == 1 ? 16 : 1;
  const bool timed = ((stats_.proposals_accepted + stats_.proposals_refused + 1) & (one_in - 1)) == 0;
  const auto start = timed ? Clock::now() : Clock::time_point();

  bool accepted = false;
  try {
    accepted = committer_.commit(proposal, shared_.listener);
  } catch (const PluginFailure&) {
    ++stats_.proposals_refused;
    throw;
  }
  publish_changes();
  ++(accepted ? stats_.proposals_accepted : stats_.proposals_refused);
  if (timed) stats_.commit_seconds += std::chrono::duration<double>((Clock::now() - start) * one_in).count();
  return accepted;
}

void Submitter::clear_nominations(std::span<const PodId> pods) {
  Proposal proposal;
  for (const PodId pod : pods) {
    const NodeId node = committer_.cluster().pod(pod).nominated_node();
    if (node != no_node) proposal.clear_nomination(pod, node);
  }
  if (!proposal.empty()) submit(proposal);
}

void Submitter::put_back(Attempt& attempt, bool report) {
  const model::Cluster& cluster = committer_.cluster();
  if (cluster.pod(attempt.pod).nominated_node() != no_node) {
    attempt.wakes_on |= HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE;
  }
  shared_.backlog.put_back(attempt);
  if (report) shared_.listener.refused(name_of(cluster, attempt.pod));
}

PodId Submitter::create_placeholder(PodId owner, Value body) {
  const PodId placeholder = committer_.create_placeholder(owner, body);
  publish_changes();
  return placeholder;
}

void Submitter::delete_placeholder(PodId placeholder) {
  committer_.delete_placeholder(placeholder);
  publish_changes();
}

void Submitter::publish_changes() {
  for (const Change& change : committer_.changes()) {
    if (change.action == Change::Action::place) shared_.backlog.remove(change.pod, is_main_worker_);
    shared_.backlog.wake_on(change.effect());
    if (shared_.journal != nullptr) shared_.journal->push_back(change);
  }
}

}  // namespace hoist::engine
