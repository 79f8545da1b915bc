#include "manifest/controllers/expansion.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "manifest/controllers/apply_merge.hpp"
#include "manifest/controllers/daemon_nodes.hpp"
#include "manifest/decode/digests.hpp"

namespace hoist::manifest {
namespace {

std::vector<Value> nodes_without_daemon(const Store& store, const ReplicaTemplate& source, const Pods& pods) {
  std::unordered_set<Value> served;
  for (const PodRecord* pod : pods) {
    if (!pod->facts.is_finished) served.insert(node_of_daemon(*pod));
  }
  const DaemonNodes wanted(source.pod_body["spec"]);
  std::vector<Value> nodes;
  for (const NodeRecord& node : store.nodes()) {
    const Value name = node.spec.name;
    if (served.contains(name) || (source.node && source.node != name)) continue;
    if (wanted.contains(node)) nodes.push_back(name);
  }
  return nodes;
}

/// Whether a pod differs from a template in what most often changes. Neither has been through admission.
bool differs(Value pod_spec, Value template_spec) {
  return pod_spec["containers"] != template_spec["containers"] ||
         pod_spec["nodeSelector"] != template_spec["nodeSelector"];
}

}  // namespace

void Expander::count_toward_limit(const ObjectRecord& workload, int64_t count) {
  if ((total_ += count) <= max_replicas_) return;
  workload.subject().fail({}, "its " + std::to_string(count) + " replicas take the workloads past the limit of " +
                                  std::to_string(max_replicas_) + " pods in all");
}

void Expander::warn_of_unplayed_change(const ObjectRecord& workload, const Pods& pods) {
  const int64_t active = std::ranges::count_if(pods, &PodRecord::is_active);
  if (workload.admitted || active == 0) return;
  const bool rolls = has_revisions(workload.builtin()) && workload.builtin() != Builtin::replica_set;
  const std::string advice = rolls ? "; `hoist rollout --apply` plays the change" : "";

  const Value before = workload.digests_before;
  const bool is_known = before && workload.digests;
  bool may_differ = workload.is_update || std::ranges::any_of(pods, [&](const PodRecord* pod) {
                      return !pod->facts.from_manifest ||
                             (workload.pod_body && differs(pod->spec.body["spec"], workload.pod_body["spec"]));
                    });
  if (is_known) {
    const Value last = before["lastApplied"] ? before["lastApplied"] : as_last_applied(editor_, before["spec"]);
    const Value after = merge_digests(editor_, before["spec"], workload.digests["spec"], last);
    may_differ = template_identity(editor_, after) != template_identity(editor_, before["spec"]);
  }
  if (may_differ) {
    warnings_.add(workload.subject(), {},
                  std::string(is_known ? "its template has changed" : "its template may have changed") +
                      ", but its pods in the input stay as they are, and only missing ones follow the template" +
                      advice);
  } else if (workload.fields["spec"]["replicas"].integer().value_or(active) < active && rolls) {
    warnings_.add(workload.subject(), "spec.replicas", "is below its number of pods, which all stay" + advice);
  }
}

Expander::MissingPods Expander::find_missing(const Ownership& ownership, const ObjectRecord& workload) {
  MissingPods missing{&workload};
  if (workload.builtin() == Builtin::custom_workload) {
    // An operator has already made the pods of a job in a dump, and those that are gone may have finished.
    if (workload.admitted && workload.kind->description["gang"]) return missing;
    missing.sets = custom_.pod_sets(workload);
    custom_.find_existing(workload, missing.sets);
    for (const PodSet& set : missing.sets) {
      missing.count += set.missing();
      missing.existing.insert(missing.existing.end(), set.existing.begin(), set.existing.end());
    }
  } else if (!ownership.makes_no_pods(workload)) {
    missing.existing = ownership.pods_of(workload);
    const bool by_node = workload.builtin() == Builtin::daemon_set;
    const bool by_ordinal = workload.builtin() == Builtin::stateful_set;
    missing.count = ownership.missing(workload, by_node || by_ordinal ? Pods() : missing.existing);
    if (missing.count > 0) missing.source = maker_.template_of(workload, missing.existing);
    if (by_node && missing.count > 0) {
      missing.nodes = nodes_without_daemon(store_, missing.source, missing.existing);
      missing.count = std::ssize(missing.nodes);
    }
  }
  warn_of_unplayed_change(workload, missing.existing);
  count_toward_limit(workload, missing.count);
  return missing;
}

Pods Expander::make(MissingPods& missing, size_t most_bytes) {
  const auto check_size = [&] {
    if (editor_.pool().bytes() <= most_bytes) return;
    missing.workload->subject().fail({}, "its replicas take the workloads past the limit of " +
                                             std::to_string(max_expansion_bytes >> 20) + " MiB in all");
  };
  if (!missing.sets.empty()) return custom_.add_pods(*missing.workload, missing.sets, check_size);

  Pods made;
  ReplicaTemplate& source = missing.source;
  for (int64_t index = 0; index < missing.count; ++index) {
    if (source.builtin == Builtin::daemon_set) {
      made.push_back(&maker_.add_daemon(source, missing.nodes[index]));
    } else if (source.builtin == Builtin::stateful_set) {
      const int64_t ordinal = source.next_ordinal + index;
      const PodRecord* existing = store_.find_pod(source.space, maker_.numbered_name(source, ordinal));
      if (existing == nullptr || existing->facts.is_finished) made.push_back(&maker_.add_numbered(source, ordinal));
    } else {
      made.push_back(&maker_.add_next(source));
    }
    check_size();
  }
  return made;
}

Pods Expander::expand(const Ownership& ownership, const ObjectRecord& workload, Pods& existing) {
  MissingPods missing = find_missing(ownership, workload);
  existing = missing.existing;
  return make(missing, editor_.pool().bytes() + max_expansion_bytes);
}

Pods Expander::expand_all(const Ownership& ownership, const std::function<bool(const ObjectRecord&)>& wanted) {
  const Store& store = store_;
  const size_t given = store.pods().size();
  const size_t most_bytes = editor_.pool().bytes() + max_expansion_bytes;
  std::vector<MissingPods> missing_pods;
  // The ReplicaSets that this adds to the store are not to be expanded in turn.
  for (size_t i = 0, end = store.objects().size(); i < end; ++i) {
    const ObjectRecord& workload = store.objects()[i];
    if (!makes_pods(workload.builtin()) || !wanted(workload)) continue;
    MissingPods missing = find_missing(ownership, workload);
    const bool awaits_nodes = workload.builtin() == Builtin::daemon_set && !ownership.makes_no_pods(workload);
    if (missing.count > 0 || awaits_nodes) missing_pods.push_back(std::move(missing));
  }

  // A StatefulSet's pods have fixed names, so they are made first. Other pods take whatever names are still free.
  std::vector<std::pair<size_t, size_t>> made(missing_pods.size());
  for (const bool stateful : {true, false}) {
    for (size_t i = 0; i < missing_pods.size(); ++i) {
      if ((missing_pods[i].workload->builtin() == Builtin::stateful_set) != stateful) continue;
      const size_t first = store.pods().size();
      make(missing_pods[i], most_bytes);
      made[i] = {first, store.pods().size()};
    }
  }

  Pods ordered;
  ordered.reserve(store.pods().size());
  const auto append = [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) ordered.push_back(&store.pods()[i]);
  };
  size_t next = 0;
  for (size_t i = 0; i < missing_pods.size(); ++i) {
    const size_t before = missing_pods[i].workload->pods_before;
    append(std::exchange(next, before), before);
    append(made[i].first, made[i].second);
    if (missing_pods[i].workload->builtin() == Builtin::daemon_set)
      daemon_sets_.push_back({missing_pods[i].workload, ordered.size()});
  }
  append(next, given);
  if (!daemon_sets_.empty()) ordered_ = ordered;
  return ordered;
}

std::vector<Expander::DaemonSet> Expander::daemon_sets() const {
  std::vector<DaemonSet> sets = daemon_sets_;
  for (DaemonSet& set : sets) {
    set.pods_before = std::ranges::count_if(std::span(ordered_).first(set.pods_before),
                                            [](const PodRecord* pod) { return !pod->facts.is_finished; });
  }
  return sets;
}

}  // namespace hoist::manifest
