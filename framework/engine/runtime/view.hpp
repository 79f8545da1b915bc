#pragma once

#include <memory>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/runtime/environment.hpp"
#include "engine/runtime/instance.hpp"
#include "model/cluster.hpp"

namespace hoist::engine {

struct TrialScope;

/// One worker's copy of the cluster, and the plugin instances that follow that copy. Every change goes through the
/// view, which sends it to every plugin as an event. Views that are given the same changes hand out the same node and
/// pod ids, so workers can exchange changes by id.
class View {
 public:
  /// Only the main view logs what plugins say, since the other views' plugins would say the same.
  View(Environment& environment, const hoist_host& functions, bool is_main)
      : environment_(environment), host_api_(functions), is_main_(is_main) {}

  Environment& environment() const { return environment_; }
  model::Cluster& cluster() { return cluster_; }
  const model::Cluster& cluster() const { return cluster_; }
  void log(uint32_t level, std::string_view message) const;

  /// The instance for this library, name and arguments, which is created if there is none. Call this only
  /// while the cluster is empty.
  Instance& instance_for(const loader::PluginConfig& config);
  std::span<const std::unique_ptr<Instance>> instances() const { return instances_; }
  /// The instances that describe jobs, or say which pods run forever.
  std::span<Instance* const> job_plugins() const { return job_plugins_; }

  Shape& shape(Instance& instance, model::TemplateId template_id) {
    const size_t at = static_cast<size_t>(template_id) * instances_.size() + instance.number();
    return at < shapes_.size() && shapes_[at] != nullptr ? *shapes_[at] : find_shape(instance, template_id, at);
  }
  /// Throws PluginFailure.
  Shape& compiled_shape(Instance& instance, PodId pod) {
    Shape& found = shape(instance, cluster_.pod(pod).template_id);
    if (found.compiled == nullptr) compile(instance, found, pod);
    return found;
  }

  /// These two throw InputError if a plugin fails, but only after every plugin has had the event.
  /// A null body removes the object.
  void set_node(const model::NodeSpec& node);
  void set_object(const model::ObjectSpec& object);
  /// False if every plugin that reads the object says for itself which pods a change could help.
  bool change_may_help_any_pod(const model::ObjectSpec& object) const;
  /// Clears the nominations to the node. No plugin counts the node's pods until a node of that name is added again.
  void remove_node(NodeId node, uint32_t why = 0);

  PodId add_pod(const model::PodSpec& spec);
  /// `why` is 0 or HOIST_EVENT_EVICTED.
  void update_pod(PodId pod, const model::PodSpec& spec, uint32_t why = 0);
  void remove_pod(PodId pod, uint32_t why = 0);

  /// The four changes that commits and trials are made of. `how` has the event's flags, other than HOIST_EVENT_ADDED.
  /// model::Cluster explains the positions.
  void attach(PodId pod, NodeId node, uint32_t how = 0, size_t position = model::Cluster::last);
  size_t detach(PodId pod, uint32_t how = 0);
  void nominate(PodId pod, NodeId node, uint32_t how = 0, size_t position = model::Cluster::last);
  size_t clear_nomination(PodId pod, uint32_t how = 0);

  /// See hoist_events.quota_hold. Neither is part of any trial.
  void hold_quota(PodId pod);
  void release_quota(PodId pod);

  void set_timer(const Instance& instance, Time when) { timers_.emplace(when, instance.number()); }
  Time next_timer() const { return timers_.empty() ? model::never : timers_.begin()->first; }
  void run_timers();
  /// Answers the plugins' requests for callbacks. Returns false if there were none.
  bool run_callbacks();
  /// A plugin is handling an event that no attempt will undo or repeat, so its `invalidate` may wake pods.
  bool in_lasting_event() const { return in_lasting_event_; }

  /// Set while a plugin may run trials.
  TrialScope* trial_scope = nullptr;

 private:
  using PodEvent = decltype(hoist_events::pod) hoist_events::*;

  Shape& find_shape(Instance& instance, model::TemplateId template_id, size_t at);
  void compile(Instance& instance, Shape& shape, PodId pod);
  void prefetch_templates(size_t first);
  template <class Function, class... Arguments>
  void send_lasting(Instance& instance, Function function, Arguments... arguments);
  void send_pod_event(std::span<Instance* const> subscribers, PodEvent event, PodId pod, NodeId node, uint32_t change);
  /// Returns the message of the first plugin that failed, or an empty string.
  std::string send_node_event(NodeId node, Value body);
  void send_quota_event(PodId pod, uint32_t change);
  void put_on_node(PodId pod, const model::PodSpec& spec, uint32_t how = 0);
  void take_off_node(PodId pod, uint32_t why);

  Environment& environment_;
  const hoist_host& host_api_;
  bool is_main_;
  bool in_lasting_event_ = false;
  model::Cluster cluster_;
  std::vector<std::unique_ptr<Instance>> instances_;
  std::vector<Instance*> pod_subscribers_;
  std::vector<Instance*> nomination_subscribers_;
  std::vector<Instance*> job_plugins_;
  std::vector<Shape*> shapes_;                                           ///< by template, then instance
  std::unordered_map<Value, std::vector<PodId>> pods_on_unknown_nodes_;  ///< by the node's name
  std::set<std::pair<Time, uint32_t>> timers_;
  size_t prefetched_templates_ = 0;
  std::vector<Value> prefetched_values_;
};

PodName name_of(const model::Cluster& cluster, PodId pod);

}  // namespace hoist::engine
