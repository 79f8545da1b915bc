#pragma once

#include <optional>
#include <string>

#include "manifest/reader.hpp"
#include "offline/rollout/outcome.hpp"
#include "offline/simulation.hpp"

namespace hoist::offline {

/// What the controllers of one rollout share.
struct RolloutContext {
  Simulation& simulation;
  manifest::Reader& reader;
  /// The input's pods, by namespace and name.
  std::map<std::pair<Value, Value>, PodHandle> pods;
  ExtraRequests extra;
};

/// Plays the controller of one applied workload. A bound pod is ready at once, and a deleted pod is gone at once.
class Controller {
 public:
  /// `number` is the workload's index in the Apply.
  Controller(RolloutContext& context, const manifest::AppliedWorkload& workload, size_t number)
      : context_(context), workload_(workload), number_(number) {}
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  /// Does what the real controller would do next. Returns false if that is nothing.
  bool sync();
  WorkloadOutcome outcome();

 protected:
  struct Member {
    PodHandle pod;
    size_t revision = 0;
  };
  struct Goal {
    int64_t replicas = 0;
    int64_t old_allowed = 0;  ///< the old pods that the strategy spares
    std::string rule;         ///< see WorkloadOutcome::rule
  };

  /// Returns whether any state changed, even if no pod did.
  virtual bool act() = 0;
  virtual std::vector<Member> members() const = 0;
  virtual Goal goal() const = 0;

  const manifest::AppliedWorkload& workload() const { return workload_; }
  const Simulation::Pod& pod_of(Member member) const { return context_.simulation[member.pod]; }
  bool runs(Member member) const { return pod_of(member).runs(); }
  bool is_updated(Member member) const { return member.revision == workload_.update_revision; }

  Member adopt(const manifest::AppliedWorkload::Pod& pod);
  /// These two give nullopt if admission refuses the pod.
  std::optional<Member> create(size_t revision, int64_t ordinal = 0, Value node = {});
  std::optional<Member> add(const manifest::Replica& replica, size_t revision);
  void remove(Member member);

 private:
  RolloutContext& context_;
  const manifest::AppliedWorkload& workload_;
  size_t number_;
  WorkloadOutcome outcome_;
  /// Of the present call of `sync`.
  std::vector<Value> created_;
  std::vector<Value> deleted_;
  std::optional<engine::Unschedulable> refused_;
};

std::unique_ptr<Controller> make_deployment_controller(RolloutContext& context,
                                                       const manifest::AppliedWorkload& workload, size_t number);
std::unique_ptr<Controller> make_stateful_set_controller(RolloutContext& context,
                                                         const manifest::AppliedWorkload& workload, size_t number);
std::unique_ptr<Controller> make_daemon_set_controller(RolloutContext& context,
                                                       const manifest::AppliedWorkload& workload, size_t number);

}  // namespace hoist::offline
