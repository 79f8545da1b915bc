#pragma once

#include <set>
#include <unordered_map>

#include "engine/scheduler.hpp"
#include "kube/live/cluster_cache.hpp"
#include "kube/live/configuration.hpp"

namespace hoist::kube {

/// An engine with a pool of its own. Neither ever frees what pods have brought, so a new generation replaces the old
/// now and then, just as it does for a reload.
class Generation {
 public:
  /// Starts empty. Throws InputError if a plugin rejects its arguments.
  explicit Generation(Configuration configuration);

  /// Adds or replaces. A plugin's objection is logged.
  void put(const model::Kind& kind, const std::string& key, const Spec& spec);
  void remove(const model::Kind& kind, const std::string& key, const Spec& spec);

  /// no_pod if there is none.
  PodId pod(const std::string& key) const;
  /// What a plugin objects to now, as "Kind key".
  const std::set<std::string>& rejected() const { return rejected_; }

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
