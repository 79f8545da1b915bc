#include "manifest/census.hpp"

#include <algorithm>
#include <array>
#include <hoist/label_selector.hpp>
#include <iterator>

#include "manifest/decoder.hpp"

namespace hoist::manifest {
namespace {

bool has_ended(Value job) {
  constexpr std::array ends{"Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"};
  return job["status"]["completionTime"] || std::any_of(ends.begin(), ends.end(), [job](const char* end) {
           return condition_of(job, end)["status"] == "True";
         });
}

/// How many pods a Job runs at once.
int64_t job_width(Value spec, int64_t succeeded) {
  if (spec["suspend"].is_true()) return 0;
  const int64_t parallelism = spec["parallelism"].integer().value_or(1);
  if (const auto completions = spec["completions"].integer()) return std::min(parallelism, *completions - succeeded);
  return succeeded == 0 ? parallelism : 0;
}

}  // namespace

Census::Census(Editor& editor, const Kinds& kinds, const Store& store) : editor_(editor), kinds_(kinds), store_(store) {
  for (const PodRecord& pod : store.pods()) {
    const Value space = pod.spec.space;
    const Value kind = pod.facts.controller_kind;
    if (!kind) {
      orphans_.add(pod);
      continue;
    }
    owned_[{kind.id(), space.id(), pod.facts.controller_name.id()}].push_back(&pod);
    for (const auto& [role, parent] : {std::pair(Role::replica_set, Role::deployment), {Role::job, Role::cron_job}}) {
      if (kind != kinds.of(role).name) continue;
      if (const Value name = parent_of(role, parent, space, pod.facts.controller_name)) {
        owned_[{kinds.of(parent).name.id(), space.id(), name.id()}].push_back(&pod);
      }
    }
  }
  for (const ObjectRecord& object : store.objects()) {
    if (object.role() != Role::job || has_ended(object.fields)) continue;
    const Value parent = parent_of(Role::job, Role::cron_job, object.space, object.name);
    running_.insert({kinds.of(Role::cron_job).name.id(), object.space.id(), parent.id()});
  }
}

/// Where the input lacks the ReplicaSet or Job, its name tells: it is its parent's, a dash and a suffix.
Value Census::parent_of(Role role, Role parent, Value space, Value name) const {
  if (const ObjectRecord* child = store_.find(kinds_.of(role), space, name)) {
    const Value controller = controller_of(child->fields);
    return controller["kind"] == kinds_.of(parent).name ? controller["name"] : Value();
  }
  return editor_.name(name.text().substr(0, name.text().rfind('-')));
}

Pods Census::pods_of(const ObjectRecord& workload) const {
  Value selector = workload.fields["spec"]["selector"];
  if (workload.role() == Role::replication_controller) {
    selector = editor_.object({{"matchLabels", selector.empty() ? workload.draft["metadata"]["labels"] : selector}});
  }
  const bool selects_some = !selector["matchLabels"].empty() || !selector["matchExpressions"].empty();
  Pods pods = selects_some ? orphans_.select(workload.space, selector) : Pods();
  const auto owned = owned_.find({workload.kind->name.id(), workload.space.id(), workload.name.id()});
  if (owned == owned_.end()) return pods;
  // A Deployment may have been taken for the owner by name alone: `web`, of the ReplicaSet `web-canary`.
  const LabelSelector selection(selector);
  const bool must_match = selects_some && workload.role() == Role::deployment;
  std::ranges::copy_if(owned->second, std::back_inserter(pods),
                       [&](const PodRecord* pod) { return !must_match || selection.matches(pod->labels()); });
  return pods;
}

int64_t Census::missing(const ObjectRecord& workload, const Pods& pods) const {
  const Value spec = workload.fields["spec"];
  const int64_t active = std::count_if(pods.begin(), pods.end(), [](const PodRecord* pod) { return pod->is_active(); });
  int64_t wanted = spec["replicas"].integer().value_or(1);
  if (workload.role() == Role::job) {
    const int64_t seen = std::count_if(pods.begin(), pods.end(), [](const PodRecord* pod) { return pod->succeeded; });
    const int64_t succeeded = std::max(seen, workload.fields["status"]["succeeded"].integer().value_or(0));
    wanted = has_ended(workload.fields) ? 0 : job_width(spec, succeeded);
  } else if (workload.role() == Role::cron_job) {
    // One that is already in the cluster shows its runs as Jobs. For a new one, the question is whether a run fits.
    const bool runs =
        active > 0 || running_.contains({workload.kind->name.id(), workload.space.id(), workload.name.id()});
    wanted = workload.admitted || runs || spec["suspend"].is_true() ? 0 : job_width(spec["jobTemplate"]["spec"], 0);
  }
  return std::max<int64_t>(0, wanted - active);
}

bool Census::is_idle(const ObjectRecord& workload) const {
  if (!workload.draft || workload.fields["metadata"]["deletionTimestamp"]) return true;
  if (workload.role() != Role::replica_set) return false;
  const Value parent = parent_of(Role::replica_set, Role::deployment, workload.space, workload.name);
  return store_.find(kinds_.of(Role::deployment), workload.space, parent) != nullptr;
}

}  // namespace hoist::manifest
