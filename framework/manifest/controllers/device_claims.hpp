#pragma once

#include <unordered_map>

#include "manifest/store/store.hpp"

/// What Kubernetes' resource claim controller does.
namespace hoist::manifest {

/// Makes a ResourceClaim for each of the pod's template entries that lacks one, and returns the pod's body with their
/// names in its status. `owners` names the pod. A pod that `is_new` shares no claim with the pod that it was copied
/// from.
Value add_device_claims(Editor& editor, const Kinds& kinds, Store& store, const PodRecord& pod, Value owners,
                        bool is_new);

/// Takes out of the claims' consumers the pods that a command has evicted or removed.
class ClaimRelease {
 public:
  /// `store` has the pods as they were read or made, and `cluster` as they are now.
  ClaimRelease(Editor& editor, const Store& store, const model::Snapshot& cluster);

  /// The claim's fields. When the last consumer has left, the allocation goes too.
  Value fields_of(const ObjectRecord& claim) const;

 private:
  struct Fate {
    const PodRecord* before = nullptr;
    const model::PodSpec* after = nullptr;
  };

  bool has_left(const ObjectRecord& claim, Value consumer) const;

  Editor& editor_;
  std::unordered_map<uint64_t, Fate> pods_;
};

}  // namespace hoist::manifest
