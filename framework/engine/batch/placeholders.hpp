#pragma once

#include <span>
#include <vector>

#include "engine/commit/change.hpp"
#include "engine/queue/batches.hpp"

namespace hoist::engine {

/// Makes and drops the placeholders of one batch, as changes that the other workers repeat.
class Placeholders {
 public:
  /// `journal` is null if there are no other workers.
  Placeholders(View& view, Batch& batch, std::vector<Change>* journal)
      : view_(view), batch_(batch), journal_(journal) {}

  /// Makes those of `wanted` that the batch lacks, after the pattern of `first`, and finds those that it has too many.
  void reconcile(std::span<const hoist_placeholders> wanted, PodId first);
  std::span<const PodId> wanted() const { return wanted_; }
  std::span<const PodId> surplus() const { return surplus_; }

  /// Drops those that hold no room.
  void drop_idle();

 private:
  Value body_of(Value fields, PodId first) const;
  void record(const Change& change);

  View& view_;
  Batch& batch_;
  std::vector<Change>* journal_;
  std::vector<PodId> wanted_;
  std::vector<PodId> surplus_;
};

}  // namespace hoist::engine
