#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/runtime/profiles.hpp"

namespace hoist::engine {

/// A plugin that has a part in an attempt, with the pod's shape for it.
struct Participant {
  bool at(uint32_t point) const { return (points & point) != 0; }

  Instance* instance = nullptr;
  Shape* shape = nullptr;
  int32_t weight = 1;
  uint32_t points = 0;  ///< as EnabledPlugin::points, less what it skips, and with HOIST_SKIP_IDLE
};

/// What PreFilter settled for one pod. It holds no counts, so it stays true through any trial.
struct Attempt {
  static constexpr uint32_t any_change =
      HOIST_ON_NODE_CHANGE | HOIST_ON_POD_ADDED | HOIST_ON_POD_REMOVED | HOIST_ON_OBJECT_CHANGE;

  bool reaches_nodes() const {
    return !failed && (decision == HOIST_GO_ON || decision == HOIST_REFUSE_UNLESS_EVICTING);
  }
  bool allows(NodeId node) const { return narrowed_by.empty() || allowed.contains(node); }

  PodId pod = no_pod;
  const Profile* profile = nullptr;
  std::vector<Participant> participants;

  std::vector<const Instance*> narrowed_by;
  NodeSet allowed;  ///< if it was narrowed

  uint32_t decision = HOIST_GO_ON;
  bool failed = false;  ///< a plugin did, and `reason` says how
  const Instance* refused_by = nullptr;
  std::string reason;
  /// The HOIST_ON_ changes that could help, should the pod stay pending.
  uint32_t wakes_on = 0;
  Rejection rejection = Rejection::none;  ///< only the processor sets it, in attempts of its own
};

}  // namespace hoist::engine
