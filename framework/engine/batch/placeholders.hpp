#pragma once

#include <span>
#include <vector>

#include "engine/commit/submitter.hpp"

namespace hoist::engine {

/// Keeps the placeholders of one batch in step with the batch's terms.
///
/// A placeholder stands for a member that does not exist yet, such as an executor that a Spark driver will create. It
/// is a pod that only the engine knows of. It is nominated to a node and never placed, so other pods leave the node's
/// resources to the member.
class Placeholders {
 public:
  Placeholders(View& view, Submitter& submitter, Batch& batch) : view_(view), submitter_(submitter), batch_(batch) {}

  /// Creates the placeholders of `terms` that the batch lacks, and finds those that it has beyond them. New
  /// placeholders take their metadata and priority from the pod `first`.
  void reconcile(const hoist_batch_terms& terms, PodId first);
  std::span<const PodId> wanted() const { return wanted_; }
  /// The placeholders whose members have arrived. The members take over their nodes.
  std::span<const PodId> surplus() const { return surplus_; }

  void delete_unnominated();

 private:
  Value body_of(Value fields, PodId first) const;

  View& view_;
  Submitter& submitter_;
  Batch& batch_;
  std::vector<PodId> wanted_;
  std::vector<PodId> surplus_;
};

}  // namespace hoist::engine
