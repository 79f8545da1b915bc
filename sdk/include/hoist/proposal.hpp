#pragma once

#include <hoist/abi/commit.h>

#include <hoist/binding.hpp>
#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <optional>
#include <string>
#include <vector>

namespace hoist {

/// The changes that a PostFilter plugin asks for. They are applied all or nothing: see abi/post_filter.h.
struct Proposal {
  void place(PodId pod, NodeId node) { add(HOIST_STEP_PLACE, 0, pod, node); }
  /// Nominates a pending pod to the node.
  void reserve(PodId pod, NodeId node) { add(HOIST_STEP_RESERVE, 0, pod, node); }
  /// `evict` evicts a running pod, and `unreserve` clears a nomination. With the flag HOIST_RELEASE_UNCONDITIONAL,
  /// either happens even if the rest of the proposal is refused.
  void evict(PodId pod, NodeId node, uint32_t flags = 0) { add(HOIST_STEP_EVICT, flags, pod, node); }
  void unreserve(PodId pod, NodeId node, uint32_t flags = 0) { add(HOIST_STEP_UNRESERVE, flags, pod, node); }
  /// Has a pending pod hold quota: see hoist_events.quota_hold.
  void hold_quota(PodId pod) { add(HOIST_STEP_HOLD_QUOTA, 0, pod, no_node); }

  std::vector<hoist_step> steps;
  /// The host is writing the pod's message. If there are no steps, say why in `note`.
  bool wants_note = false;
  std::string note;
  /// See hoist_post_filter_result.awaits_room.
  bool awaits_room = false;
  /// No later plugin is to be asked, even if there are no steps.
  bool is_final = false;

 private:
  void add(uint32_t action, uint32_t flags, PodId pod, NodeId node) {
    steps.push_back({action, flags, index(pod), index(node)});
  }
};

/// The step that a Commit plugin is asked to accept.
struct Destination {
  NodeId node;
  bool reserves;  ///< the pod would only be nominated to the node, and not bound
};

/// A Commit plugin's answer: the reason to refuse the step, or nothing to accept it.
using Veto = std::optional<std::string>;

}  // namespace hoist
