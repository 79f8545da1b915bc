#pragma once

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// One effect of a commit. The committer applies it to its own view, and the other workers repeat it on theirs.
struct Change {
  enum class Action : uint8_t {
    place,
    evict,      ///< the victim is removed at once
    terminate,  ///< the victim starts to terminate, and holds its resources until the API server deletes it
    nominate,
    clear_nomination,
    hold_quota,
    create_placeholder,  ///< with the name and priority of `pod`, and with `body`
    delete_placeholder,
  };

  /// Returns the pod that was changed or created.
  PodId apply_to(View& view) const;
  /// Which unschedulable pods the change could help, as HOIST_ON_ flags.
  uint32_t effect() const;

  Action action = Action::place;
  PodId pod = no_pod;
  NodeId node = no_node;
  /// For `place`: the pod's new body, if Commit plugins annotated it. For `create_placeholder`: the placeholder's body.
  Value body{};
};

}  // namespace hoist::engine
