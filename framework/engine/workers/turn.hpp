#pragma once

#include "engine/commit/submitter.hpp"

namespace hoist::engine {

/// A worker's right to use the backlog and to commit. Only one worker has the turn at a time.
///
/// A worker has the turn when its cycle starts. It gives the turn up while it filters and scores, which is most of the
/// work, and gets it back to commit. A worker that runs alone keeps the turn throughout.
class Turn {
 public:
  explicit Turn(const SharedState& shared) : shared_(shared) {}
  virtual ~Turn() = default;

  const SharedState& shared() const { return shared_; }

  /// Takes the next pod from the backlog. Returns no_pod if none is ready.
  virtual PodId next_pod() { return shared_.backlog.take(); }
  virtual void give_up() {}
  /// Waits for the turn, and brings the worker's view up to date. Returns what other workers committed meanwhile, as
  /// HOIST_ON_ flags. Returns 0 at once if the worker has the turn already.
  virtual uint32_t regain() { return 0; }
  /// As `regain`, but first waits for the cycles of all pods that left the backlog before this worker's pod.
  ///
  /// A worker must not overtake another to evict pods or to start a gang. The other worker's pod may have the higher
  /// priority, and would then evict what has just been placed, whose own victims would have gone for nothing.
  virtual uint32_t regain_in_order() { return 0; }

 private:
  SharedState shared_;
};

}  // namespace hoist::engine
