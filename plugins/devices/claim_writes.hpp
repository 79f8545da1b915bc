#pragma once

#include <hoist/writes.hpp>

#include "matcher.hpp"

namespace hoist::devices {

/// What a live cluster is told of allocations. No write needs a resourceVersion: the API server refuses to change an
/// allocation, and to clear one that still has a consumer.
class ClaimWrites {
 public:
  ClaimWrites(Cluster cluster, const Claims& claims, const Matcher& matcher)
      : cluster_(cluster), writes_(cluster), claims_(claims), matcher_(matcher) {}

  /// Has the finalizer, the allocation and the pod's reservation written before the binding.
  void reserve(PodState pod, const Needs& needs, std::span<const Choice> choices, NodeId node, Binding binding) const;
  /// Takes the pod out of the claim's consumers.
  void unreserve(PodState pod, const Claim& claim) const;
  /// Also clears the allocation and the finalizer, unless the claim has another consumer.
  void deallocate(PodState pod, const Claim& claim) const;
  /// For a claim that was made for the pod's extended resources.
  void discard(PodState pod, const Claim& claim) const;

 private:
  void clear_vacated(std::span<const Choice> choices, Binding binding) const;
  void create_extended(PodState pod, const Needs& needs, const Claim& claim, NodeId node, Binding binding) const;

  Cluster cluster_;
  Writes writes_;
  const Claims& claims_;
  const Matcher& matcher_;
};

}  // namespace hoist::devices
