#pragma once

#include <span>

#include "kube/live/permit_gate.hpp"
#include "kube/live/write_queue.hpp"

namespace hoist::kube {

/// An assumed pod, on its way to being bound.
struct Binding {
  PodReference pod;
  std::string node;
  Annotations annotations;
  std::vector<engine::PreBindAction> pre_bind;
  std::string bound_by;  ///< see engine::Placement for these two
  std::string failure;
  std::string scheduler;
  int attempts = 1;
  Instant decided = Clock::now();
  Instant enqueued;            ///< when the pod was first seen pending and without scheduling gates
  std::string queue;           ///< empty if no plugin puts pods into queues
  bool node_was_held = false;  ///< the pod's status may have a condition that says so
  /// The binder sets the rest.
  bool was_nominated = false;  ///< the binding had to wait, so the pod's status may name the node
  Duration pre_bind_time{};
  std::optional<Duration> bind_time;  ///< nullopt if a PreBind action failed
};

/// Carries placements out: Permit, the PreBind actions that plugins attached, and then the Binding.
class Binder {
 public:
  /// `failure` is empty if the pod is bound to its node. Otherwise no request that hoist sent can still bind the pod.
  using Done = std::function<void(const Binding& binding, const std::string& failure)>;

  Binder(Client& client, AssumeCache& cache, const WriteQueue& writes, Done done)
      : client_(client), cache_(cache), writes_(writes), done_(std::move(done)) {}

  void bind(Binding binding);
  /// Counts the bindings with a request queued, in flight or in doubt, but not those that wait for a plugin or a field.
  size_t busy() const { return tasks_.size() - waiting_; }

 private:
  /// An action's patch, which has to stay in force while the binding waits.
  struct Patch {
    const engine::PreBindAction* action;
    bool cached;           ///< its object has been seen in the cache
    uint64_t version = 0;  ///< the object's last resourceVersion that had the patched fields
    size_t settings = 0;   ///< how many patched fields the server accepted and the cache keeps
  };

  Task<> run(Binding binding);
  /// These six return the cause of a failure, or an empty string.
  Task<std::string> prepare(const Binding& binding, PermitGate& gate);
  Task<std::string> send_writes(const Binding& binding, std::vector<Patch>& patches);
  Task<std::string> await_field(const Binding& binding, const engine::PreBindAction& action, std::span<Patch> patches,
                                PermitGate& gate);
  Task<std::string> delegate(const Binding& binding, PermitGate& gate);
  std::string check(Patch& patch) const;
  Task<std::string> post(const Binding& binding);
  Task<std::optional<std::string>> actual_node(const PodReference& pod);
  bool still_wanted(const Binding& binding) const;
  const Cached* find(const engine::PreBindAction& action) const;
  const model::FieldSet& declared(const engine::PreBindAction& action) const;
  Value fields_of(const engine::PreBindAction& action) const;

  Client& client_;
  AssumeCache& cache_;
  const WriteQueue& writes_;
  Done done_;
  ObjectWriter writer_{client_, Lane::binding};
  size_t waiting_ = 0;
  TaskSet tasks_;
};

}  // namespace hoist::kube
