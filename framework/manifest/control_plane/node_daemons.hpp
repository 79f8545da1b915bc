#pragma once

#include <map>
#include <span>
#include <unordered_set>

#include "manifest/control_plane/control_plane.hpp"
#include "manifest/controllers/daemon_nodes.hpp"

namespace hoist::manifest {

/// Makes the pods that a node which is not in the input would get: those of the input's DaemonSets, and copies of the
/// DaemonSets' pods and static pods whose source the input lacks.
class NodeDaemons {
 public:
  /// The control plane must have started.
  explicit NodeDaemons(ControlPlane& plane);

  std::vector<Daemon> make(const model::NodeSpec& node, std::span<const Value> siblings);
  /// What its drivers would publish for the node: copies of the CSINode and the ResourceSlices of the node `like`.
  std::vector<model::ObjectSpec> copy_objects(Value node, Value like);

 private:
  struct Source {
    ReplicaTemplate pods;
    DaemonNodes wanted;
    std::optional<size_t> position;     ///< see Daemon
    std::unordered_set<Value> nodes{};  ///< without a position: where its pods are
  };

  void infer_from_pods();
  bool serves(const Source& source, const NodeRecord& node, std::span<const Value> siblings) const;

  ControlPlane& plane_;
  std::vector<Source> sources_;
  std::multimap<Value, const ObjectRecord*> objects_of_node_;
};

}  // namespace hoist::manifest
