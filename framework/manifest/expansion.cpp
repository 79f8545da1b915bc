#include "manifest/expansion.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "manifest/daemon_nodes.hpp"
#include "manifest/pod_defaults.hpp"

namespace hoist::manifest {
namespace {

/// What one workload lacks. All are known before any pod is made, so that too many are refused at once.
struct Shortfall {
  const ObjectRecord* workload = nullptr;
  Pattern pattern;
  int64_t count = 0;         ///< for a StatefulSet, the ordinals to look at
  std::vector<Value> nodes;  ///< for a DaemonSet
};

/// The node that a DaemonSet's pod is on, or is meant for.
Value node_of_daemon(const PodRecord& pod) {
  if (pod.spec.node) return pod.spec.node;
  const Value terms = pod.spec.body["spec"]["affinity"]["nodeAffinity"][required_terms]["nodeSelectorTerms"];
  return terms.at(0)["matchFields"].at(0)["values"].at(0);
}

std::vector<Value> nodes_without_daemon(const Store& store, const Pattern& pattern, const Pods& pods) {
  std::unordered_set<Value> served;
  for (const PodRecord* pod : pods) {
    if (!pod->facts.is_finished) served.insert(node_of_daemon(*pod));
  }
  const DaemonNodes wanted(pattern.draft["spec"]);
  std::vector<Value> nodes;
  for (const NodeRecord& node : store.nodes()) {
    const Value name = node.spec.name;
    if (served.contains(name) || (pattern.node && pattern.node != name)) continue;
    if (wanted.contains(node)) nodes.push_back(name);
  }
  return nodes;
}

std::vector<Shortfall> find_shortfalls(const Store& store, const Census& census, PodMaker& maker, int64_t max_replicas,
                                       Warnings& warnings) {
  std::vector<Shortfall> shortfalls;
  int64_t total = 0;
  // The ReplicaSets that this adds to the store are not to be expanded in turn.
  for (size_t i = 0, given = store.objects().size(); i < given; ++i) {
    const ObjectRecord& workload = store.objects()[i];
    if (!is_workload(workload.role()) || census.is_idle(workload)) continue;
    const Pods pods = census.pods_of(workload);
    const bool by_node = workload.role() == Role::daemon_set;
    const bool by_ordinal = workload.role() == Role::stateful_set;
    const int64_t missing = census.missing(workload, by_node || by_ordinal ? Pods() : pods);
    if (workload.is_update && !pods.empty()) {
      warnings.add(workload.subject(), {},
                   "its pods in the input stay as they are; only missing ones follow the new template");
    }
    if (missing == 0) continue;

    Shortfall& shortfall = shortfalls.emplace_back(Shortfall{&workload, maker.pattern(workload, pods), missing});
    if (by_node) {
      shortfall.nodes = nodes_without_daemon(store, shortfall.pattern, pods);
      shortfall.count = static_cast<int64_t>(shortfall.nodes.size());
    }
    total += shortfall.count;
    if (total > max_replicas) {
      workload.subject().fail({}, "its " + std::to_string(shortfall.count) +
                                      " replicas take the workloads past the limit of " + std::to_string(max_replicas) +
                                      " pods in all");
    }
  }
  return shortfalls;
}

void add_replica(const Store& store, PodMaker& maker, Shortfall& shortfall, int64_t index) {
  Pattern& pattern = shortfall.pattern;
  if (pattern.role == Role::daemon_set) {
    maker.add_daemon(pattern, shortfall.nodes[index]);
  } else if (pattern.role == Role::stateful_set) {
    const int64_t ordinal = pattern.next_ordinal + index;
    const PodRecord* existing = store.find_pod(pattern.space, maker.numbered_name(pattern, ordinal));
    if (existing == nullptr || existing->facts.is_finished) maker.add_numbered(pattern, ordinal);
  } else {
    maker.add_next(pattern);
  }
}

}  // namespace

Pods expand_workloads(const Store& store, const Census& census, PodMaker& maker, const model::ValuePool& pool,
                      int64_t max_replicas, Warnings& warnings) {
  const size_t given = store.pods().size();
  const size_t most_bytes = pool.bytes() + max_expansion_bytes;
  std::vector<Shortfall> shortfalls = find_shortfalls(store, census, maker, max_replicas, warnings);

  // A StatefulSet's pods must have their names, so they go first. Others take names that are free.
  std::vector<std::pair<size_t, size_t>> made(shortfalls.size());
  for (const bool stateful : {true, false}) {
    for (size_t i = 0; i < shortfalls.size(); ++i) {
      Shortfall& shortfall = shortfalls[i];
      if ((shortfall.pattern.role == Role::stateful_set) != stateful) continue;
      const size_t first = store.pods().size();
      for (int64_t replica = 0; replica < shortfall.count; ++replica) {
        add_replica(store, maker, shortfall, replica);
        if (pool.bytes() <= most_bytes) continue;
        shortfall.pattern.subject.fail({}, "its replicas take the workloads past the limit of " +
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
  for (size_t i = 0; i < shortfalls.size(); ++i) {
    const size_t before = shortfalls[i].workload->pods_before;
    append(std::exchange(next, before), before);
    append(made[i].first, made[i].second);
  }
  append(next, given);
  return ordered;
}

}  // namespace hoist::manifest
