#pragma once

#include <unordered_map>
#include <unordered_set>

#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// Warns when a pod names a node, or a topology key, that the input does not have.
class NodeReferenceCheck {
 public:
  NodeReferenceCheck(const Store& store, Warnings& warnings) : store_(store), warnings_(warnings) {}

  void check(const PodRecord& pod);

 private:
  void check_key(const PodRecord& pod, std::string_view field, Value rule);

  const Store& store_;
  Warnings& warnings_;
  std::unordered_set<uint64_t> seen_rules_;
  /// The label keys of all nodes, collected on first use.
  std::unordered_set<Value> label_keys_;
  bool has_label_keys_ = false;
};

}  // namespace hoist::manifest
