#pragma once

#include <hoist/abi/cluster.h>

#include "manifest/input.hpp"
#include "manifest/store/diagnostics.hpp"
#include "manifest/store/kinds.hpp"

/// Objects as they are kept until all input is read. A pod's *body* is the part that admission and the plugins read,
/// without the pod's name and node. Replicas share one body, so whatever is derived from a body is worked out once.
namespace hoist::manifest {

struct NodeRecord {
  model::NodeSpec spec;
  Value taints;
  bool has_status = false;
};

struct PodRecord {
  model::PodSpec spec;  ///< its body is not yet admitted, nor cut down to the fields that plugins declared
  PodFacts facts;
  Location location;
  bool admitted = false;
  bool succeeded = false;
  bool removed = false;  ///< admission refused the pod, or its controller deleted it; it then counts as finished

  Value labels() const { return spec.body["metadata"]["labels"]; }
  bool is_active() const { return !facts.is_finished && (spec.flags & HOIST_POD_TERMINATING) == 0; }
  Subject subject() const { return {location, "Pod", spec.space.text(), spec.name.text()}; }
};

struct ObjectRecord {
  const KindInfo* kind = nullptr;
  Value space;
  Value name;
  Value fields;  ///< KindInfo::fields
  Location location;
  bool admitted = false;

  // Only workloads have these.
  Value pod_body;
  Value node;              ///< the template's spec.nodeName
  size_t pods_before = 0;  ///< how many pods precede the workload in the input
  bool is_update = false;  ///< this manifest replaced a workload that was admitted

  bool refused = false;  ///< admission refused the object, so it does not exist

  // Only kinds with revisions have these. See decode/digests.hpp.
  Value pod_template;    ///< `pod_body`, with the names of containers and the node
  Value digests;         ///< {spec, lastApplied}; null if the input is a snapshot that has none
  Value digests_before;  ///< those of the admitted workload that this manifest replaced

  Builtin builtin() const { return kind->builtin; }
  Subject subject() const { return {location, kind->name.text(), space.text(), name.text()}; }
};

}  // namespace hoist::manifest
