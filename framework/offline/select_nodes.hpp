#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/snapshot.hpp"
#include "model/value_pool.hpp"

/// These give names in input order, and throw InputError rather than give none.
namespace hoist::offline {

/// A name may have kubectl's "node/" before it.
std::vector<Value> nodes_named(std::span<const model::NodeSpec> nodes, std::span<const std::string> names);

/// `selector` is as for kubectl: "zone=a,tier!=gold", "zone in (a, b)", "gpu", "!gpu".
std::vector<Value> nodes_matching(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                                  std::string_view selector);

/// The `selected` nodes by their value of `label`. Unless some node has such a label, "zone" means the well-known label
/// of zones, and "node" the nodes' names. `flag` is for the error.
std::map<std::string_view, std::vector<Value>> nodes_by_label(std::span<const model::NodeSpec> nodes,
                                                              std::span<const Value> selected, std::string_view label,
                                                              std::string_view flag = "--each");

}  // namespace hoist::offline
