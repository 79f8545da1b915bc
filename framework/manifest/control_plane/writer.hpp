#pragma once

#include <iosfwd>
#include <span>

#include "manifest/control_plane/control_plane.hpp"

namespace hoist::manifest {

/// Writes a v1 List, one object a line, from which a Reader gets the same cluster again. `cluster` has the nodes and
/// pods, as a scheduler left them; other objects come from the store. Each object is written as admitted.
///
/// The `patches` are made first, and the volume controller then binds the claims that they chose a volume or node for.
void write_cluster(std::ostream& out, ControlPlane& plane, const model::Snapshot& cluster,
                   std::span<const Patch> patches);

}  // namespace hoist::manifest
