#pragma once

#include "tree.hpp"

namespace hoist::headroom {

/// A ResourceClaim. A pod may name one that does not exist yet.
struct DeviceClaim {
  Value requests;
  uint64_t version = 0;
  bool is_counted = false;  ///< a pod with the claim has counted toward some quota
};

struct Shape {
  /// The part of `requests` that is for one claim. A quota counts it once, however many pods share the claim.
  struct Claim {
    DeviceClaim* source;
    Amounts amounts;
  };

  Pod fields;
  Identity identity;
  Amounts requests;
  Total request_sum = 0;  ///< the sum of `requests` over all resources
  bool never_finishes = false;
  bool is_daemon = false;
  bool goes_first = false;  ///< before all pods of the tree

  Assignment assignment{};
  uint64_t tree_version = 0;  ///< of the tree that `assignment` points into

  std::vector<Claim> claims{};
  bool may_need_devices = false;
  uint64_t devices_version = 0;  ///< see DeviceCounts
};

}  // namespace hoist::headroom
