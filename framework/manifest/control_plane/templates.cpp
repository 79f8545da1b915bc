#include "manifest/control_plane/templates.hpp"

#include <algorithm>
#include <utility>

#include "manifest/store/gangs.hpp"
#include "manifest/store/object_fields.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {

void TemplateCopier::add(Value kind, Member member) {
  const GangConvention* convention = gang_convention_of(member.source.pod_body);
  const bool has_pod_group = convention != nullptr && !convention->api_version.empty();
  const Value gang = has_pod_group ? convention->name_in(member.source.pod_body) : Value();
  const auto same_gang = std::ranges::find_if(states_, [&](const State& state) {
    return gang && state.gang == gang && state.members.front().source.space == member.source.space;
  });
  if (!gang) member.replicas = 1;
  if (same_gang != states_.end()) return same_gang->members.push_back(member);
  states_.push_back({.kind = kind, .members = {member}, .gang = gang});
}

void TemplateCopier::add_workload(const ObjectRecord& workload, const Ownership& ownership) {
  Editor& editor = plane_.editor;
  if (workload.builtin() == Builtin::custom_workload) {
    const std::vector<PodSet> sets = plane_.custom.pod_sets(workload);
    if (sets.empty()) workload.subject().fail({}, "is suspended, so it has no pods to count");
    if (!workload.kind->description["gang"] && sets.size() == 1)
      return add(workload.kind->name, {plane_.custom.template_of(workload, sets.front())});
    const Member named{{.subject = workload.subject(), .space = workload.space, .name = workload.name}};
    states_.push_back({.kind = workload.kind->name, .members = {named}, .custom_job = &workload});
    return;
  }
  ReplicaTemplate source = plane_.maker.template_of(workload, ownership.pods_of(workload));
  source.node = {};
  if (workload.builtin() == Builtin::daemon_set) {
    // Its replicas are not tied to nodes here. An anti-affinity keeps them to one on each node instead.
    const Value term = editor.object({{"labelSelector", workload.fields["spec"]["selector"]},
                                      {"topologyKey", editor.text("kubernetes.io/hostname")}});
    const Editor::Path path{"spec", "affinity", "podAntiAffinity", required_terms};
    source.pod_body = editor.set(source.pod_body, path, editor.add(Editor::at(source.pod_body, path), {term}));
  }
  add(workload.kind->name, {source, std::max<int64_t>(1, ownership.missing(workload, {}))});
}

const ObjectRecord* TemplateCopier::pod_group_of(const State& state) const {
  const ReplicaTemplate& source = state.members.front().source;
  for (const GangConvention& convention : gang_conventions) {
    if (convention.api_version.empty() || convention.name_in(source.pod_body) != state.gang) continue;
    const KindInfo& kind = plane_.kinds.find(convention.api_version, "PodGroup");
    if (const ObjectRecord* group = plane_.store.find(kind, source.space, state.gang)) return group;
  }
  return nullptr;
}

void TemplateCopier::pad_to_min_member(State& state) {
  const ObjectRecord* group = pod_group_of(state);
  const Value spec = group != nullptr ? group->fields["spec"] : Value();
  int64_t lacking =
      (spec["minMember"] ? spec["minMember"] : spec["schedulingPolicy"]["gang"]["minCount"]).integer().value_or(0);
  for (const Member& member : state.members) lacking -= member.replicas;
  state.members.back().replicas += std::max<int64_t>(0, lacking);
  const Member& last = state.members.back();
  if (last.replicas > plane_.options.max_replicas)
    last.source.subject.fail({},
                             "its gang is past the limit of " + std::to_string(plane_.options.max_replicas) + " pods");
}

Templates TemplateCopier::read(const std::filesystem::path& path) {
  Store given(plane_.editor);
  plane_.documents.read(path, given);
  const Ownership ownership(plane_.editor, plane_.kinds, plane_.store);
  Templates result;
  plane_.put_objects(given, result.objects);

  size_t next_pod = 0;
  const auto add_pods_before = [&](size_t end) {
    for (; next_pod < end; ++next_pod)
      add(plane_.kinds.of(Builtin::pod).name, {PodMaker::template_of(given.pods()[next_pod])});
  };
  for (const ObjectRecord& object : given.objects()) {
    if (!makes_pods(object.builtin()) || (is_workload(object.builtin()) && !object.pod_body)) continue;
    add_pods_before(object.pods_before);
    add_workload(*plane_.store.find(*object.kind, object.space, object.name), ownership);
  }
  add_pods_before(given.pods().size());
  if (states_.empty()) {
    const std::vector<std::string> notes = plane_.warnings.take();
    throw model::InputError(path.string() + ": has no pod or workload" +
                            (notes.empty() ? "" : " (note: " + notes[0] + ")"));
  }

  for (const State& state : states_) plane_.use_namespace(state.members.front().source.space);
  plane_.add_new_objects(result.objects);
  for (State& state : states_) {
    if (state.gang) pad_to_min_member(state);
    state.allowances = plane_.allowances;
    state.first = make(state);
    const ReplicaTemplate& source = state.members.front().source;
    if (state.first.empty()) source.subject.fail({}, "has no pods to count");
    const bool is_job = state.gang || state.custom_job != nullptr;
    result.templates.push_back(
        {state.kind, source.name, state.first[0].pod, state.first[0].facts, is_job ? state.first.size() : 0});
  }
  result.warnings = plane_.warnings.take();
  return result;
}

/// Each job is a gang of its own, with a name that is derived from the original's.
Pods TemplateCopier::make_pods(State& state) {
  Editor& editor = plane_.editor;
  const std::string suffix = "-copy" + std::to_string(state.copies++);
  if (state.custom_job != nullptr) {
    ObjectRecord copy = *state.custom_job;
    copy.name = editor.text(std::string(copy.name.text()) + suffix);
    return plane_.custom.add_pods(copy, plane_.custom.pod_sets(copy));
  }
  const Value gang = state.gang ? editor.text(std::string(state.gang.text()) + suffix) : Value();
  if (const ObjectRecord* group = gang ? pod_group_of(state) : nullptr) {
    ObjectRecord copy = *group;
    copy.name = gang;
    plane_.store.put(copy);
  }
  Pods pods;
  for (Member& member : state.members) {
    ReplicaTemplate source = member.source;
    if (gang)
      source.pod_body =
          editor.pool().with(source.pod_body, model::split_path(gang_convention_of(source.pod_body)->path), gang);
    for (int64_t i = 0; i < member.replicas; ++i) pods.push_back(&plane_.maker.add_next(source));
    member.source.next_ordinal = source.next_ordinal;
  }
  return pods;
}

std::vector<Replica> TemplateCopier::make(State& state) {
  std::swap(plane_.allowances, state.allowances.value());
  std::vector<Replica> replicas;
  for (const PodRecord* pod : make_pods(state)) replicas.push_back(plane_.create(*pod));
  std::swap(plane_.allowances, state.allowances.value());
  return replicas;
}

std::vector<Replica> TemplateCopier::next(size_t index) {
  State& state = states_.at(index);
  return state.first.empty() ? make(state) : std::exchange(state.first, {});
}

void TemplateCopier::remove_pod(size_t index, Value space, Value name) {
  if (const PodRecord* pod = plane_.store.find_pod(space, name)) {
    states_.at(index).allowances.value().quotas.release_pod(pod->spec.body, space);
  }
}

}  // namespace hoist::manifest
