#pragma once

#include <hoist/quantity.hpp>
#include <map>
#include <optional>
#include <unordered_map>

#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// Binds claims as Kubernetes' volume controller and the provisioners do. It keeps track of the volumes that it gave
/// away, and changes nothing in the store. A copy is independent of the original.
class VolumeController {
 public:
  struct Binding {
    ObjectRecord claim;
    ObjectRecord volume;
    bool is_provisioned = false;
  };

  /// Only the volumes that `store` has now are considered.
  VolumeController(Editor& editor, const Kinds& kinds, const Store& store);

  /// Nullopt if the claim is bound already, waits for its first pod, or can get no volume. `more_nodes` are for a
  /// claim whose selected node is not in the store, as that of a plan is not.
  std::optional<Binding> bind(const ObjectRecord& claim, std::span<const model::NodeSpec> more_nodes = {});

 private:
  std::optional<ObjectRecord> take_volume(const ObjectRecord& claim, Value storage_class, bool is_delayed);
  ObjectRecord provision(const ObjectRecord& claim, const ObjectRecord& storage_class, const NodeRecord* node);

  Editor* editor_;
  const Kinds* kinds_;
  const Store* store_;
  /// Volumes that no claim has: by class, then by size and name.
  std::unordered_map<Value, std::map<std::pair<Milli, std::string_view>, ObjectRecord>> available_;
  /// By the namespace and name in their claimRef.
  std::unordered_map<uint64_t, ObjectRecord> reserved_;
};

}  // namespace hoist::manifest
