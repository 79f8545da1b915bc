#include "manifest/control_plane/control_plane.hpp"

#include <algorithm>
#include <utility>

#include "manifest/controllers/autoscalers.hpp"
#include "manifest/controllers/descriptions.hpp"
#include "manifest/store/gangs.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {

ControlPlane::ControlPlane(model::ValuePool& pool, const model::Interest& interest, ReadOptions read_options)
    : options(std::move(read_options)),
      editor(pool),
      kinds(pool, interest, read_descriptions(pool, options.workload_files)),
      specs(editor, interest) {}

Input ControlPlane::start(const std::function<bool(const ObjectRecord&)>& wanted) {
  if (options.require_nodes && store.nodes().empty()) {
    const std::vector<std::string> notes = warnings.take();
    throw model::InputError(documents.origins() + ": there are no nodes; add them, for example from " +
                            "`kubectl get nodes,pods -A -o json`" + (notes.empty() ? "" : " (note: " + notes[0] + ")"));
  }
  for (const ObjectRecord& object : store.objects()) admission.learn(object);
  autoscale();

  Input input{.skipped = documents.skipped()};
  input.snapshot.nodes.reserve(store.nodes().size());
  for (const NodeRecord& node : store.nodes()) input.snapshot.nodes.push_back(node.spec);

  const Pods pods = all_pods(wanted);
  for (PodRecord& pod : store.pods()) {
    specs.note_rules(pod.spec.body);
    if (!pod.facts.is_finished || options.keep_finished) maker.add_resource_claims(pod, false);
    if (pod.admitted || (pod.facts.is_finished && !options.keep_finished)) continue;
    pod.spec.body = admission.admit_pod(pod.spec.body, pod.spec.space, pod.subject(), false);
    pod.admitted = true;
    maker.add_ephemeral_claims(pod);
  }
  allowances.quotas.recount(store, false, warnings);
  allowances.volumes.emplace(editor, kinds, store);

  input.snapshot.pods.reserve(pods.size());
  input.facts.reserve(pods.size());
  for (const PodRecord* pod : pods) {
    if (pod->facts.is_finished && !options.keep_finished) continue;
    Replica checked = check(*pod);
    if (!checked.refusal.empty()) {
      input.refused.push_back(std::move(checked));
      continue;
    }
    input.snapshot.pods.push_back(checked.pod);
    input.facts.push_back(checked.facts);
  }
  use_namespace(editor.text("default"));
  add_new_objects(input.snapshot.objects);
  input.claims_to_bind = std::move(claims_to_bind_);
  input.warnings = warnings.take();
  return input;
}

/// All pods in input order, with those that workloads lack.
Pods ControlPlane::all_pods(const std::function<bool(const ObjectRecord&)>& wanted) {
  const bool has_workloads = std::ranges::any_of(store.objects(), makes_pods, &ObjectRecord::builtin);
  Pods pods;
  for (const PodRecord& pod : store.pods()) {
    if (pod.admitted) admission.learn_classes_of(pod);
    if (!has_workloads) pods.push_back(&pod);
  }
  return has_workloads ? expander.expand_all(Ownership(editor, kinds, store), wanted) : pods;
}

std::vector<ObjectRecord> ControlPlane::autoscale() {
  std::vector<ObjectRecord> scaled = autoscaled_workloads(editor, kinds, store, options.autoscale_to_max);
  for (ObjectRecord& workload : scaled) {
    store.update(std::exchange(workload, *store.find(*workload.kind, workload.space, workload.name)));
  }
  return scaled;
}

void ControlPlane::put_objects(const Store& given, std::vector<model::ObjectSpec>& changed) {
  std::vector<const ObjectRecord*> replaced;
  for (const ObjectRecord& object : given.objects()) {
    admission.learn(object);
    if (const ObjectRecord* earlier = store.find(*object.kind, object.space, object.name)) replaced.push_back(earlier);
    store.put(object);
  }
  disruptions_.reset();
  custom.index_pods();
  allowances.quotas.recount(store, true, warnings);
  allowances.volumes.emplace(editor, kinds, store);
  for (const ObjectRecord* object : replaced) add_object(*object, changed);
}

std::string ControlPlane::refusal_of(const PodRecord& pod) {
  std::string refusal = admission.limit_ranges().check_pod(pod.spec.body, pod.spec.space);
  if (!refusal.empty()) return refusal;
  refusal = allowances.quotas.admit_pod(pod.spec.body, pod.spec.space);
  if (refusal.empty() || options.enforce_quotas) return refusal;
  warnings.add(pod.subject(), {}, "may be past a ResourceQuota, which this command does not enforce");
  return "";
}

Replica ControlPlane::check(const PodRecord& pod) {
  node_references_.check(pod);
  use_namespace(pod.spec.space);
  Replica replica{specs.pod(pod), pod.facts};
  PodFacts& facts = replica.facts;
  const auto [gang, is_new_body] = gangs_.try_emplace(pod.spec.body);
  if (const GangConvention* convention = is_new_body ? gang_convention_of(pod.spec.body) : nullptr) {
    const std::string_view version = convention->api_version;
    gang->second = {convention->name_in(pod.spec.body), editor.name(version.substr(0, version.find('/')))};
  }
  std::tie(facts.gang, facts.gang_group) = gang->second;
  facts.required_topology = pod.spec.body["metadata"]["annotations"][required_topology_key];

  if (!pod.spec.node && !facts.workload_name) {
    const bool is_replica = facts.controller_kind == "ReplicaSet";
    const Value parent =
        is_replica ? parent_of(editor, kinds, store, Builtin::replica_set, pod.spec.space, facts.controller_name)
                   : Value();
    facts.workload_kind = parent ? kinds.of(Builtin::deployment).name : facts.controller_kind;
    facts.workload_name = parent ? parent : facts.controller_name;
  }
  if (!facts.is_new || facts.is_finished) return replica;
  if (const std::string refusal = refusal_of(pod); !refusal.empty()) {
    replica.refusal = "the API server refuses to create the pod: " + refusal;
    store.remove_pod(pod.spec.space, pod.spec.name);
  }
  return replica;
}

Replica ControlPlane::create(const PodRecord& pod) {
  Replica replica = check(pod);
  add_new_objects(replica.objects);
  return replica;
}

void ControlPlane::remove_pod(Value space, Value name) {
  const PodRecord* pod = store.find_pod(space, name);
  if (pod == nullptr) return;
  allowances.quotas.release_pod(pod->spec.body, space);
  store.remove_pod(space, name);
}

void ControlPlane::use_namespace(Value name) {
  const KindInfo& kind = kinds.of(Builtin::name_space);
  if (!kind.is_read || !name || !namespaces_.insert(name).second) return;
  if (store.find(kind, {}, name) == nullptr) store.put(ObjectRecord{&kind, {}, name});
}

void ControlPlane::add_new_objects(std::vector<model::ObjectSpec>& objects) {
  while (objects_given_ < store.objects().size()) add_object(store.objects()[objects_given_++], objects);
}

void ControlPlane::add_object(ObjectRecord object, std::vector<model::ObjectSpec>& objects) {
  use_namespace(object.space);
  if (object.builtin() == Builtin::claim && !object.admitted) admit_claim(object, objects);
  if (object.builtin() == Builtin::budget && lacks_budget_status(object)) {
    if (!disruptions_) disruptions_.emplace(editor, kinds, store, warnings);
    object.fields = disruptions_->with_status(object);
  }
  if (!object.refused) specs.add_object(object, objects);
}

void ControlPlane::admit_claim(ObjectRecord& claim, std::vector<model::ObjectSpec>& objects) {
  claim.fields = admission.admit_claim(claim.fields);
  claim.admitted = true;
  if (!claim.is_update) {
    std::string refusal = admission.limit_ranges().check_claim(claim.fields, claim.space);
    if (refusal.empty()) refusal = allowances.quotas.admit_claim(claim.fields, claim.space);
    claim.refused = !refusal.empty();
    if (claim.refused) warnings.add(claim.subject(), {}, "the API server refuses to create the claim: " + refusal);
  }
  const auto binding = claim.refused ? std::nullopt : allowances.volumes.value().bind(claim);
  if (binding && options.bind_claims) {
    claim = binding->claim;
    // The volume may have been handed out before it was bound.
    if (!binding->is_provisioned) specs.add_object(binding->volume, objects);
    store.put(binding->volume);
  } else if (binding) {
    claims_to_bind_[std::string(claim.space.text()).append("/").append(claim.name.text())] =
        binding->is_provisioned ? "would be bound at once, to a new volume"
                                : "would be bound at once, to the volume " + printable(binding->volume.name.text());
  }
  store.update(claim);
}

}  // namespace hoist::manifest
