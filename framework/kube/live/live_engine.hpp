#pragma once

#include <set>
#include <unordered_map>

#include "engine/scheduler.hpp"
#include "kube/live/cluster_cache.hpp"
#include "kube/live/configuration.hpp"

namespace hoist::kube {

/// A scheduler with a value pool of its own. Neither frees the values and shapes of pods that are gone, so the whole
/// engine is replaced now and then, as it is for a reload.
class LiveEngine {
 public:
  /// Starts empty. Throws InputError if a plugin rejects its arguments.
  explicit LiveEngine(Configuration configuration);

  /// Adds or replaces an object. If a plugin rejects the object, that is logged.
  void put(const model::Kind& kind, const std::string& key, const Spec& spec);
  void remove(const model::Kind& kind, const std::string& key, const Spec& spec);

  /// `key` is namespace/name. Returns no_pod if there is no such pod.
  PodId pod(const std::string& key) const;
  /// The objects that a plugin rejects at present, each as "Kind key".
  const std::set<std::string>& rejected() const { return rejected_; }
  bool rejects(const model::Kind& kind, const std::string& key) const {
    return !rejected_.empty() && rejected_.contains(kind.name + " " + key);
  }
  /// The pod is pending and not terminating, and one of the profiles answers to its schedulerName.
  bool has_to_place(const model::PodSpec& pod) const;

  engine::Scheduler& scheduler() { return scheduler_; }
  const Configuration& configuration() const { return configuration_; }
  const std::shared_ptr<model::ValuePool>& pool() const { return pool_; }

 private:
  bool declared(const model::Kind& kind) const { return scheduler_.interest().objects.contains(kind); }

  Configuration configuration_;
  std::shared_ptr<model::ValuePool> pool_ = std::make_shared<model::ValuePool>();
  engine::Scheduler scheduler_;
  std::unordered_map<std::string, PodId> pods_;
  std::set<std::string> rejected_;
};

}  // namespace hoist::kube
