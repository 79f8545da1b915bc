#pragma once

#include <deque>
#include <unordered_map>

#include "manifest/store/editor.hpp"
#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// Records in input order. A record replaces an earlier one of the same kind, namespace and name.
/// References stay valid as more records are added.
class Store {
 public:
  explicit Store(Editor& editor) : editor_(editor) {}

  /// Returns whether an earlier node was replaced.
  bool put(NodeRecord node);
  const PodRecord& put(const PodRecord& pod);
  void put(ObjectRecord object);
  /// Changes an object as a controller would: unlike `put`, this is not taken for a user's manifest.
  void update(const ObjectRecord& object);

  /// Ignores a pod that is not there.
  void remove_pod(Value space, Value name);

  bool has_node(Value name) const { return node_index_.contains(name); }
  const NodeRecord* find_node(Value name) const;
  /// Does not find a pod that was removed.
  const PodRecord* find_pod(Value space, Value name) const;
  const ObjectRecord* find(const KindInfo& kind, Value space, Value name) const;

  const std::deque<NodeRecord>& nodes() const { return nodes_; }
  const std::deque<PodRecord>& pods() const { return pods_; }
  /// For changing pods in place. Their namespaces and names must stay.
  std::deque<PodRecord>& pods() { return pods_; }
  const std::deque<ObjectRecord>& objects() const { return objects_; }

 private:
  Value keep_state(const ObjectRecord& earlier, Value fields);

  using Index = std::unordered_map<uint64_t, uint32_t>;

  Editor& editor_;
  std::deque<NodeRecord> nodes_;
  std::deque<PodRecord> pods_;
  std::deque<ObjectRecord> objects_;
  std::unordered_map<Value, uint32_t> node_index_;
  Index pod_index_;
  std::unordered_map<const KindInfo*, Index> object_index_;
};

}  // namespace hoist::manifest
