#pragma once

#include <hoist/abi/cluster.h>

#include "manifest/diagnostics.hpp"
#include "manifest/input.hpp"
#include "manifest/kinds.hpp"

/// Objects as they are kept until all input is read. A *draft* is the part of a pod that admission and the plugins
/// read. Replicas share one, so what is derived from it is worked out once.
namespace hoist::manifest {

struct NodeRecord {
  model::NodeSpec spec;
  Value taints;
  bool has_status = false;
};

struct PodRecord {
  model::PodSpec spec;  ///< with the draft for a body
  PodFacts facts;
  Place place;
  bool admitted = false;
  bool succeeded = false;

  Value labels() const { return spec.body["metadata"]["labels"]; }
  bool is_active() const { return !facts.is_finished && (spec.flags & HOIST_POD_TERMINATING) == 0; }
  Subject subject() const { return {place, "Pod", spec.space.text(), spec.name.text()}; }
};

struct ObjectRecord {
  const KindInfo* kind = nullptr;
  Value space;
  Value name;
  Value fields;  ///< KindInfo::fields
  Place place;
  bool admitted = false;

  // Of a workload.
  Value draft;
  Value node;              ///< that its template names
  size_t pods_before = 0;  ///< in the input
  bool is_update = false;  ///< it replaced one that was admitted

  Role role() const { return kind->role; }
  Subject subject() const { return {place, kind->name.text(), space.text(), name.text()}; }
};

}  // namespace hoist::manifest
