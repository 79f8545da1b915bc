#pragma once

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// One effect of a commit. Other workers repeat it on their own views.
struct Change {
  enum class Kind : uint8_t {
    place,
    evict,      ///< the victim is gone
    terminate,  ///< the victim starts to go, and keeps its room until it has
    nominate,
    clear_nomination,
    add_placeholder,  ///< like `pod`, with `annotated_body`
    drop_placeholder,
  };

  void apply_to(View& view) const;
  /// What add_placeholder adds.
  model::PodSpec placeholder(const model::Cluster& cluster) const;
  /// As HOIST_ON_ flags.
  uint32_t effect() const {
    if (kind == Kind::nominate || kind >= Kind::add_placeholder) return 0;
    return kind == Kind::place ? HOIST_ON_POD_ADDED : HOIST_ON_POD_REMOVED;
  }

  Kind kind = Kind::place;
  PodId pod = no_pod;
  NodeId node = no_node;
  Value annotated_body{};  ///< of a placed pod, if Commit plugins changed it
};

}  // namespace hoist::engine
