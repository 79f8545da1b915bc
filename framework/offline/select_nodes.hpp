#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/snapshot.hpp"
#include "model/value_pool.hpp"

/// Both give names in input order, and throw InputError rather than give none.
namespace hoist::offline {

/// A name may have kubectl's "node/" before it.
std::vector<Value> nodes_named(std::span<const model::NodeSpec> nodes, std::span<const std::string> names);

/// `selector` is as for kubectl: "zone=a,tier!=gold", "zone in (a, b)", "gpu", "!gpu".
std::vector<Value> nodes_matching(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                                  std::string_view selector);

}  // namespace hoist::offline
