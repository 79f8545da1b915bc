#include <algorithm>
#include <hoist/json.hpp>
#include <hoist/plugin.hpp>
#include <hoist/writes.hpp>
#include <map>
#include <vector>

#include "admission.hpp"

namespace hoist::pod_group_status {
namespace {

constexpr std::string_view volcano_api = "scheduling.volcano.sh/v1beta1";

struct Group {
  std::string_view phase() const { return fields["status"]["phase"].text(); }
  bool awaits_admission() const { return phase().empty() || phase() == "Pending"; }

  Value space;
  Value name;
  Value fields{};               ///< null while the PodGroup does not exist
  int64_t running = 0;          ///< members that are on nodes and not terminating
  bool member_deleted = false;  ///< the last member to leave was deleted or evicted, and did not finish
  std::string requested_patch{};
};

struct Status {
  std::string_view phase;
  std::string refusal{};  ///< why the phase is Pending
};

/// The merge patch that gives a group this status. Empty if the group has it already.
std::string patch_for(const Group& group, const Status& status) {
  const Value shown = group.fields["status"];
  std::string_view shown_refusal;
  for (const Value condition : shown["conditions"].items()) {
    if (condition["type"] == "Unschedulable") shown_refusal = condition["message"].text();
  }
  const int64_t shown_running = shown["running"].integer().value_or(0);
  if (group.phase() == status.phase && shown_running == group.running && shown_refusal == status.refusal) return {};

  std::string condition;
  if (status.phase == "Pending") {
    condition = R"({"type":"Unschedulable","status":"True","reason":"NotEnoughResources","message":)" +
                json_string(status.refusal) + '}';
  } else if (status.phase != "Inqueue") {
    condition = R"({"type":"Scheduled","status":"True","reason":"tasks in gang are ready to be scheduled"})";
  }
  return R"({"status":{"phase":)" + json_string(status.phase) + R"(,"running":)" + std::to_string(group.running) +
         R"(,"conditions":[)" + condition + "]}}";
}

/// The phase of a group that has been admitted, or that has members on nodes.
std::string_view phase_after_admission(const Group& group) {
  if (group.running >= std::max<int64_t>(1, group.fields["spec"]["minMember"].integer().value_or(1))) return "Running";
  if (group.phase() == "Completed" && group.running == 0) return "Completed";
  if (group.phase() != "Running") return "Inqueue";
  // A scheduler does not see finished pods, so a group that is short of members may simply be finishing.
  if (group.running > 0) return "Running";
  return group.member_deleted ? "Inqueue" : "Completed";
}

}  // namespace

/// Volcano's job controller and Kubeflow's training operator create no pods while their PodGroup's phase is empty or
/// Pending, and only a scheduler moves the phase on. This plugin takes no part in placing the pods.
class PodGroupStatus {
 public:
  static constexpr auto description = "Admits Volcano's PodGroups to their queues, and writes their status.";
  static constexpr bool shared = true;

  struct Shape {
    Group* group = nullptr;
  };

  explicit PodGroupStatus(Setup& setup) : cluster_(setup.cluster()), writes_(cluster_) {
    setup.declare_pod_fields({"metadata.namespace", "metadata.annotations[scheduling.k8s.io/group-name]",
                              "metadata.annotations[scheduling.volcano.sh/group-name]"});
    setup.declare_object_fields(
        volcano_api, "PodGroup",
        {"metadata.creationTimestamp", "spec.minMember", "spec.minResources", "spec.queue", "status.phase",
         "status.running", "status.conditions.type", "status.conditions.message"});
    setup.declare_object_fields(volcano_api, "Queue", {"spec.capability", "spec.parent", "status.state"});
  }

  Shape compile(Pod pod) {
    const Value annotations = pod["metadata"]["annotations"];
    for (const Value name :
         {annotations["scheduling.k8s.io/group-name"], annotations["scheduling.volcano.sh/group-name"]}) {
      if (writes_.available() && !name.text().empty()) return {&group(pod["metadata"]["namespace"], name)};
    }
    return {};
  }

  static Skip skips(const Shape& shape) { return skip_if(shape.group == nullptr, Skip::events); }

  void on_pod(const PodEvent& event, const Shape& shape) {
    if (event.tentative()) return;
    Group& changed = *shape.group;
    if (!event.pod.terminating()) changed.running += event.delta();
    if (!event.added() && !event.updated()) changed.member_deleted = event.evicted();
    if (event.pod.terminating()) changed.member_deleted = true;
    update_soon();
  }

  void on_object(const ObjectEvent& object) {
    if (!writes_.available()) return;
    if (object.kind == "Queue") {
      queues_.erase(object.name.text());
      if (object.fields) queues_[object.name.text()] = object.fields;
    } else {
      Group& changed = group(object.name_space, object.name);
      changed.fields = object.fields;
      // The patch may have landed and been overwritten since, so it must be asked for again if it is still needed.
      request(changed, {});
    }
    update_soon();
  }

  void on_timer(Time /*now*/) {
    timer_set_ = false;
    QueueAdmission admission(queues_);
    std::vector<Group*> waiting;
    for (auto& [key, each] : groups_) {
      if (!each.fields) continue;
      if (each.awaits_admission() && each.running == 0) {
        waiting.push_back(&each);
        continue;
      }
      const Status status{phase_after_admission(each)};
      if (status.phase != "Completed") admission.count(each.fields["spec"]);
      request(each, patch_for(each, status));
    }

    std::ranges::stable_sort(waiting, {},
                             [](const Group* each) { return each->fields["metadata"]["creationTimestamp"].text(); });
    for (Group* each : waiting) {
      const std::string refusal = admission.refusal(each->fields["spec"]);
      if (refusal.empty()) admission.count(each->fields["spec"]);
      request(*each, patch_for(*each, {refusal.empty() ? "Inqueue" : "Pending", refusal}));
    }
  }

 private:
  Group& group(Value space, Value name) {
    return groups_.try_emplace({space.text(), name.text()}, Group{space, name}).first->second;
  }

  /// A gang's members come and go in bursts, and one write for each burst is enough.
  void update_soon() {
    if (!std::exchange(timer_set_, true)) cluster_.set_timer(cluster_.now() + second / 5);
  }

  void request(Group& target, std::string patch) const {
    if (patch == target.requested_patch) return;
    target.requested_patch = std::move(patch);
    writes_.keep(
        {.object = {volcano_api, "PodGroup", target.space.text(), target.name.text()}, .body = target.requested_patch});
  }

  Cluster cluster_;
  Writes writes_;
  std::map<std::pair<std::string_view, std::string_view>, Group> groups_;
  Queues queues_;
  bool timer_set_ = false;
};

}  // namespace hoist::pod_group_status

HOIST_PLUGINS(hoist::pod_group_status::PodGroupStatus)
