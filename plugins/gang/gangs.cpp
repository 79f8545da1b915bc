#include <hoist/application.hpp>
#include <hoist/owners.hpp>
#include <hoist/plugin.hpp>
#include <map>

#include "task_groups.hpp"

namespace hoist::gang {
namespace {

constexpr std::string_view coscheduling_api = "scheduling.x-k8s.io/v1alpha1";
constexpr std::string_view volcano_api = "scheduling.volcano.sh/v1beta1";
constexpr Time never = INT64_MAX;

struct Gang {
  /// How many more members of this task group must run before the group has its minMember.
  uint32_t lacks(const TaskGroup& group) const {
    const auto found = running_by_group.find(group.name);
    return group.min_member - std::min(group.min_member, found != running_by_group.end() ? found->second : 0);
  }

  std::string name;
  bool by_pod_group = false;
  std::optional<uint32_t> min_member{};  ///< the PodGroup's spec.minMember; unset while there is no PodGroup
  uint32_t running = 0;
  /// For a PodGroup: when each member ended, keyed by the member's arrival. Evicted members are left out, and the map
  /// is cleared whenever minMember members run.
  std::map<uint64_t, Time> ended{};

  // The rest is for task groups. `groups`, `started` and `was_whole` are reset once no member runs.
  std::map<Value, uint32_t> running_by_group{};
  const TaskGroups* groups = nullptr;
  Time started = never;
  bool was_whole = false;
};

struct Shape {
  Gang* gang = nullptr;
  Value group{};
  const TaskGroups* groups = nullptr;  ///< null unless this pod has the task-groups annotation
  bool runs_forever = false;
};

}  // namespace

class Gangs {
 public:
  static constexpr auto description = "Starts the members of a PodGroup, or of YuniKorn's task groups, all or none.";

  explicit Gangs(Setup& setup)
      : cluster_(setup.cluster()),
        reserve_after_(second *
                       setup
                           .argument("reserveAfterSeconds",
                                     "How long a gang waits before it may hold room; 2 by default, and -1 for never.")
                           .integer(2, -1, INT32_MAX)) {
    read_application(setup);
    setup.declare_pod_fields({owner_kinds_path, "metadata.labels[scheduling.x-k8s.io/pod-group]",
                              "metadata.labels[pod-group.scheduling.sigs.k8s.io]",
                              "metadata.annotations[scheduling.k8s.io/group-name]",
                              "metadata.annotations[scheduling.volcano.sh/group-name]"});
    for (const std::string_view key : {task_groups_key, group_name_key, parameters_key}) {
      setup.declare_pod_fields({"metadata.annotations[" + std::string(key) + "]"});
    }
    for (const std::string_view api : {coscheduling_api, volcano_api})
      setup.declare_object_fields(api, "PodGroup", {"spec.minMember"});
  }

  Shape compile(Pod pod) {
    const Value metadata = pod["metadata"];
    const Value annotations = metadata["annotations"];
    Shape shape{.runs_forever = is_daemon(pod)};
    for (const Value name :
         {metadata["labels"]["scheduling.x-k8s.io/pod-group"], metadata["labels"]["pod-group.scheduling.sigs.k8s.io"],
          annotations["scheduling.k8s.io/group-name"], annotations["scheduling.volcano.sh/group-name"]}) {
      if (name.text().empty()) continue;
      shape.gang = &pod_group(metadata["namespace"], name);
      return shape;
    }
    if (!annotations[group_name_key].text().empty()) shape.group = annotations[group_name_key];
    if (const Value text = annotations[task_groups_key]; !text.text().empty()) {
      const std::pair key(text, annotations[parameters_key]);
      if (!descriptions_.contains(key)) descriptions_.emplace(key, read_task_groups(cluster_, annotations));
      shape.groups = &descriptions_.at(key);
    }
    if (shape.group || shape.groups != nullptr) shape.gang = &gang("gang " + application_of(pod));
    return shape;
  }

  static Skip skips(const Shape& shape) { return skip_if(shape.gang == nullptr, Skip::events); }
  static std::string batch(const Shape& shape) { return shape.gang != nullptr ? shape.gang->name : ""; }
  static bool runs_forever(const Shape& shape) { return shape.runs_forever; }

  void on_object(const ObjectEvent& object) {
    std::optional<uint32_t> min_member;
    if (object.fields) {
      min_member = Argument(object.fields["spec"]["minMember"], "spec.minMember").integer(1, 0, INT32_MAX);
    }
    pod_group(object.name_space ? object.name_space : cluster_.string("default"), object.name).min_member = min_member;
  }

  void on_pod(const PodEvent& event, const Shape& shape) const {
    if (event.tentative()) return;
    Gang& gang = *shape.gang;
    const int32_t change = event.pod.terminating() ? 0 : event.delta();
    gang.running += change;
    if (gang.by_pod_group) {
      if (change != 0) note_ending(gang, event);
      return;
    }
    gang.running_by_group[shape.group] += change;
    const bool returns = event.updated() && !event.added();
    if (gang.running == 0 && !returns) {
      gang = {gang.name};
    } else if (change > 0) {
      if (shape.groups != nullptr) gang.groups = shape.groups;
      gang.started = std::min({gang.started, event.pod.started(), cluster_.now()});
      const auto is_whole = [&](const TaskGroup& group) { return gang.lacks(group) == 0; };
      gang.was_whole = gang.was_whole || (gang.groups != nullptr && std::ranges::all_of(gang.groups->groups, is_whole));
    }
  }

  bool urgent(const Shape& shape) const {
    const Gang& gang = *shape.gang;
    if (gang.by_pod_group) return gang.running > 0 && gang.running < gang.min_member.value_or(0);
    return gang.groups != nullptr && !gang.was_whole && !timed_out(gang);
  }

  void terms(const Shape& shape, BatchTerms& terms) const {
    shape.gang->by_pod_group ? pod_group_terms(*shape.gang, terms) : task_group_terms(*shape.gang, terms);
    if (terms.least == 0 || reserve_after_ < 0 || !cluster_.time_passes()) return;
    const PodState first = cluster_.pod(terms.pods.front());
    terms.may_reserve = first.created() == never || first.created() <= cluster_.now() - reserve_after_;
    if (!terms.may_reserve) cluster_.wake(first.id(), first.created() + reserve_after_);
  }

 private:
  Gang& gang(const std::string& name) { return gangs_.try_emplace(name, Gang{name}).first->second; }

  Gang& pod_group(Value space, Value name) {
    Gang& found = gang(std::string("gang ").append(space.text()).append("/").append(name.text()));
    found.by_pod_group = true;
    return found;
  }

  void note_ending(Gang& gang, const PodEvent& event) const {
    if (!event.added()) {
      if (!event.evicted()) gang.ended[event.pod.arrival()] = cluster_.now();
    } else if (gang.running >= gang.min_member.value_or(0)) {
      gang.ended.clear();
    } else {
      gang.ended.erase(event.pod.arrival());  // the pod did not end: it or its node was only updated
    }
  }

  /// How many members ended while `pod` already existed. Those have finished, and nothing will replace them, so `pod`
  /// must not wait for them. A pod that was created as a replacement is younger than the end of the member that it
  /// replaces, and so counts none. The extra second is there because creationTimestamp is rounded down to a second.
  uint32_t outlived(const Gang& gang, PodId pod) const {
    const Time created = cluster_.pod(pod).created();
    return static_cast<uint32_t>(
        std::ranges::count_if(gang.ended, [=](const auto& end) { return end.second - second > created; }));
  }

  bool timed_out(const Gang& gang) const {
    return cluster_.time_passes() && gang.groups != nullptr && gang.started <= cluster_.now() - gang.groups->timeout;
  }

  void pod_group_terms(const Gang& gang, BatchTerms& terms) const {
    const auto pending = static_cast<uint32_t>(terms.pods.size());
    if (!gang.min_member && cluster_.time_passes()) {
      terms.hold = gang.name + " waits for its PodGroup to be created.";
      return;
    }
    // A file may have a gang's pods without their PodGroup. The pods in the file are then the whole gang.
    const uint32_t wanted = gang.min_member.value_or(gang.running + pending);
    if (gang.running + pending >= wanted) {
      terms.least = wanted - std::min(wanted, gang.running);
    } else if (gang.running + pending + outlived(gang, terms.pods.front()) >= wanted) {
      terms.least = pending;  // the other members have finished, and will not be replaced
    } else {
      terms.hold = gang.name + " cannot start: only " + std::to_string(gang.running + pending) + " of the " +
                   std::to_string(wanted) + " members that it needs exist.";
    }
  }

  void task_group_terms(const Gang& gang, BatchTerms& terms) const {
    const auto shape_of = [this](PodId pod) -> const Shape& { return *cluster_.shape<Shape>(pod); };
    const TaskGroups* groups = gang.groups;
    for (const PodId pod : terms.pods) groups = groups != nullptr ? groups : shape_of(pod).groups;
    const bool late = timed_out(gang);
    if (groups == nullptr || gang.was_whole || (late && !groups->hard)) return;

    std::map<Value, uint32_t> lacking;
    for (const TaskGroup& group : groups->groups) lacking[group.name] = gang.lacks(group);
    std::vector<PodId> needed;
    std::vector<PodId> others;
    for (const PodId pod : terms.pods) {
      const auto group = lacking.find(shape_of(pod).group);
      // A pod in no task group may be the one that creates the members, as a Spark driver is. So it starts with them.
      const bool is_needed = group == lacking.end() ? gang.running == 0 : group->second > 0;
      if (is_needed && group != lacking.end()) --group->second;
      (is_needed ? needed : others).push_back(pod);
    }
    if (needed.empty()) return;

    for (const TaskGroup& group : groups->groups) {
      const uint32_t missing = lacking[group.name];
      if (missing > 0 && (late || !cluster_.time_passes())) {
        terms.hold = gang.name + " cannot start: only " + std::to_string(group.min_member - missing) + " of the " +
                     std::to_string(group.min_member) + " members of its task group " + std::string(group.name.text()) +
                     (late ? " exist, and its placeholders have timed out." : " exist.");
        return;
      }
      if (missing > 0) terms.add_placeholders(group.placeholder, missing);
    }
    std::ranges::copy(others, std::ranges::copy(needed, terms.pods.begin()).out);
    terms.pods = terms.pods.first(needed.size());
    terms.least = static_cast<uint32_t>(needed.size());
    terms.placeholders_until = std::min(gang.started, cluster_.now()) + groups->timeout;
    if (gang.running > 0 && !late && cluster_.time_passes()) cluster_.wake(needed.front(), terms.placeholders_until);
  }

  Cluster cluster_;
  Time reserve_after_;
  std::map<std::string, Gang> gangs_;
  std::map<std::pair<Value, Value>, TaskGroups> descriptions_;
};

}  // namespace hoist::gang

HOIST_PLUGINS(hoist::gang::Gangs)
