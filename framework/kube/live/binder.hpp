#pragma once

#include <span>

#include "kube/live/assume_cache.hpp"

namespace hoist::kube {

/// An assumed pod, on its way to being bound.
struct Binding {
  PodReference pod;
  std::string node;
  Annotations annotations;
  std::vector<engine::PreBindAction> pre_bind;
  std::string scheduler;
  int attempts = 1;
  Instant decided = Clock::now();
  Instant enqueued;            ///< when the pod was first seen pending and without scheduling gates
  std::string queue;           ///< empty if no plugin puts pods into queues
  bool node_was_held = false;  ///< the pod's status may have a condition that says so
  /// The binder measures these two.
  Duration pre_bind_time{};
  std::optional<Duration> bind_time;  ///< nullopt if a PreBind action failed
};

/// Carries placements out: first the PreBind actions that plugins attached, then the Binding.
class Binder {
 public:
  /// `failure` is empty if the pod is bound to its node. Otherwise no request that hoist sent can still bind the pod.
  using Done = std::function<void(const Binding& binding, const std::string& failure)>;

  Binder(Client& client, AssumeCache& cache, Done done) : client_(client), cache_(cache), done_(std::move(done)) {}

  void bind(Binding binding);
  /// Counts the bindings with a request queued, in flight or in doubt, but not those that wait for a PreBind field.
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
  /// These four return the cause of a failure, or an empty string.
  Task<std::string> send(const Binding& binding, Patch& patch);
  Task<std::string> await_field(const Binding& binding, const engine::PreBindAction& action, std::span<Patch> patches);
  std::string check(Patch& patch) const;
  Task<std::string> post(const Binding& binding);
  Task<std::optional<std::string>> actual_node(const PodReference& pod);
  bool still_wanted(const Binding& binding) const;
  const Cached* find(const engine::PreBindAction& action) const;
  const model::FieldSet& declared(const engine::PreBindAction& action) const;
  Value fields_of(const engine::PreBindAction& action) const;

  Client& client_;
  AssumeCache& cache_;
  Done done_;
  Resources resources_{client_};
  size_t waiting_ = 0;
  TaskSet tasks_;
};

}  // namespace hoist::kube
