#pragma once

#include "kube/live/assume_cache.hpp"

namespace hoist::kube {

/// Holds one placed pod for as long as plugins say that it must wait, and shows that in the pod's status.
class PermitGate {
 public:
  struct Outcome {
    std::string failure;       ///< empty if the pod may go on
    bool handed_back = false;  ///< see HOIST_PERMIT_HAND_BACK
  };

  /// `waiting` counts the pods that are held. `wanted` says whether the binding is still of use.
  PermitGate(Client& client, AssumeCache& cache, PodReference pod, std::string node, size_t& waiting,
             std::function<bool()> wanted)
      : client_(client),
        cache_(cache),
        pod_(std::move(pod)),
        node_(std::move(node)),
        waiting_(waiting),
        wanted_(std::move(wanted)) {}

  /// With `only`, no other plugin is asked.
  Task<Outcome> pass(engine::BindingStage stage, std::string only = {});
  /// Writes the node to status.nominatedNodeName, so that autoscalers and a later leader know where the pod is going.
  /// A `reason` goes into the PodScheduled condition. Does nothing if the status has been told the same before.
  Task<> show(std::string reason = {});
  bool has_shown() const { return shown_.has_value(); }

 private:
  Client& client_;
  AssumeCache& cache_;
  PodReference pod_;
  std::string node_;
  size_t& waiting_;
  std::function<bool()> wanted_;
  std::optional<std::string> shown_;
};

}  // namespace hoist::kube
