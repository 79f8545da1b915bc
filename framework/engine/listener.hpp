#pragma once

#include "engine/outcome.hpp"

namespace hoist::engine {

/// Receives the decisions of a run, in commit order, from one thread at a time. A listener must not call the scheduler.
///
/// Each evicted pod is reported exactly once: among the victims of a placement or a nomination, or through `evicted`.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void placed(Placement&& placement) = 0;
  /// A pending pod was nominated to a node. On a live cluster preemption ends here: the caller deletes the victims, and
  /// the engine tries the pod again when they are gone.
  virtual void nominated(Placement&& /*nomination*/) {}
  virtual void nomination_cleared(const PodName& /*pod*/) {}
  /// A pod was evicted, but not for the sake of any placement or nomination.
  virtual void evicted(const PodName& /*pod*/) {}
  /// An attempt left the pod pending. Scheduler::why_pending gives the message.
  virtual void refused(const PodName& /*pod*/) {}
};

}  // namespace hoist::engine
