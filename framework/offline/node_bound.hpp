#pragma once

#include "manifest/input.hpp"
#include "model/value_pool.hpp"

namespace hoist::offline {

/// The pod is there for its node's sake, and never moves to another.
inline bool is_node_bound(const manifest::PodFacts& facts) {
  return facts.is_static || facts.controller_kind == "DaemonSet";
}

/// The body of a pod that can go to only one node, as a DaemonSet makes it.
inline Value tied_to(model::ValuePool& pool, Value body, Value node) {
  Value field = pool.with({}, {"key"}, pool.string("metadata.name"));
  field = pool.with(pool.with(field, {"operator"}, pool.string("In")), {"values"}, pool.array({&node, 1}));
  const Value term = pool.with({}, {"matchFields"}, pool.array({&field, 1}));
  return pool.with(
      body, {"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"},
      pool.array({&term, 1}));
}

}  // namespace hoist::offline
