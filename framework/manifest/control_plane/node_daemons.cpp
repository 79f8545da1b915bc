#include "manifest/control_plane/node_daemons.hpp"

#include <algorithm>

#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

/// A kubelet appends its node's name to that of a static pod.
std::string_view static_name(const PodRecord& pod) {
  std::string_view name = pod.spec.name.text();
  const std::string suffix = "-" + std::string(pod.spec.node.text());
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  return name;
}

}  // namespace

NodeDaemons::NodeDaemons(ControlPlane& plane) : plane_(plane) {
  for (const auto [workload, position] : plane.expander.daemon_sets()) {
    const ReplicaTemplate pods = plane.maker.template_of(*workload, {});
    if (!pods.node) sources_.push_back({pods, DaemonNodes(pods.pod_body["spec"]), position});
  }
  infer_from_pods();
  for (const ObjectRecord& object : plane.store.objects()) {
    if (object.kind->name == "CSINode") objects_of_node_.emplace(object.name, &object);
    if (const Value node = object.fields["spec"]["nodeName"]; node && object.kind->name == "ResourceSlice")
      objects_of_node_.emplace(node, &object);
  }
}

void NodeDaemons::infer_from_pods() {
  Editor& editor = plane_.editor;
  const KindInfo& daemon_set = plane_.kinds.of(Builtin::daemon_set);
  std::map<std::pair<Value, Value>, size_t> known;
  for (const PodRecord& pod : plane_.store.pods()) {
    if (!pod.is_active() || (!pod.facts.is_static && pod.facts.controller_kind != "DaemonSet")) continue;
    const Value name = pod.facts.is_static ? editor.text(static_name(pod)) : pod.facts.controller_name;
    if (!pod.facts.is_static && plane_.store.find(daemon_set, pod.spec.space, name) != nullptr) continue;

    const auto [entry, is_new] = known.try_emplace({pod.spec.space, name}, sources_.size());
    if (is_new) {
      ReplicaTemplate pods = PodMaker::template_of(pod);
      pods.name = name;
      pods.facts.is_static = pod.facts.is_static;
      // The controller has replaced the DaemonSet's own node affinity by one for the pod's node.
      const Editor::Path affinity{"spec", "affinity", "nodeAffinity", required_terms};
      if (Editor::at(pods.pod_body, affinity)["nodeSelectorTerms"].at(0)["matchFields"])
        pods.pod_body = editor.set(pods.pod_body, affinity, {});
      sources_.push_back({pods, DaemonNodes(pods.pod_body["spec"])});
    }
    sources_[entry->second].nodes.insert(node_of_daemon(pod));
  }
}

/// Pods do not say all about where their source wants them. A pool's other nodes show it best. Without those, a
/// DaemonSet is taken to want every node that its pods could use, and a static pod to be there if every node has it.
bool NodeDaemons::serves(const Source& source, const NodeRecord& node, std::span<const Value> siblings) const {
  if (source.position) return source.wanted.contains(node);
  const bool on_sibling = std::ranges::any_of(siblings, [&](Value name) { return source.nodes.contains(name); });
  if (!siblings.empty()) return on_sibling;
  if (!source.pods.facts.is_static) return source.wanted.contains(node);
  return source.nodes.size() > 1 && source.nodes.size() >= plane_.store.nodes().size();
}

std::vector<Daemon> NodeDaemons::make(const model::NodeSpec& node, std::span<const Value> siblings) {
  const NodeRecord record{node, node.body["spec"]["taints"]};
  std::vector<Daemon> daemons;
  for (const Source& source : sources_) {
    if (!serves(source, record, siblings)) continue;
    const PodRecord& pod = plane_.maker.add_daemon(source.pods, node.name);
    Replica replica = plane_.create(pod);
    if (replica.refusal.empty()) {
      // Most nodes that are asked about never join, so their pods must not use the quotas up.
      plane_.allowances.quotas.release_pod(pod.spec.body, pod.spec.space);
      daemons.push_back({std::move(replica), source.position});
    } else {
      plane_.warnings.add(source.pods.subject, {}, "a new node would get no such pod, because " + replica.refusal);
    }
  }
  return daemons;
}

std::vector<model::ObjectSpec> NodeDaemons::copy_objects(Value node, Value like) {
  Editor& editor = plane_.editor;
  const auto prefixed = [&](Value name) {
    return editor.text(std::string(node.text()).append("-").append(name.text()));
  };
  for (auto [each, end] = objects_of_node_.equal_range(like); each != end; ++each) {
    ObjectRecord copy = *each->second;
    copy.node = node;
    if (copy.kind->name == "CSINode") {
      copy.name = node;
    } else {
      copy.name = prefixed(copy.name);
      copy.fields = editor.set(copy.fields, {"spec", "nodeName"}, node);
      const Value pool = copy.fields["spec"]["pool"]["name"];
      copy.fields = editor.set(copy.fields, {"spec", "pool", "name"}, pool == like ? node : prefixed(pool));
    }
    plane_.store.put(copy);
  }
  std::vector<model::ObjectSpec> objects;
  plane_.add_new_objects(objects);
  return objects;
}

}  // namespace hoist::manifest
