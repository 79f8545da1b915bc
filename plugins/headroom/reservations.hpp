#pragma once

#include <hoist/hold_policy.hpp>
#include <hoist/owners.hpp>
#include <hoist/plugin.hpp>

namespace hoist::headroom {

/// Applies the SDK's HoldPolicy to single pods and to gangs, with the profile's cap and patience.
class Reservations {
 public:
  static constexpr auto description = "Holds nodes for a large pod or a gang, so that small pods cannot starve it.";

  struct Needs {
    Value requests;
    bool never_finishes;
    bool is_daemon;
  };

  explicit Reservations(Setup& setup)
      : time_passes_(setup.cluster().time_passes()),
        policy_(setup.cluster(),
                setup.argument("maxNodesPercentage", "The share of nodes that may be held; 10 by default.")
                    .integer(HoldPolicy::default_nodes_percentage, 1, 100),
                second * setup.argument("patienceSeconds", "How long to hold nodes that no pod leaves; 600 by default.")
                             .integer(HoldPolicy::default_patience_seconds, 1, 1'000'000)) {
    setup.declare_pod_fields({"requests", owner_kinds_path});
  }

  static Needs compile(Pod pod) { return {pod["requests"], never_finishes(pod), is_daemon(pod)}; }
  Skip skips(const Needs& /*needs*/) const { return skip_if(!time_passes_, Skip::events | Skip::post_filter); }

  void on_pod(const PodEvent& event, const Needs& needs) {
    policy_.on_pod(event, needs.never_finishes, needs.is_daemon);
  }
  void on_reservation(const PodEvent& event, const Needs& /*needs*/) { policy_.on_reservation(event); }
  void on_node(NodeId /*node*/, Value /*fields*/) { policy_.on_node(); }

  void post_filter(PodState pod, const Needs& needs, Trial trial, Proposal& proposal) {
    policy_.hold_pod(pod, needs.requests, trial, proposal);
  }
  void hold_batch(PodState pod, const Needs& /*needs*/, Planner planner, Trial trial, Proposal& proposal) {
    policy_.hold_batch(pod, planner, trial, proposal);
  }

  void export_memory(MemoryWriter memory) const { policy_.export_memory(memory); }
  void import_memory(PodState pod, const Needs& /*needs*/, const MemoryNote& note) { policy_.import_memory(pod, note); }

 private:
  bool time_passes_;
  HoldPolicy policy_;
};

}  // namespace hoist::headroom
