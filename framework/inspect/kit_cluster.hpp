#pragma once

#include <map>
#include <optional>

#include "engine/scheduler.hpp"

namespace hoist::inspect {

/// The cluster behind the SDK's test kit: the engine as `serve` runs it, and in place of the API server a stand-in that
/// accepts every write, and whose victims leave at once. Pods go by "namespace/name".
class KitCluster : private engine::Listener {
 public:
  /// What has become of a pod.
  struct Fate {
    std::string node;
    std::string message;  ///< why the pod is pending, or why its binding waits
    std::string nominated;
    bool bound = false;
    std::vector<std::pair<std::string, std::string>> annotations;
    std::vector<std::string> victims;
  };

  /// `pool` must outlive the cluster. Throws InputError.
  KitCluster(model::ValuePool& pool, std::span<const loader::Profile> profiles, engine::Options options);

  engine::Scheduler& scheduler() { return scheduler_; }
  /// Adds or replaces an object, as the kit writes it: with `requests` or `allocatable`. Returns a pod's id.
  PodId add(Value object);
  /// Returns false if there is no such node or pod. A node takes its pods with it.
  bool remove(Value object);
  void advance_to(Time now);
  /// The next binding is refused with this cause.
  void fail_next_binding(std::string cause) { next_failure_ = std::move(cause); }

  /// Schedules and binds until nothing more happens.
  void settle();
  std::optional<Fate> fate(const std::string& pod);
  /// All that plugins have written so far, before bindings or otherwise.
  const engine::Outbox& writes() const { return writes_; }

 private:
  struct Pod {
    PodId id = no_pod;
    model::PodSpec spec;  ///< as it was added
    Fate fate{};
    std::optional<engine::Placement> binding{};
    engine::BindingStage stage{};
    std::optional<Time> waiting_since{};
  };

  void placed(engine::Placement&& placement) override;
  void nominated(engine::Placement&& nomination) override;
  void evicted(const engine::PodName& victim) override { leaving_.push_back(victim.text()); }

  void remove_pod(const std::string& name);
  /// Returns true if the binding has ended.
  bool advance_binding(Pod& pod);
  void end_binding(Pod& pod, const std::string& failure);
  void collect_writes();

  model::ValuePool& pool_;
  engine::Scheduler scheduler_;
  Value scheduler_name_;
  std::map<std::string, Pod> pods_;
  std::vector<std::string> leaving_;
  engine::Outbox writes_;
  std::string next_failure_;
  Time now_ = 0;
};

}  // namespace hoist::inspect
