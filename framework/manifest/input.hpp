#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace hoist::manifest {

/// What commands ask about a pod, and the scheduler does not.
struct PodFacts {
  Value controller_kind;  ///< such as "ReplicaSet" or "DaemonSet"; null if nothing would make the pod again
  Value controller_name;
  /// When its last container ended, or else when its deletion is due.
  Time finished = model::never;
  bool is_static = false;    ///< a kubelet's mirror pod
  bool is_finished = false;  ///< Succeeded or Failed
  bool is_ready = false;     ///< healthy, as a disruption budget counts
  bool is_starting = false;  ///< on a node, and still in the phase Pending
};

/// All that a Reader read.
struct Input {
  model::Snapshot snapshot;
  std::vector<PodFacts> facts;  ///< one for each of `snapshot.pods`
  /// Whole sentences that name a place. Users' text in them is escaped.
  std::vector<std::string> warnings;
  /// How many objects there were of each kind that nothing reads.
  std::map<std::string, size_t> skipped;
};

/// A pod or workload, from which more pods can be made.
struct Template {
  Value kind;
  Value name;
  model::PodSpec pod;  ///< the first replica; always pending
};

struct Templates {
  std::vector<Template> templates;
  /// What else plugins read from the file, such as Services, and what its workloads bring, such as ReplicaSets.
  std::vector<model::ObjectSpec> objects;
  std::vector<std::string> warnings;
};

/// One more pod of a Template, with the volume claims that its controllers would make for it.
struct Replica {
  model::PodSpec pod;
  std::vector<model::ObjectSpec> claims;
};

}  // namespace hoist::manifest
