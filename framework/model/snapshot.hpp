#pragma once

#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <limits>
#include <vector>

namespace hoist::model {

inline constexpr Time never = std::numeric_limits<Time>::max();

/// A node, decoded and defaulted.
struct NodeSpec {
  Value name;
  /// The declared fields, and always `metadata.labels` and `allocatable`: whole numbers by resource name, cpu in
  /// thousandths.
  Value body;

  bool operator==(const NodeSpec&) const = default;
};

/// A pod that has not finished, decoded and admitted.
struct PodSpec {
  Value space;
  Value name;
  /// What its replicas share: the declared fields, and always `metadata.namespace`, `spec.schedulerName` and
  /// `requests`. Those are whole numbers by resource name, cpu in thousandths, without zeros, and with "pods": 1.
  /// A placed pod's `spec.nodeName` is left out, and a resize shows in its containers' requests.
  Value body;
  Value node;       ///< null while it is pending
  Value nominated;  ///< `status.nominatedNodeName`, or null
  int32_t priority = 0;
  uint32_t flags = 0;  ///< HOIST_POD_ flags
  Time created = never;
  Time started = never;

  bool operator==(const PodSpec&) const = default;
};

/// An object of any other kind that a plugin declared.
struct ObjectSpec {
  Value api_version;  ///< as declared
  Value kind;
  Value space;  ///< null if the kind has no namespaces
  Value name;
  Value body;  ///< the declared fields

  bool operator==(const ObjectSpec&) const = default;
};

/// A cluster at one moment, in input order.
struct Snapshot {
  std::vector<NodeSpec> nodes;
  std::vector<PodSpec> pods;
  std::vector<ObjectSpec> objects;
};

}  // namespace hoist::model
