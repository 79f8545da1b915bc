#pragma once

#include "engine/outcome.hpp"

namespace hoist::engine {

/// Hears what a run decides, in commit order, from one thread at a time. It must not change the scheduler.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void placed(Placement&& placement) = 0;
  /// Room is now held for a pod. Live, preemption ends here: the caller removes the victims, and the pod then wakes.
  virtual void reserved(Placement&& /*reservation*/) {}
  /// A victim that goes with no placement or reservation: an unconditional release.
  virtual void evicted(const PodName& /*pod*/) {}
  virtual void unreserved(const PodName& /*pod*/) {}
  /// An attempt ended without a placement. Scheduler::why_pending has the message.
  virtual void refused(const PodName& /*pod*/) {}
};

}  // namespace hoist::engine
