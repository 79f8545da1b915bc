#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/listener.hpp"
#include "engine/options.hpp"
#include "engine/outcome.hpp"
#include "loader/profile.hpp"
#include "model/field_set.hpp"
#include "model/snapshot.hpp"

namespace hoist::model {
class Cluster;
}

namespace hoist::engine {

/// The engine's front: tell it about the cluster, and have it place what is pending. For one thread.
class Scheduler {
 public:
  /// Creates the plugins. Throws InputError if one rejects its arguments. `pool` must outlive the scheduler.
  Scheduler(model::ValuePool& pool, std::span<const loader::Profile> profiles, Options options);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// What the plugins read. Specs must hold at least this.
  const model::Interest& interest() const;

  /// Adds all of it. Pods get their ids in the order of `snapshot.pods`, from 0 if they are the first.
  void load(const model::Snapshot& snapshot);
  /// These add or replace, and throw InputError if a plugin cannot make sense of the node or object.
  void set_node(const model::NodeSpec& node);
  void set_object(const model::ObjectSpec& object);
  /// The node's pods count nowhere until it returns.
  void remove_node(Value name);
  void remove_object(const model::ObjectSpec& object);
  PodId add_pod(const model::PodSpec& pod);
  /// With a null `node`, this also undoes a placement.
  void update_pod(PodId id, const model::PodSpec& pod);
  void remove_pod(PodId id);

  /// Moves the clock on, and runs the timers that are due.
  void advance_to(Time now);
  /// When a timer or a backoff next ends, or model::never.
  Time next_deadline() const;
  /// Keeps a pending pod from being tried before `when`, whatever changes, unless its batch is tried.
  void back_off(PodId pod, Time when);
  /// Has a refused pod tried again, though nothing changed that could help it.
  void wake(PodId pod);

  /// Makes one attempt. False if no request is ready: all wait for a change that could help them.
  bool step(Listener& listener);
  /// Makes attempts, with all workers, until no request is ready.
  void run(Listener& listener);

  /// The pods that this scheduler has yet to place, in order of arrival.
  std::vector<PodId> pending() const;
  /// Why a pod's last attempt failed, in terms of the cluster as it is now.
  Unschedulable why_pending(PodId pod);
  /// Judges a pending pod, and changes nothing.
  Explanation explain(PodId pod);

  PodName name(PodId pod) const;
  Value name(NodeId node) const;
  const model::Cluster& cluster() const;
  /// The cluster as it is now, placements and reservations included: enough to load another scheduler.
  model::Snapshot snapshot() const;
  /// Each resource that some node has.
  std::vector<ResourceUse> resource_use() const;
  std::vector<Measure> measures();
  /// The Measure::name that a pod counts toward, such as its queue. Empty if none.
  std::string account(PodId pod);
  Stats stats() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::engine
