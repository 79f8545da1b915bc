#include "manifest/pod_maker.hpp"

#include <algorithm>
#include <vector>

#include "manifest/pod_defaults.hpp"
#include "manifest/specs.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view hash_label = "pod-template-hash";

/// Stands in for the hash of a template. It depends on the name alone, so on neither the file's form nor the profile.
std::string revision_of(std::string_view name) {
  uint32_t hash = 2166136261U;  // FNV-1a
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  std::string revision = std::to_string(hash);
  for (char& digit : revision) digit = "bcdf456789"[digit - '0'];
  return revision;
}

}  // namespace

Pattern PodMaker::pattern(const ObjectRecord& workload, const Pods& existing) {
  const Value spec = workload.fields["spec"];
  Value draft = workload.draft;
  PodFacts facts{workload.kind->name, workload.name};
  std::string_view api_version = "apps/v1";
  switch (workload.role()) {
    case Role::deployment:
      facts = {kinds_.of(Role::replica_set).name, replica_set_of(workload, existing, draft)};
      break;
    case Role::replication_controller:
      api_version = "v1";
      break;
    case Role::daemon_set:
      draft = with_daemon_tolerations(draft);
      break;
    case Role::job:
    case Role::cron_job:
      api_version = "batch/v1";
      facts.controller_kind = kinds_.of(Role::job).name;
      draft = editor_.set_default(draft, {"metadata", "labels", "job-name"}, workload.name.text());
      draft = editor_.set_default(draft, {"metadata", "labels", "batch.kubernetes.io/job-name"}, workload.name.text());
      break;
    default:
      break;
  }
  const Value references = owners(api_version, facts.controller_kind, facts.controller_name);
  return {.subject = workload.subject(),
          .role = workload.role(),
          .space = workload.space,
          .name = workload.name,
          .draft = editor_.set(draft, {"metadata", "ownerReferences"}, references),
          .node = workload.node,
          .claim_templates = spec["volumeClaimTemplates"],
          .is_indexed =
              (workload.role() == Role::cron_job ? spec["jobTemplate"]["spec"] : spec)["completionMode"] == "Indexed",
          .facts = facts,
          .trusted = workload.admitted,
          .next_ordinal = spec["ordinals"]["start"].integer().value_or(0)};
}

Pattern PodMaker::pattern(const PodRecord& pod) {
  return {.subject = pod.subject(),
          .space = pod.spec.space,
          .name = pod.spec.name,
          .draft = pod.spec.body,
          .facts = {pod.facts.controller_kind, pod.facts.controller_name},
          .trusted = pod.admitted,
          .admitted = pod.admitted};
}

Value PodMaker::replica_set_of(const ObjectRecord& deployment, const Pods& existing, Value& draft) {
  const PodRecord* newest = nullptr;
  for (const PodRecord* pod : existing) {
    const bool is_newer = newest == nullptr || pod->spec.created >= newest->spec.created;
    if (pod->facts.controller_name && pod->is_active() && is_newer) newest = pod;
  }
  if (newest != nullptr) {
    draft = editor_.set(draft, {"metadata", "labels", hash_label}, newest->labels()[hash_label]);
    return newest->facts.controller_name;
  }

  const std::string revision = revision_of(deployment.name.text());
  const Value name = editor_.text(std::string(deployment.name.text()) + "-" + revision);
  draft = editor_.set(draft, {"metadata", "labels", hash_label}, editor_.text(revision));
  const Value metadata =
      editor_.object({{"labels", draft["metadata"]["labels"]},
                      {"ownerReferences", owners("apps/v1", deployment.kind->name, deployment.name)}});
  const Value spec =
      editor_.set(deployment.fields["spec"], {"selector", "matchLabels", hash_label}, editor_.text(revision));
  store_.put(ObjectRecord{&kinds_.of(Role::replica_set), deployment.space, name,
                          editor_.object({{"metadata", metadata}, {"spec", spec}}), deployment.place, true});
  return name;
}

Value PodMaker::with_daemon_tolerations(Value draft) {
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
  if (draft["spec"]["hostNetwork"].is_true()) tolerate("network-unavailable", "NoSchedule");
  return editor_.set(draft, {"spec", "tolerations"}, editor_.add(draft["spec"]["tolerations"], more));
}

Value PodMaker::numbered_name(const Pattern& pattern, int64_t ordinal) {
  return editor_.text(std::string(pattern.name.text()) + "-" + std::to_string(ordinal));
}

const PodRecord& PodMaker::add_next(Pattern& pattern) {
  while (store_.find_pod(pattern.space, numbered_name(pattern, pattern.next_ordinal)) != nullptr)
    ++pattern.next_ordinal;
  return add_numbered(pattern, pattern.next_ordinal++);
}

const PodRecord& PodMaker::add_numbered(const Pattern& pattern, int64_t ordinal) {
  const Value name = numbered_name(pattern, ordinal);
  Value draft = pattern.draft;
  const auto label = [&](Value labels) {
    draft = editor_.set(draft, {"metadata", "labels"}, editor_.fill(labels, draft["metadata"]["labels"]));
  };
  if (pattern.role == Role::stateful_set) {
    label(editor_.object({{"apps.kubernetes.io/pod-index", editor_.text(std::to_string(ordinal))},
                          {"statefulset.kubernetes.io/pod-name", name}}));
    draft = with_claims(pattern, draft, name);
  } else if (pattern.is_indexed) {
    label(editor_.object({{"batch.kubernetes.io/job-completion-index", editor_.text(std::to_string(ordinal))}}));
  }
  return add(pattern, name, draft);
}

/// A claim template takes the place of a volume with its name.
Value PodMaker::with_claims(const Pattern& pattern, Value draft, Value pod_name) {
  if (pattern.claim_templates.empty()) return draft;
  std::vector<Value> volumes;
  for (const Value claim : pattern.claim_templates.items()) {
    const Value volume_name = claim["metadata"]["name"];
    if (!volume_name) pattern.subject.fail("spec.volumeClaimTemplates[].metadata.name", "is missing");
    const Value name = editor_.text(std::string(volume_name.text()).append("-").append(pod_name.text()));
    add_claim(claim, pattern.space, name, pattern.subject.place);
    volumes.push_back(
        editor_.object({{"name", volume_name}, {"persistentVolumeClaim", editor_.object({{"claimName", name}})}}));
  }
  const auto claims = pattern.claim_templates.items();
  for (const Value volume : draft["spec"]["volumes"].items()) {
    const auto replaces = [volume](Value claim) { return claim["metadata"]["name"] == volume["name"]; };
    if (std::none_of(claims.begin(), claims.end(), replaces)) volumes.push_back(volume);
  }
  return editor_.set(draft, {"spec", "volumes"}, editor_.pool().array(volumes));
}

void PodMaker::add_daemon(const Pattern& pattern, Value node) {
  const Value by_name = editor_.object(
      {{"key", editor_.text("metadata.name")}, {"operator", editor_.text("In")}, {"values", editor_.array({node})}});
  const Value terms = editor_.array({editor_.object({{"matchFields", editor_.array({by_name})}})});
  std::string name = std::string(pattern.name.text()).append("-").append(node.text());
  while (store_.find_pod(pattern.space, editor_.text(name)) != nullptr) name += "-new";
  add(pattern, editor_.text(name),
      editor_.set(pattern.draft, {"spec", "affinity", "nodeAffinity", required_terms, "nodeSelectorTerms"}, terms));
}

const PodRecord& PodMaker::add(const Pattern& pattern, Value name, Value draft) {
  if (!pattern.admitted) draft = admission_.admit_pod(draft, pattern.space, pattern.subject, pattern.trusted);
  PodRecord pod{{pattern.space, name, draft, pattern.node}, pattern.facts, pattern.subject.place, true};
  pod.facts.is_ready = static_cast<bool>(pattern.node);
  add_ephemeral_claims(pod);
  return store_.put(pod);
}

void PodMaker::add_ephemeral_claims(const PodRecord& pod) {
  for (const Value volume : pod.spec.body["spec"]["volumes"].items()) {
    const Value claim = volume["ephemeral"]["volumeClaimTemplate"];
    if (!claim) continue;
    add_claim(
        editor_.set(claim, {"metadata", "ownerReferences"}, owners("v1", kinds_.of(Role::pod).name, pod.spec.name)),
        pod.spec.space, editor_.text(ephemeral_claim_name(pod.spec.name, volume)), pod.place);
  }
}

void PodMaker::add_claim(Value claim, Value space, Value name, Place place) {
  const KindInfo& kind = kinds_.of(Role::claim);
  if (kind.is_read && store_.find(kind, space, name) == nullptr)
    store_.put(ObjectRecord{&kind, space, name, claim, place});
}

Value PodMaker::owners(std::string_view api_version, Value kind, Value name) {
  return editor_.array({editor_.object({{"apiVersion", editor_.text(api_version)},
                                        {"controller", editor_.pool().boolean(true)},
                                        {"kind", kind},
                                        {"name", name}})});
}

}  // namespace hoist::manifest
