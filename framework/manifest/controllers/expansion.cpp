#include "manifest/controllers/expansion.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "manifest/controllers/daemon_nodes.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

/// The pods that one workload lacks. These are counted before any is made, so that too many are refused quickly.
struct MissingPods {
  const ObjectRecord* workload = nullptr;
  ReplicaTemplate source;
  int64_t count = 0;         ///< for a StatefulSet, the ordinals to look at
  std::vector<Value> nodes;  ///< for a DaemonSet
};

/// The node that a DaemonSet's pod is on, or is meant for.
Value node_of_daemon(const PodRecord& pod) {
  if (pod.spec.node) return pod.spec.node;
  const Value terms = pod.spec.body["spec"]["affinity"]["nodeAffinity"][required_terms]["nodeSelectorTerms"];
  return terms.at(0)["matchFields"].at(0)["values"].at(0);
}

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

std::vector<MissingPods> find_missing_pods(const Store& store, const Ownership& ownership, PodMaker& maker,
                                           int64_t max_replicas, Warnings& warnings) {
  std::vector<MissingPods> missing_pods;
  int64_t total = 0;
  // The ReplicaSets that this adds to the store are not to be expanded in turn.
  for (size_t i = 0, given = store.objects().size(); i < given; ++i) {
    const ObjectRecord& workload = store.objects()[i];
    if (!is_workload(workload.builtin()) || ownership.makes_no_pods(workload)) continue;
    const Pods pods = ownership.pods_of(workload);
    const bool by_node = workload.builtin() == Builtin::daemon_set;
    const bool by_ordinal = workload.builtin() == Builtin::stateful_set;
    const int64_t missing = ownership.missing(workload, by_node || by_ordinal ? Pods() : pods);
    if (workload.is_update && !pods.empty()) {
      warnings.add(workload.subject(), {},
                   "its pods in the input stay as they are; only missing ones follow the new template");
    }
    if (missing == 0) continue;

    MissingPods& lacking =
        missing_pods.emplace_back(MissingPods{&workload, maker.template_of(workload, pods), missing});
    if (by_node) {
      lacking.nodes = nodes_without_daemon(store, lacking.source, pods);
      lacking.count = static_cast<int64_t>(lacking.nodes.size());
    }
    total += lacking.count;
    if (total > max_replicas) {
      workload.subject().fail({}, "its " + std::to_string(lacking.count) +
                                      " replicas take the workloads past the limit of " + std::to_string(max_replicas) +
                                      " pods in all");
    }
  }
  return missing_pods;
}

void add_replica(const Store& store, PodMaker& maker, MissingPods& lacking, int64_t index) {
  ReplicaTemplate& source = lacking.source;
  if (source.builtin == Builtin::daemon_set) {
    maker.add_daemon(source, lacking.nodes[index]);
  } else if (source.builtin == Builtin::stateful_set) {
    const int64_t ordinal = source.next_ordinal + index;
    const PodRecord* existing = store.find_pod(source.space, maker.numbered_name(source, ordinal));
    if (existing == nullptr || existing->facts.is_finished) maker.add_numbered(source, ordinal);
  } else {
    maker.add_next(source);
  }
}

}  // namespace

Pods expand_workloads(const Store& store, const Ownership& ownership, PodMaker& maker, const model::ValuePool& pool,
                      int64_t max_replicas, Warnings& warnings) {
  const size_t given = store.pods().size();
  const size_t most_bytes = pool.bytes() + max_expansion_bytes;
  std::vector<MissingPods> missing_pods = find_missing_pods(store, ownership, maker, max_replicas, warnings);

  // A StatefulSet's pods have fixed names, so they are made first. Other pods take whatever names are still free.
  std::vector<std::pair<size_t, size_t>> made(missing_pods.size());
  for (const bool stateful : {true, false}) {
    for (size_t i = 0; i < missing_pods.size(); ++i) {
      MissingPods& lacking = missing_pods[i];
      if ((lacking.source.builtin == Builtin::stateful_set) != stateful) continue;
      const size_t first = store.pods().size();
      for (int64_t replica = 0; replica < lacking.count; ++replica) {
        add_replica(store, maker, lacking, replica);
        if (pool.bytes() <= most_bytes) continue;
        lacking.source.subject.fail({}, "its replicas take the workloads past the limit of " +
                                            std::to_string(max_expansion_bytes >> 20) + " MiB in all");
      }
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
  }
  append(next, given);
  return ordered;
}

}  // namespace hoist::manifest
