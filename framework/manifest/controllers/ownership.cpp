#include "manifest/controllers/ownership.hpp"

#include <algorithm>
#include <array>
#include <hoist/label_selector.hpp>
#include <iterator>

#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

bool has_ended(Value job) {
  constexpr std::array ends{"Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"};
  return job["status"]["completionTime"] || std::any_of(ends.begin(), ends.end(), [job](const char* end) {
           return condition_of(job, end)["status"] == "True";
         });
}

/// How many pods a Job runs at once.
int64_t job_parallelism(Value spec, int64_t succeeded) {
  if (spec["suspend"].is_true()) return 0;
  const int64_t parallelism = spec["parallelism"].integer().value_or(1);
  if (const auto completions = spec["completions"].integer()) return std::min(parallelism, *completions - succeeded);
  return succeeded == 0 ? parallelism : 0;
}

}  // namespace

Value parent_of(Editor& editor, const Kinds& kinds, const Store& store, Builtin child, Value space, Value name) {
  if (const ObjectRecord* known = store.find(kinds.of(child), space, name)) {
    const Value controller = controller_of(known->fields);
    return controller["kind"] == (child == Builtin::job ? "CronJob" : "Deployment") ? controller["name"] : Value();
  }
  return editor.name(name.text().substr(0, name.text().rfind('-')));
}

Value node_of_daemon(const PodRecord& pod) {
  if (pod.spec.node) return pod.spec.node;
  const Value terms = pod.spec.body["spec"]["affinity"]["nodeAffinity"][required_terms]["nodeSelectorTerms"];
  return terms.at(0)["matchFields"].at(0)["values"].at(0);
}

Ownership::Ownership(Editor& editor, const Kinds& kinds, const Store& store)
    : editor_(editor), kinds_(kinds), store_(store) {
  for (const PodRecord& pod : store.pods()) {
    if (pod.removed) continue;
    const Value space = pod.spec.space;
    const Value kind = pod.facts.controller_kind;
    if (!kind) {
      orphans_.add(pod);
      continue;
    }
    owned_[{kind.id(), space.id(), pod.facts.controller_name.id()}].push_back(&pod);
    for (const auto& [builtin, parent] :
         {std::pair(Builtin::replica_set, Builtin::deployment), {Builtin::job, Builtin::cron_job}}) {
      if (kind != kinds.of(builtin).name) continue;
      if (const Value name = parent_of(editor, kinds, store, builtin, space, pod.facts.controller_name)) {
        owned_[{kinds.of(parent).name.id(), space.id(), name.id()}].push_back(&pod);
      }
    }
  }
  for (const ObjectRecord& object : store.objects()) {
    if (object.builtin() != Builtin::job || has_ended(object.fields)) continue;
    const Value parent = parent_of(editor, kinds, store, Builtin::job, object.space, object.name);
    running_.insert({kinds.of(Builtin::cron_job).name.id(), object.space.id(), parent.id()});
  }
}

Pods Ownership::pods_of(const ObjectRecord& workload) const {
  Value selector = workload.fields["spec"]["selector"];
  if (workload.builtin() == Builtin::replication_controller) {
    selector = editor_.object({{"matchLabels", selector.empty() ? workload.pod_body["metadata"]["labels"] : selector}});
  }
  const bool selects_some = !selector["matchLabels"].empty() || !selector["matchExpressions"].empty();
  Pods pods = selects_some ? orphans_.select(workload.space, selector) : Pods();
  const auto owned = owned_.find({workload.kind->name.id(), workload.space.id(), workload.name.id()});
  if (owned == owned_.end()) return pods;
  // A Deployment may have been taken for the owner by name alone: `web`, of the ReplicaSet `web-canary`.
  const LabelSelector selection(selector);
  const bool must_match = selects_some && workload.builtin() == Builtin::deployment;
  std::ranges::copy_if(owned->second, std::back_inserter(pods),
                       [&](const PodRecord* pod) { return !must_match || selection.matches(pod->labels()); });
  return pods;
}

int64_t Ownership::missing(const ObjectRecord& workload, const Pods& pods) const {
  const Value spec = workload.fields["spec"];
  const int64_t active = std::count_if(pods.begin(), pods.end(), [](const PodRecord* pod) { return pod->is_active(); });
  int64_t wanted = spec["replicas"].integer().value_or(1);
  if (workload.builtin() == Builtin::job) {
    const int64_t seen = std::count_if(pods.begin(), pods.end(), [](const PodRecord* pod) { return pod->succeeded; });
    const int64_t succeeded = std::max(seen, workload.fields["status"]["succeeded"].integer().value_or(0));
    wanted = has_ended(workload.fields) ? 0 : job_parallelism(spec, succeeded);
  } else if (workload.builtin() == Builtin::cron_job) {
    // A CronJob that is already in the cluster shows its runs as Jobs. For a new CronJob, one run must fit.
    const bool runs =
        active > 0 || running_.contains({workload.kind->name.id(), workload.space.id(), workload.name.id()});
    wanted =
        workload.admitted || runs || spec["suspend"].is_true() ? 0 : job_parallelism(spec["jobTemplate"]["spec"], 0);
  }
  return std::max<int64_t>(0, wanted - active);
}

bool Ownership::makes_no_pods(const ObjectRecord& workload) const {
  if (!workload.pod_body || workload.fields["metadata"]["deletionTimestamp"]) return true;
  if (workload.builtin() != Builtin::replica_set) return false;
  const Value parent = parent_of(editor_, kinds_, store_, Builtin::replica_set, workload.space, workload.name);
  return store_.find(kinds_.of(Builtin::deployment), workload.space, parent) != nullptr;
}

}  // namespace hoist::manifest
