#pragma once

#include <hoist/application.hpp>
#include <hoist/owners.hpp>
#include <hoist/setup.hpp>

#include "gang.hpp"

namespace hoist::gang {

/// Set on a member that is bound when its task groups are complete, so that a restarted scheduler knows they once were.
inline constexpr std::string_view was_whole_key = "hoist.dev/gang-was-whole";

/// Reads from a pod which gang it belongs to, and its part in that gang. It owns the gangs.
class Membership {
 public:
  explicit Membership(Setup& setup) : cluster_(setup.cluster()), pod_groups_(setup) {
    read_application(setup);
    setup.declare_pod_fields({owner_kinds_path, "metadata.ownerReferences.name", "metadata.labels",
                              "spec.schedulingGroup", "spec.priorityClassName", "spec.workloadRef.name",
                              "spec.topologySpreadConstraints.topologyKey",
                              "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution"});
    const auto declare = [&](std::string_view key) {
      setup.declare_pod_fields({"metadata.annotations[" + std::string(key) + "]"});
    };
    for (const auto key : {task_groups_key, group_name_key, parameters_key, was_whole_key}) declare(key);
    for (const auto key : {"scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name", "volcano.sh/task-spec",
                           "pod-group-name"}) {
      declare(key);
    }
    for (const Unread& each : unread) declare(each.annotation);
    for (const auto key : KueueRequest::annotations) declare(std::string(KueueRequest::prefix).append(key));
  }

  Shape compile(Pod pod) {
    Shape shape{pod, never_finishes(pod), is_daemon(pod)};
    try {
      shape.kueue = KueueRequest::read(cluster_, pod["metadata"]["annotations"]);
    } catch (const std::invalid_argument& error) {
      shape.fault = error.what();
    }
    if (pod["spec"]["workloadRef"]) {
      shape.fault = "spec.workloadRef names a group in the form of Kubernetes 1.35, which hoist does not read";
    }
    warn_of_unread(pod["metadata"]["annotations"]);
    if (join_pod_group(shape) || join_task_groups(shape) || join_workload(shape))
      shape.rank = rank_of(pod["metadata"]["labels"]);
    return shape;
  }

  /// Calls `changed(gang)` for each gang that the PodGroup may describe, even if reading it then throws.
  template <class Changed>
  void on_pod_group(const ObjectEvent& object, const Changed& changed) {
    const Value space = object.name_space ? object.name_space : cluster_.string("default");
    const auto tell_gangs = [&] {
      const std::string prefix = title_of(space, object.name) + '\0';
      for (auto each = gangs_.lower_bound(prefix); each != gangs_.end() && each->first.starts_with(prefix); ++each) {
        changed(each->second);
      }
    };
    try {
      pod_groups_.on_object(space, object);
    } catch (const std::invalid_argument&) {
      tell_gangs();
      throw;
    }
    tell_gangs();
  }

  /// Gangs of two conventions may have one title. The zero byte keeps the rest out of messages.
  static std::string batch_name(const Gang& gang) { return key_of(gang.title, gang.source, gang.api); }

  const std::map<std::string, Gang>& gangs() const { return gangs_; }

 private:
  /// A peer's annotation on a pod that hoist does not enforce.
  struct Unread {
    std::string_view annotation;
    std::string_view harmless_value;
    std::string_view instead;
  };
  static constexpr std::array<Unread, 4> unread{
      {{"kai.scheduler/topology-required-placement", "", "only the PodGroup's topologyConstraint counts"},
       {"kai.scheduler/topology-preferred-placement", "", "only the PodGroup's topologyConstraint counts"},
       {"volcano.sh/network-topology-mode", "", "only the PodGroup's networkTopology counts"},
       {"volcano.sh/preemptable", "true", "use a priority, or a queue that is not reclaimable"}}};

  void warn_of_unread(Value annotations) {
    if (annotations.empty()) return;
    for (const auto& [key, harmless_value, instead] : unread) {
      if (!annotations[key] || annotations[key].text() == harmless_value || !warned_.insert(key).second) continue;
      cluster_.warn("the annotation " + std::string(key) + " is not enforced on any pod: " + std::string(instead));
    }
  }

  static std::string title_of(Value space, Value name) {
    return std::string("gang ").append(space.text()).append("/").append(name.text());
  }
  static std::string key_of(const std::string& title, Gang::Source source, Api api) {
    return title + '\0' + std::to_string(static_cast<int>(source)) + std::to_string(static_cast<int>(api));
  }
  Gang& gang(const std::string& title, Gang::Source source, Api api = {}) {
    const std::string key = key_of(title, source, api);
    if (const auto known = gangs_.find(key); known != gangs_.end()) return known->second;
    return gangs_.emplace(key, Gang{source, title, cluster_.string(title), nullptr, api}).first->second;
  }

  bool join_pod_group(Shape& shape) {
    const Value metadata = shape.fields["metadata"];
    const Value labels = metadata["labels"];
    const Value annotations = metadata["annotations"];
    for (const auto& [name, api] : {std::pair(labels["scheduling.x-k8s.io/pod-group"], Api::coscheduling),
                                    {labels["pod-group.scheduling.sigs.k8s.io"], Api::old_coscheduling},
                                    {annotations["scheduling.k8s.io/group-name"], Api::volcano},
                                    {annotations["scheduling.volcano.sh/group-name"], Api::volcano},
                                    {annotations["pod-group-name"], Api::kai},
                                    {shape.fields["spec"]["schedulingGroup"]["podGroupName"], Api::kubernetes}}) {
      if (name.text().empty()) continue;
      shape.gang = &gang(title_of(metadata["namespace"], name), Gang::Source::pod_group, api);
      shape.gang->pod_groups = &pod_groups_(metadata["namespace"], name);
      const Value task =
          annotations["volcano.sh/task-spec"] ? annotations["volcano.sh/task-spec"] : labels["volcano.sh/task-spec"];
      shape.role = api == Api::kai ? labels["kai.scheduler/subgroup-name"] : task;
      return true;
    }
    return false;
  }

  bool join_task_groups(Shape& shape) {
    const Value annotations = shape.fields["metadata"]["annotations"];
    shape.role = text_or_null(annotations[group_name_key]);
    if (const Value text = text_or_null(annotations[task_groups_key])) {
      const std::pair key(text, annotations[parameters_key]);
      if (!descriptions_.contains(key)) descriptions_.emplace(key, read_task_groups(cluster_, annotations));
      shape.groups = &descriptions_.at(key);
    }
    if (!shape.role && shape.groups == nullptr) return false;
    shape.gang = &gang("gang " + application_of(shape.fields), Gang::Source::task_groups);
    return true;
  }

  /// Kueue's annotations need no PodGroup. They are about the pods of a workload.
  bool join_workload(Shape& shape) {
    if (!shape.kueue.names_gang) return false;
    const Value metadata = shape.fields["metadata"];
    // Each pod of a Deployment is a workload by itself.
    const Value owner = metadata["ownerReferences"].at(0);
    const Value owner_name = owner["kind"] == "ReplicaSet" ? Value() : owner["name"];
    for (const Value name :
         {metadata["labels"]["kueue.x-k8s.io/pod-group-name"], metadata["labels"]["jobset.sigs.k8s.io/jobset-name"],
          metadata["labels"]["leaderworkerset.sigs.k8s.io/group-key"], shape.kueue.workload, owner_name}) {
      if (name.text().empty()) continue;
      shape.gang = &gang(title_of(metadata["namespace"], name), Gang::Source::workload);
      return true;
    }
    return false;
  }

  static std::optional<Rank> rank_of(Value labels) {
    for (const auto key : {"batch.kubernetes.io/job-completion-index", "training.kubeflow.org/replica-index",
                           "leaderworkerset.sigs.k8s.io/worker-index", "apps.kubernetes.io/pod-index",
                           "kueue.x-k8s.io/pod-group-pod-index", "volcano.sh/task-index"}) {
      if (const auto own = labels[key].integer())
        return Rank(labels["jobset.sigs.k8s.io/job-index"].integer().value_or(0), *own);
    }
    return std::nullopt;
  }

  Cluster cluster_;
  PodGroups pod_groups_;
  std::set<std::string_view> warned_;
  std::map<std::string, Gang> gangs_;  ///< by batch name
  std::map<std::pair<Value, Value>, TaskGroups> descriptions_;
};

}  // namespace hoist::gang
