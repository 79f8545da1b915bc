#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/scheduler.hpp"
#include "rig/builders.hpp"

/// The real engine and the real plugin libraries, in memory. Pods of the default namespace go by their bare names, and
/// others by "namespace/name".
namespace hoist::rig {

using Names = std::vector<std::string>;

/// A bundled profile, or one from a file, to change as a test needs.
loader::Profile profile(const std::string& source = "default");
/// `args` is JSON.
loader::Profile with_args(loader::Profile profile, const std::string& plugin, const std::string& args);
/// Adds a plugin that is compiled into the test: see rig/local_plugin.hpp.
loader::Profile with_plugin(loader::Profile profile, const hoist_plugin& plugin, const std::string& args = "{}");

struct Setting {
  std::vector<loader::Profile> profiles{};  ///< `default` if empty
  engine::Options options{};
  std::map<std::string, std::string> inputs{};  ///< YAML by name, such as "queues"
};

/// What became of one pod.
struct Fate {
  bool pending_because(const std::string& part) const { return node.empty() && message.find(part) != message.npos; }

  std::string node;  ///< empty while it is pending
  Names victims;     ///< sorted
  std::string message;
};

class Rig : private engine::Listener {
 public:
  explicit Rig(Setting setting = {});

  /// Adds or replaces a node, pod or other object.
  Rig& add(const Object& object);
  Rig& add(const std::vector<Object>& objects);
  void remove_pod(const std::string& name);
  void remove_node(const std::string& name);
  void remove(const Object& object);
  void advance_to(int seconds) { scheduler_->advance_to(seconds * second); }

  /// Places all that it can.
  Rig& run();
  /// One attempt. False if no request was ready.
  bool step() { return scheduler_->step(*this); }
  /// Adds the pod, and runs.
  Fate place(const Object& pod);

  bool has(const std::string& pod) const { return ids_.contains(pod); }
  PodId id(const std::string& pod) const { return ids_.at(pod); }
  Fate fate(const std::string& pod);
  /// These two are empty if there is none.
  std::string node_of(const std::string& pod) const;
  std::string reserved_for(const std::string& pod) const;
  /// The nodes that could take a pending pod, and one plugin's weighted scores for them.
  Names feasible(const std::string& pod);
  std::map<std::string, int> scores(const std::string& pod, const std::string& plugin);
  engine::PluginStats stats(const std::string& plugin) const;

  engine::Scheduler& scheduler() { return *scheduler_; }
  model::ValuePool& pool() { return pool_; }
  static std::string name_of(const engine::PodName& pod);

  /// In commit order.
  std::vector<engine::Placement> placements;
  std::vector<engine::Placement> reservations;

 private:
  void placed(engine::Placement&& placement) override;
  void nominated(engine::Placement&& reservation) override;
  void evicted(const engine::PodName& pod) override;
  model::Snapshot decode(const std::vector<Object>& objects);

  model::ValuePool pool_;
  bool live_;
  std::unique_ptr<engine::Scheduler> scheduler_;
  std::map<std::string, PodId> ids_;
  std::map<std::string, Names> victims_;
  std::set<Value> namespaces_;
  std::string last_pod_;
};

}  // namespace hoist::rig
