#pragma once

#include <span>
#include <vector>

#include "engine/commit/committer.hpp"
#include "engine/queue/backlog.hpp"

namespace hoist::engine {

/// What all workers share. A worker uses it only during its turn as the committer.
struct SharedState {
  Backlog& backlog;
  Listener& listener;
  /// Every committed change, for the other workers to repeat. Null if there is only one worker.
  std::vector<Change>* journal = nullptr;
};

/// The one way in which a scheduling cycle acts on its decisions, for a single pod and for a batch alike.
///
/// A cycle reads the cluster through its view, and takes pods from the backlog. Each pod that it takes must then either
/// be placed by `submit`, or be returned by `put_back`. The submitter keeps the backlog, the other workers and the
/// listener in step with every change, so a cycle never deals with them.
class Submitter {
 public:
  /// `stats` receives the counts of proposals.
  Submitter(Committer& committer, const SharedState& shared, Stats& stats, bool is_main_worker)
      : committer_(committer), shared_(shared), stats_(stats), is_main_worker_(is_main_worker) {}

  /// Commits the proposal, or returns false and leaves the cause in `refusal`. Throws PluginFailure.
  bool submit(const Proposal& proposal);
  const Refusal& refusal() const { return committer_.refusal(); }
  /// Submits one proposal that clears the nominations of these pods, if they have any.
  void clear_nominations(std::span<const PodId> pods);

  /// The attempt's pod stays pending, and sleeps until a change in `attempt.wakes_on`. With `report`, the listener is
  /// told of the failed attempt.
  void put_back(Attempt& attempt, bool report = true);

  /// The pod is in the backlog: no proposal has placed it.
  bool is_pending(PodId pod) const { return shared_.backlog.has(pod); }
  /// The pod was taken from the backlog, and has been neither placed nor put back.
  bool is_taken(PodId pod) const { return shared_.backlog.is_taken(pod); }
  /// Takes a further pod of a batch from the backlog. Returns false if the pod was asleep.
  bool take(PodId pod) { return shared_.backlog.take_out(pod, is_main_worker_); }
  Batches& batches() const { return shared_.backlog.batches(); }

  /// See Committer.
  PodId create_placeholder(PodId owner, Value body);
  void delete_placeholder(PodId placeholder);

 private:
  void publish_changes();

  Committer& committer_;
  const SharedState& shared_;
  Stats& stats_;
  bool is_main_worker_;
};

}  // namespace hoist::engine
