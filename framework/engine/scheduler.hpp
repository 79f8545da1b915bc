#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/carryover.hpp"
#include "engine/listener.hpp"
#include "engine/live.hpp"
#include "engine/options.hpp"
#include "engine/outcome.hpp"
#include "loader/profile.hpp"
#include "model/field_set.hpp"
#include "model/snapshot.hpp"

namespace hoist {
class NodeSet;
}
namespace hoist::model {
class Cluster;
}

namespace hoist::engine {

/// The engine's front. The caller reports the cluster's objects, and calls `step` or `run` to place the pending pods.
/// All calls must come from one thread.
class Scheduler {
 public:
  /// Creates the plugins. Throws InputError if one rejects its arguments. `pool` must outlive the scheduler.
  Scheduler(model::ValuePool& pool, std::span<const loader::Profile> profiles, Options options);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// The fields and kinds that the plugins read. The specs given to the scheduler must hold at least these fields.
  const model::Interest& interest() const;
  /// What each plugin reads, by the plugin's name.
  std::vector<std::pair<std::string, const model::Interest*>> interests() const;

  /// Adds every object, node and pod. In an empty scheduler, each pod's id is its index in `snapshot.pods`.
  void load(const model::Snapshot& snapshot);
  /// Says that later changes are news, and no longer the cluster as it was found: see hoist_services.replaying. `load`
  /// and the first attempt imply it.
  void finish_replay();
  /// These two add or replace, and throw InputError if a plugin cannot read the node or the object.
  void set_node(const model::NodeSpec& node);
  void set_object(const model::ObjectSpec& object);
  /// The node's pods stay known, but no plugin counts them until a node of that name is added again.
  void remove_node(Value name);
  void remove_object(const model::ObjectSpec& object);
  PodId add_pod(const model::PodSpec& pod);
  /// With a null `node`, this also undoes a placement.
  void update_pod(PodId id, const model::PodSpec& pod);
  void remove_pod(PodId id);

  /// Moves the clock on, and runs the timers that are due and the callbacks that plugins have asked for.
  void advance_to(Time now);
  /// When a timer or a backoff next ends, or model::never.
  Time next_deadline() const;
  /// The pending pod is not tried before `when`, whatever changes. A pod of a batch is still tried with its batch.
  void back_off(PodId pod, Time when);
  /// Tries an unschedulable pod again, although the cluster has not changed in a way that could help the pod.
  void wake(PodId pod);
  /// Does so for every unschedulable pod.
  void sweep();

  /// Makes one attempt. Returns false if no pod is ready, because every pending pod waits for a change to the cluster.
  bool step(Listener& listener);
  /// As `step`, for Mode::live. Returns nullopt if none of the pods that `pick` allows is ready.
  std::optional<StepDetails> step(Listener& listener, Pick pick);
  /// Makes attempts, with all workers, until no pod is ready.
  void run(Listener& listener);

  /// The pods that this scheduler has yet to place, in order of arrival.
  std::vector<PodId> pending() const;
  /// Why a pod's last attempt failed, in terms of the cluster as it is now.
  Unschedulable why_pending(PodId pod);
  /// Runs the plugins for a pending pod, and commits nothing. A member of a gang is explained with its gang.
  Explanation explain(PodId pod);

  PodName name(PodId pod) const;
  Value name(NodeId node) const;
  const model::Cluster& cluster() const;
  /// The cluster as it is now, placements and nominations included: enough to load another scheduler.
  model::Snapshot snapshot() const;
  /// What a scheduler that replaces this one needs beside the cluster's objects.
  Carryover carryover();
  /// Call this once all pods have been added.
  void restore(const Carryover& carryover);
  /// Each resource that some node has.
  std::vector<ResourceUse> resource_use() const;
  std::vector<Measure> measures();
  /// The Measure::name that a pod counts toward, such as its queue. Empty if none.
  std::string account(PodId pod);
  /// The name of the job, such as a gang, that a plugin says the pod is a member of. Null if there is none.
  Value job_name(PodId pod);
  /// The nodes that each pod could use if no other pod were in the way: those that pass the Filters which depend on the
  /// node alone. Appends the distinct answers to `sets`, and returns the index of each pod's answer.
  std::vector<uint32_t> open_nodes(std::span<const PodId> pods, std::vector<NodeSet>& sets);
  Stats stats() const;

  /// The rest is for Mode::live. `lead` says that this replica has begun to schedule.
  void lead();
  /// What plugins have asked to write since the last call.
  Outbox take_outbox();
  /// For a pod that has been placed and is not bound yet: the plugins' answers other than "allow". With `only`, no
  /// other plugin is asked.
  std::vector<PermitAnswer> ask_permits(PodId pod, BindingStage stage, std::string_view only = {});
  /// Runs PostBind for such a pod, or Unreserve if there is a `failure`.
  void finish_binding(PodId pod, std::string_view failure);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::engine
