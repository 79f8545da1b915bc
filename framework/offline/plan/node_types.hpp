#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "model/field_set.hpp"
#include "model/snapshot.hpp"

namespace hoist::offline::planning {

/// In millionths of the user's unit, so that sums are exact and equal prices are equal.
using Price = int64_t;
inline constexpr Price price_unit = 1'000'000;

/// The most nodes of one type that a plan adds.
inline constexpr uint32_t most_new_nodes = 100'000;

/// A node that can be bought any number of times.
struct NodeType {
  model::NodeSpec node;  ///< with the type's name
  Price price = 0;
  uint32_t most = most_new_nodes;
  std::vector<Value> siblings{};  ///< for a pool of the cluster: its nodes. `node` is modelled on the first.
};

/// The Node objects at `path`, with the fields of `interest`. Throws InputError.
std::vector<NodeType> read_node_types(model::ValuePool& pool, model::Interest interest,
                                      const std::filesystem::path& path, std::vector<std::string>& warnings);

/// A type for each pool of worker nodes, zone by zone. `prices` has one for each node.
std::vector<NodeType> pools_of(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                               std::span<const model::ObjectSpec> objects, std::span<const Price> prices);

struct NodePrices {
  std::vector<Price> prices;  ///< one for each node
  size_t estimated = 0;       ///< how many of them follow only from the node's size
};

/// A node's price is that of its annotation, or else that of the type which the node is of. Failing both, it is an
/// estimate from the node's size, on the scale of the prices that are known. Throws InputError.
NodePrices price_nodes(std::span<const model::NodeSpec> nodes, std::span<const NodeType> types);

/// A node of the type.
model::NodeSpec make_node(model::ValuePool& pool, const NodeType& type, Value name);

}  // namespace hoist::offline::planning
