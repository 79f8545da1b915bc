#include "manifest/controllers/pod_maker.hpp"

#include <algorithm>
#include <vector>

#include "manifest/controllers/device_claims.hpp"
#include "manifest/decode/spec_builder.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view hash_label = "pod-template-hash";

/// A substitute for a Deployment's pod-template-hash. Only the Deployment's name is hashed, so the result is the same
/// however the file is written and whichever fields the profile reads.
std::string revision_of(std::string_view name) {
  uint32_t hash = 2166136261U;  // FNV-1a
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  std::string revision = std::to_string(hash);
  for (char& digit : revision) digit = "bcdf456789"[digit - '0'];
  return revision;
}

}  // namespace

ReplicaTemplate PodMaker::template_of(const ObjectRecord& workload, const Pods& existing) {
  Value body = workload.pod_body;
  const Value replica_set =
      workload.builtin() == Builtin::deployment ? replica_set_of(workload, existing, body) : Value();
  return describe(workload, with_pod_group(workload, existing, body), replica_set);
}

/// From Kubernetes 1.37, a Job's controller makes a PodGroup of the Job's `spec.scheduling`.
Value PodMaker::with_pod_group(const ObjectRecord& job, const Pods& existing, Value body) {
  const Value spec =
      job.builtin() == Builtin::cron_job ? job.fields["spec"]["jobTemplate"]["spec"] : job.fields["spec"];
  Value group = spec["scheduling"];
  if (!group["schedulingPolicy"] || body["spec"]["schedulingGroup"]) return body;
  Value name = existing.empty() ? Value() : existing[0]->spec.body["spec"]["schedulingGroup"]["podGroupName"];
  if (!name) name = job.name;
  if (const Value gang = group["schedulingPolicy"]["gang"]; gang && !gang["minCount"]) {
    const int64_t parallelism = spec["parallelism"].integer().value_or(1);
    const int64_t size = std::min(parallelism, spec["completions"].integer().value_or(parallelism));
    group = editor_.set(group, {"schedulingPolicy", "gang", "minCount"}, editor_.pool().number(size));
  }
  const KindInfo& kind = kinds_.find("scheduling.k8s.io/v1beta1", "PodGroup");
  if (kind.is_read && store_.find(kind, job.space, name) == nullptr) {
    store_.put(ObjectRecord{&kind, job.space, name, editor_.object({{"spec", group}}), job.location});
  }
  return editor_.set(body, {"spec", "schedulingGroup", "podGroupName"}, name);
}

ReplicaTemplate PodMaker::template_of_revision(const ObjectRecord& workload, Value revision) {
  const Value hash = editor_.text(revision.text().substr(revision.text().rfind('-') + 1));
  add_revision(workload, revision, hash);
  const bool is_stateful = workload.builtin() == Builtin::stateful_set;
  const std::string_view label = workload.builtin() == Builtin::deployment ? hash_label : "controller-revision-hash";
  const Value body = editor_.set(workload.pod_body, {"metadata", "labels", label}, is_stateful ? revision : hash);
  ReplicaTemplate source = describe(workload, body, revision);
  if (!is_stateful) source.name = revision;
  return source;
}

ReplicaTemplate PodMaker::describe(const ObjectRecord& workload, Value body, Value replica_set) {
  const Value spec = workload.fields["spec"];
  PodFacts facts{workload.kind->name, workload.name, workload.kind->name, workload.name};
  facts.from_manifest = !workload.admitted;
  std::string_view api_version = "apps/v1";
  switch (workload.builtin()) {
    case Builtin::deployment:
      facts.controller_kind = kinds_.of(Builtin::replica_set).name;
      facts.controller_name = replica_set;
      break;
    case Builtin::replication_controller:
      api_version = "v1";
      break;
    case Builtin::daemon_set:
      body = with_daemon_tolerations(body);
      break;
    case Builtin::job:
    case Builtin::cron_job:
      api_version = "batch/v1";
      facts.controller_kind = kinds_.of(Builtin::job).name;
      body = editor_.set_default(body, {"metadata", "labels", "job-name"}, workload.name.text());
      body = editor_.set_default(body, {"metadata", "labels", "batch.kubernetes.io/job-name"}, workload.name.text());
      break;
    default:
      break;
  }
  const Value references = owners(api_version, facts.controller_kind, facts.controller_name);
  return {.subject = workload.subject(),
          .builtin = workload.builtin(),
          .space = workload.space,
          .name = workload.name,
          .pod_body = editor_.set(body, {"metadata", "ownerReferences"}, references),
          .node = workload.node,
          .claim_templates = spec["volumeClaimTemplates"],
          .is_indexed = (workload.builtin() == Builtin::cron_job ? spec["jobTemplate"]["spec"]
                                                                 : spec)["completionMode"] == "Indexed",
          .facts = facts,
          .classes_exist = workload.admitted,
          .next_ordinal = spec["ordinals"]["start"].integer().value_or(0)};
}

ReplicaTemplate PodMaker::template_of(const PodRecord& pod) {
  return {.subject = pod.subject(),
          .space = pod.spec.space,
          .name = pod.spec.name,
          .pod_body = pod.spec.body,
          .facts = {pod.facts.controller_kind, pod.facts.controller_name},
          .classes_exist = pod.admitted,
          .admitted = pod.admitted};
}

Value PodMaker::replica_set_of(const ObjectRecord& deployment, const Pods& existing, Value& body) {
  const PodRecord* newest = nullptr;
  for (const PodRecord* pod : existing) {
    const bool is_newer = newest == nullptr || pod->spec.created >= newest->spec.created;
    if (pod->facts.controller_name && pod->is_active() && is_newer) newest = pod;
  }
  if (newest != nullptr) {
    body = editor_.set(body, {"metadata", "labels", hash_label}, newest->labels()[hash_label]);
    return newest->facts.controller_name;
  }

  const std::string revision = revision_of(deployment.name.text());
  const Value name = editor_.text(std::string(deployment.name.text()) + "-" + revision);
  body = editor_.set(body, {"metadata", "labels", hash_label}, editor_.text(revision));
  add_revision(deployment, name, editor_.text(revision));
  return name;
}

void PodMaker::add_revision(const ObjectRecord& workload, Value name, Value hash) {
  const bool is_deployment = workload.builtin() == Builtin::deployment;
  const KindInfo& kind = kinds_.of(is_deployment ? Builtin::replica_set : Builtin::controller_revision);
  if (store_.find(kind, workload.space, name) != nullptr) return;
  ObjectRecord revision{&kind, workload.space, name, {}, workload.location, true, workload.pod_body};
  revision.pod_template = workload.pod_template;
  revision.digests = editor_.set(workload.digests, {"lastApplied"}, {});
  Value fields =
      editor_.set({}, {"metadata", "ownerReferences"}, owners("apps/v1", workload.kind->name, workload.name));
  if (is_deployment) {
    fields = editor_.set(fields, {"metadata", "labels"},
                         editor_.set(workload.pod_body["metadata"]["labels"], {hash_label}, hash));
    fields = editor_.set(fields, {"spec", "selector"},
                         editor_.set(workload.fields["spec"]["selector"], {"matchLabels", hash_label}, hash));
  }
  revision.fields = fields;
  store_.put(revision);
}

Value PodMaker::with_daemon_tolerations(Value body) {
  std::vector<Value> more;
  const auto tolerate = [&](std::string_view condition, std::string_view effect) {
    const Value key = editor_.text("node.kubernetes.io/" + std::string(condition));
    more.push_back(
        editor_.object({{"effect", editor_.text(effect)}, {"key", key}, {"operator", editor_.text("Exists")}}));
  };
  for (const std::string_view condition : {"not-ready", "unreachable"}) tolerate(condition, "NoExecute");
  for (const std::string_view condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    tolerate(condition, "NoSchedule");
  }
  if (body["spec"]["hostNetwork"].is_true()) tolerate("network-unavailable", "NoSchedule");
  return editor_.set(body, {"spec", "tolerations"}, editor_.add(body["spec"]["tolerations"], more));
}

Value PodMaker::numbered_name(const ReplicaTemplate& source, int64_t ordinal) {
  return editor_.text(std::string(source.name.text()) + "-" + std::to_string(ordinal));
}

const PodRecord& PodMaker::add_next(ReplicaTemplate& source) {
  while (store_.find_pod(source.space, numbered_name(source, source.next_ordinal)) != nullptr) ++source.next_ordinal;
  return add_numbered(source, source.next_ordinal++);
}

const PodRecord& PodMaker::add_numbered(const ReplicaTemplate& source, int64_t ordinal) {
  const Value name = numbered_name(source, ordinal);
  Value body = source.pod_body;
  const auto label = [&](Value labels) {
    body = editor_.set(body, {"metadata", "labels"}, editor_.fill(labels, body["metadata"]["labels"]));
  };
  if (source.builtin == Builtin::stateful_set) {
    label(editor_.object({{"apps.kubernetes.io/pod-index", editor_.text(std::to_string(ordinal))},
                          {"statefulset.kubernetes.io/pod-name", name}}));
    body = with_claims(source, body, name);
  } else if (source.is_indexed) {
    label(editor_.object({{"batch.kubernetes.io/job-completion-index", editor_.text(std::to_string(ordinal))}}));
  }
  return add(source, name, body);
}

/// A claim template replaces the volume that has the same name.
Value PodMaker::with_claims(const ReplicaTemplate& source, Value body, Value pod_name) {
  if (source.claim_templates.empty()) return body;
  std::vector<Value> volumes;
  for (const Value claim : source.claim_templates.items()) {
    const Value volume_name = claim["metadata"]["name"];
    if (!volume_name) source.subject.fail("spec.volumeClaimTemplates[].metadata.name", "is missing");
    const Value name = editor_.text(std::string(volume_name.text()).append("-").append(pod_name.text()));
    add_claim(claim, source.space, name, source.subject.location);
    volumes.push_back(
        editor_.object({{"name", volume_name}, {"persistentVolumeClaim", editor_.object({{"claimName", name}})}}));
  }
  const auto claims = source.claim_templates.items();
  for (const Value volume : body["spec"]["volumes"].items()) {
    const auto replaces = [volume](Value claim) { return claim["metadata"]["name"] == volume["name"]; };
    if (std::none_of(claims.begin(), claims.end(), replaces)) volumes.push_back(volume);
  }
  return editor_.set(body, {"spec", "volumes"}, editor_.pool().array(volumes));
}

const PodRecord& PodMaker::add_daemon(const ReplicaTemplate& source, Value node) {
  const Value by_name = editor_.object(
      {{"key", editor_.text("metadata.name")}, {"operator", editor_.text("In")}, {"values", editor_.array({node})}});
  const Value terms = editor_.array({editor_.object({{"matchFields", editor_.array({by_name})}})});
  std::string name = std::string(source.name.text()).append("-").append(node.text());
  while (store_.find_pod(source.space, editor_.text(name)) != nullptr) name += "-new";
  return add(
      source, editor_.text(name),
      editor_.set(source.pod_body, {"spec", "affinity", "nodeAffinity", required_terms, "nodeSelectorTerms"}, terms));
}

const PodRecord& PodMaker::add(const ReplicaTemplate& source, Value name, Value body) {
  if (!source.admitted) body = admission_.admit_pod(body, source.space, source.subject, source.classes_exist);
  PodRecord pod{{source.space, name, body, source.node}, source.facts, source.subject.location, true};
  pod.facts.is_new = true;
  pod.facts.is_ready = static_cast<bool>(source.node);
  add_ephemeral_claims(pod);
  add_resource_claims(pod, true);
  return store_.put(pod);
}

void PodMaker::add_resource_claims(PodRecord& pod, bool is_new) {
  if (pod.spec.body["spec"]["resourceClaims"].empty()) return;
  pod.spec.body = add_device_claims(editor_, kinds_, store_, pod,
                                    owners("v1", kinds_.of(Builtin::pod).name, pod.spec.name), is_new);
}

void PodMaker::add_ephemeral_claims(const PodRecord& pod) {
  for (const Value volume : pod.spec.body["spec"]["volumes"].items()) {
    const Value claim = volume["ephemeral"]["volumeClaimTemplate"];
    if (!claim) continue;
    add_claim(
        editor_.set(claim, {"metadata", "ownerReferences"}, owners("v1", kinds_.of(Builtin::pod).name, pod.spec.name)),
        pod.spec.space, editor_.text(ephemeral_claim_name(pod.spec.name, volume)), pod.location);
  }
}

void PodMaker::add_claim(Value claim, Value space, Value name, Location location) {
  const KindInfo& kind = kinds_.of(Builtin::claim);
  if (kind.is_read && store_.find(kind, space, name) == nullptr)
    store_.put(ObjectRecord{&kind, space, name, claim, location});
}

Value PodMaker::owners(std::string_view api_version, Value kind, Value name) {
  return editor_.array({editor_.object({{"apiVersion", editor_.text(api_version)},
                                        {"controller", editor_.pool().boolean(true)},
                                        {"kind", kind},
                                        {"name", name}})});
}

}  // namespace hoist::manifest
