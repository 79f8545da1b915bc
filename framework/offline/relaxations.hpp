#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/value_pool.hpp"

namespace hoist::offline {

/// One rule of a pod's spec that the pod could go without.
struct Relaxation {
  std::string rule;  ///< such as "nodeSelector disk=ssd"
  Value label;       ///< the node's label that the rule is about, or null
  Value claim;       ///< the claim that the rule is about, or null
  /// A pod's body without the rule.
  std::function<Value(Value)> apply;
};

/// The hard rules in a pod's body, other than its requests and tolerations. `pool` must outlive them.
std::vector<Relaxation> relaxations_of(model::ValuePool& pool, Value body, bool is_tied_to_node);

}  // namespace hoist::offline
