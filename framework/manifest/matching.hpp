#pragma once

#include <hoist/value.hpp>

#include "manifest/records.hpp"

/// Selection, as far as controllers do it themselves. Whether a pod may go on a node is the plugins' to say.
namespace hoist::manifest {

/// A null selector selects nothing, and an empty one everything.
bool selects(Value selector, Value labels);

/// Whether a DaemonSet wants a pod on `node`: by name, node selector, required node affinity and taints.
bool wants_daemon(Value pod_spec, const NodeRecord& node);

}  // namespace hoist::manifest
