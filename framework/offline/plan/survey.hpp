#pragma once

#include <hoist/nodes.hpp>
#include <memory>
#include <unordered_map>

#include "offline/plan/plan.hpp"

namespace hoist::offline::planning {

/// By resource, in the order of Survey::resources.
using Amounts = std::vector<double>;

inline constexpr uint32_t none = UINT32_MAX;

/// A scheduler with the user's profiles that has loaded `cluster`.
std::unique_ptr<engine::Scheduler> load(const Context& context, const model::Snapshot& cluster, bool may_evict = false);

/// How many pods with these requests fit in `room`.
double slots(const Amounts& room, const Amounts& requests);

/// What a search needs to know of the input's pods and nodes. Both are numbered as in the input.
class Survey {
 public:
  struct Pod {
    uint32_t node = none;
    const Amounts* requests = nullptr;
    uint32_t open = 0;           ///< in `open_sets`: the nodes that the pod could use if they were empty
    uint32_t gang = none;        ///< in `gangs`
    bool is_work = false;        ///< it would move if its node went, so it is neither the node's own nor terminating
    std::string why_it_stays{};  ///< see why_pods_stay
    double turn = 0;             ///< from 0 to 1: about when a scheduler would try the pod, if all pods were pending
  };

  /// `nodes` are those of the input, and then any others. This also cuts the input's pods down to the fields that
  /// `schedule` and `drain` would read, so that trials see what those commands would.
  Survey(const Context& context, manifest::Input& input, std::span<const model::NodeSpec> nodes);

  /// `amounts` is a pod's "requests" or a node's "allocatable". Only `resources` count.
  const Amounts& amounts_of(Value amounts);
  /// `none` if the input has no such pod.
  uint32_t find(const engine::PodName& pod) const;
  /// The pod's largest share of an average node.
  double size(uint32_t pod) const;

  std::vector<Value> resources;
  std::vector<Pod> pods;
  std::vector<NodeSet> open_sets;
  std::vector<std::vector<uint32_t>> gangs;    ///< the members, running or pending
  std::vector<std::vector<uint32_t>> pods_on;  ///< by node of the input
  model::FieldSet pod_fields;                  ///< what is left of each pod

 private:
  void find_gangs(engine::Scheduler& scheduler, const manifest::Input& input);

  std::unordered_map<Value, Amounts> amounts_;
  std::unordered_map<uint64_t, uint32_t> by_name_;
  Amounts average_node_;
};

}  // namespace hoist::offline::planning
