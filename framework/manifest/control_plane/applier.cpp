#include "manifest/control_plane/applier.hpp"

#include <algorithm>
#include <array>

#include "manifest/controllers/apply_merge.hpp"
#include "manifest/controllers/daemon_nodes.hpp"
#include "manifest/decode/digests.hpp"

namespace hoist::manifest {
namespace {

using Controller = AppliedWorkload::Controller;

Controller controller_for(Builtin builtin) {
  if (builtin == Builtin::deployment) return Controller::deployment;
  if (builtin == Builtin::stateful_set) return Controller::stateful_set;
  return builtin == Builtin::daemon_set ? Controller::daemon_set : Controller::other;
}

bool is_managed_by_helm(const ObjectRecord& object) {
  const Value metadata = object.fields["metadata"];
  return metadata["labels"]["app.kubernetes.io/managed-by"] == "Helm" ||
         metadata["annotations"]["meta.helm.sh/release-name"];
}

bool selectors_differ(Value left, Value right) {
  const auto differ_in = [&](std::string_view key) {
    return left[key] != right[key] && !(left[key].empty() && right[key].empty());
  };
  return left && right && (differ_in("matchLabels") || differ_in("matchExpressions"));
}

}  // namespace

void Applier::read(const std::filesystem::path& path, std::string_view default_namespace) {
  plane_.documents.set_default_namespace(default_namespace);
  plane_.documents.read(path, given_);
  for (const NodeRecord& node : given_.nodes()) plane_.store.put(node);
}

bool Applier::takes_over(const ObjectRecord& workload) const {
  return workload.admitted && given_.find(*workload.kind, workload.space, workload.name) != nullptr;
}

Value Applier::last_applied(const ObjectRecord& live, const ObjectRecord& given) {
  Editor& editor = plane_.editor;
  const Value spec = live.digests["spec"];
  if (!live.admitted) return spec;
  if (live.digests["lastApplied"]) return live.digests["lastApplied"];
  const Value everything = as_last_applied(editor, spec);
  if (is_managed_by_helm(live)) return everything;
  const auto identity_with = [&](Value last) {
    return template_identity(editor, merge_digests(editor, spec, given.digests["spec"], last));
  };
  if (identity_with({}) != identity_with(everything)) {
    plane_.warnings.add(given.subject(), "spec.template",
                        "lacks fields that the cluster's template has; they stay, as under `kubectl apply`, because "
                        "the cluster has no record that an earlier apply set them");
  }
  return {};
}

ObjectRecord Applier::merge(const ObjectRecord& live, ObjectRecord given) {
  Editor& editor = plane_.editor;
  const Value live_spec = live.fields["spec"];
  const Value given_spec = given.fields["spec"];
  if (live.admitted && selectors_differ(live_spec["selector"], given_spec["selector"])) {
    given.subject().fail("spec.selector", "differs from that in the cluster, and an API server refuses to change it");
  }
  if (!live.digests || !given.digests) {
    if (!given_spec["replicas"]) given.fields = editor.set(given.fields, {"spec", "replicas"}, live_spec["replicas"]);
    return given;
  }
  const Value last = last_applied(live, given);
  const Value digests = given.digests["spec"];
  const Value spec = merge_fields(editor, editor.set(live_spec, {"template"}, live.pod_template),
                                  editor.set(given_spec, {"template"}, given.pod_template), digests, last);
  given.fields = editor.set(given.fields, {"spec"}, editor.set(spec, {"template"}, {}));
  plane_.decoder.set_template(given, spec["template"]);
  given.digests =
      editor.object({{"lastApplied", digests}, {"spec", merge_digests(editor, live.digests["spec"], digests, last)}});
  return given;
}

Apply Applier::apply() {
  Apply result;
  Store merged(plane_.editor);
  std::vector<Change> changes;
  for (ObjectRecord object : given_.objects()) {
    // A manifest that was exported from a cluster is applied like any other.
    object.admitted = object.admitted && !makes_pods(object.builtin());
    const ObjectRecord* live = plane_.store.find(*object.kind, object.space, object.name);
    const bool rolls = controller_for(object.builtin()) != Controller::other;
    if (rolls && !object.pod_body) object.subject().fail("spec.template", "is missing");
    merged.put(rolls && live != nullptr ? merge(*live, object) : object);
    if (makes_pods(object.builtin())) changes.push_back({live != nullptr ? std::optional(*live) : std::nullopt});
  }
  plane_.put_objects(merged, result.objects);
  auto change = changes.begin();
  for (const ObjectRecord& object : merged.objects()) {
    if (makes_pods(object.builtin())) (change++)->after = plane_.store.find(*object.kind, object.space, object.name);
  }
  // An autoscaler in the apply may change a workload that is not.
  for (const ObjectRecord& before : plane_.autoscale()) {
    if (merged.find(*before.kind, before.space, before.name) != nullptr || !makes_pods(before.builtin())) continue;
    changes.push_back({before, plane_.store.find(*before.kind, before.space, before.name)});
  }

  const Ownership ownership(plane_.editor, plane_.kinds, plane_.store);
  for (const Change& each : changes) {
    templates_.emplace_back();
    plane_.use_namespace(each.after->space);
    const bool rolls = controller_for(each.after->builtin()) != Controller::other;
    result.workloads.push_back(rolls ? roll(each, ownership) : expand(*each.after, ownership));
  }
  for (const PodRecord& pod : given_.pods()) result.workloads.push_back(add_pod(pod));
  if (result.workloads.empty()) plane_.warnings.add({}, {}, "the manifests to apply hold no workload");
  plane_.add_new_objects(result.objects);
  result.warnings = plane_.warnings.take();
  return result;
}

ReplicaTemplate Applier::template_of(const Change& change, const Revision& revision, bool is_update) {
  ObjectRecord workload = *change.after;
  const ObjectRecord* source = is_update ? change.after : revision.source;
  if (source == nullptr) {
    // Nothing but its pods is left of this revision.
    ReplicaTemplate copy = PodMaker::template_of(*revision.pods.front());
    const bool is_stateful = workload.builtin() == Builtin::stateful_set;
    copy.builtin = workload.builtin();
    copy.name = is_stateful ? workload.name : revision.name;
    copy.claim_templates = workload.fields["spec"]["volumeClaimTemplates"];
    return copy;
  }
  plane_.decoder.set_template(workload, source->pod_template);
  workload.digests = source->digests;
  ReplicaTemplate result = plane_.maker.template_of_revision(workload, revision.name);
  const auto has_same_classes = [&](const ObjectRecord& live) {
    return std::ranges::all_of(std::array{"priorityClassName", "runtimeClassName"}, [&](const char* field) {
      const Value name = workload.pod_body["spec"][field];
      return !name || name == live.pod_body["spec"][field];
    });
  };
  result.classes_exist = !is_update || (change.live && change.live->admitted && has_same_classes(*change.live));
  return result;
}

AppliedWorkload Applier::roll(const Change& change, const Ownership& ownership) {
  const ObjectRecord& workload = *change.after;
  const ObjectRecord* live = change.live ? &*change.live : nullptr;
  AppliedWorkload applied{controller_for(workload.builtin()),
                          workload.kind->name,
                          workload.space,
                          workload.name,
                          workload.fields["spec"],
                          live != nullptr ? live->fields["spec"] : Value()};
  if (applied.spec["updateStrategy"]["rollingUpdate"]["maxUnavailable"] &&
      applied.controller == Controller::stateful_set) {
    plane_.warnings.add(workload.subject(), "spec.updateStrategy.rollingUpdate.maxUnavailable",
                        "needs a feature gate in Kubernetes 1.34, so pods are replaced one at a time here");
  }

  Pods pods = ownership.pods_of(workload);
  std::erase_if(pods, [](const PodRecord* pod) { return !pod->is_active(); });
  if (!pods.empty() && (live == nullptr || !live->digests)) {
    plane_.warnings.add(
        workload.subject(), {},
        std::string(
            live == nullptr
                ? "the cluster's input has its pods but not the workload itself"
                : "the snapshot is of an older hoist, and has no digests of environments, commands and probes") +
            ", so whether its template changes cannot be told; every pod is taken to be replaced");
  }
  const History history = find_history(plane_.editor, plane_.kinds, plane_.store, workload, live, pods);
  applied.revisions = history.revisions.size();
  applied.update_revision = history.update;
  applied.current_revision = history.current;
  for (size_t i = 0; i < history.revisions.size(); ++i) {
    templates_.back().push_back(template_of(change, history.revisions[i], i == history.update));
    for (const PodRecord* pod : history.revisions[i].pods)
      applied.pods.push_back({pod->spec.name, i, node_of_daemon(*pod)});
  }

  if (applied.controller == Controller::daemon_set) {
    const ReplicaTemplate& source = templates_.back()[history.update];
    const DaemonNodes wanted(source.pod_body["spec"]);
    for (const NodeRecord& node : plane_.store.nodes()) {
      if ((source.node && source.node != node.spec.name) || !wanted.may_stay_on(node)) continue;
      (wanted.contains(node) ? applied.nodes : applied.nodes_to_leave_alone).push_back(node.spec.name);
    }
  }
  plane_.expander.count_toward_limit(
      workload, std::max(std::ssize(applied.nodes), applied.spec["replicas"].integer().value_or(1)));
  return applied;
}

AppliedWorkload Applier::expand(const ObjectRecord& workload, const Ownership& ownership) {
  AppliedWorkload applied{Controller::other, workload.kind->name, workload.space, workload.name};
  Pods existing;
  for (const PodRecord* pod : plane_.expander.expand(ownership, workload, existing))
    applied.new_pods.push_back(plane_.create(*pod));
  for (const PodRecord* pod : existing) {
    if (pod->is_active()) applied.pods.push_back({pod->spec.name});
  }
  return applied;
}

AppliedWorkload Applier::add_pod(PodRecord pod) {
  AppliedWorkload applied{Controller::other, plane_.kinds.of(Builtin::pod).name, pod.spec.space, pod.spec.name};
  const PodRecord* existing = plane_.store.find_pod(pod.spec.space, pod.spec.name);
  if (existing != nullptr && existing->is_active()) {
    plane_.warnings.add(pod.subject(), {}, "is in the cluster already, and stays as it is");
    applied.pods.push_back({pod.spec.name});
    return applied;
  }
  ReplicaTemplate source = PodMaker::template_of(pod);
  source.node = pod.spec.node;
  warn_if_unscheduled(source);
  applied.new_pods.push_back(plane_.create(plane_.maker.add(source, pod.spec.name, pod.spec.body)));
  return applied;
}

void Applier::warn_if_unscheduled(const ReplicaTemplate& source) {
  if (!source.node || !unscheduled_.emplace(source.space, source.name).second) return;
  plane_.warnings.add(source.subject, {},
                      "sets nodeName, so no scheduler checks that its pods fit, and neither does hoist; the kubelet "
                      "rejects those that do not. Use a nodeSelector to have them checked");
}

Replica Applier::make_pod(const PodOrder& order) {
  ReplicaTemplate& source = templates_.at(order.workload).at(order.revision);
  if (source.builtin == Builtin::daemon_set) return plane_.create(plane_.maker.add_daemon(source, order.node));
  warn_if_unscheduled(source);
  if (source.builtin == Builtin::stateful_set) return plane_.create(plane_.maker.add_numbered(source, order.ordinal));
  Replica replica = plane_.create(plane_.maker.add_next(source));
  if (!replica.refusal.empty()) --source.next_ordinal;
  return replica;
}

}  // namespace hoist::manifest
