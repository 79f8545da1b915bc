#include "offline/plan/node_types.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "document/document.hpp"
#include "manifest/reader.hpp"
#include "model/input_error.hpp"
#include "offline/plan/interest.hpp"
#include "offline/plan/node_labels.hpp"

namespace hoist::offline::planning {
namespace {

constexpr Price highest_price = 10'000'000;

[[noreturn]] void fail(const std::string& where, const model::NodeSpec& node, std::string_view key,
                       const std::string& cause) {
  throw model::InputError(where + "Node " + std::string(node.name.text()) + ": metadata.annotations[" +
                          std::string(key) + "]: " + cause);
}

std::optional<Price> annotated_price(const model::NodeSpec& node, const std::string& where = "") {
  const Value given = node.body["metadata"]["annotations"][price_key];
  if (!given) return std::nullopt;
  const double price = parse_number<double>(given.text()).value_or(-1);
  if (std::isnan(price) || price < 0 || price > highest_price) {
    fail(where, node, price_key,
         "expected a number from 0 to " + std::to_string(highest_price) + ", such as \"1.54\", found " +
             document::quote(given.text()));
  }
  return std::llround(price * price_unit);
}

NodeType type_from(const model::NodeSpec& node, const std::string& where) {
  constexpr std::array known{price_key, most_key};
  const Value annotations = node.body["metadata"]["annotations"];
  for (const auto [key, value] : annotations.members()) {
    if (key.text().starts_with("hoist.dev/") && std::ranges::find(known, key.text()) == known.end())
      fail(where, node, key.text(),
           "is unknown; a node type has " + std::string(price_key) + ", and may have " + std::string(most_key));
  }
  const std::optional<Price> price = annotated_price(node, where);
  if (!price) fail(where, node, price_key, "is missing; each node type needs a price, such as \"1.54\"");
  NodeType type{node, *price};
  if (const Value most = annotations[most_key]) {
    if (most.integer().value_or(-1) < 0)
      fail(where, node, most_key, "expected a whole number, found " + document::quote(most.text()));
    type.most = static_cast<uint32_t>(std::min<int64_t>(most.integer().value_or(0), most_new_nodes));
  }
  return type;
}

/// In cores. Clouds charge about as much for 8Gi of memory as for a core, and for a GPU as for dozens of cores.
double size_of(const model::NodeSpec& node) {
  constexpr double bytes_per_core = 8.0 * (1 << 30);
  constexpr double cores_per_gpu = 32;
  double size = 0;
  for (const auto [name, value] : node.body["allocatable"].members()) {
    const auto amount = static_cast<double>(value.integer().value_or(0));
    if (name == "cpu") size += amount / 1000;
    if (name == "memory") size += amount / bytes_per_core;
    if (name.text().ends_with("/gpu")) size += amount * cores_per_gpu;
  }
  return std::clamp(std::round(size * 10) / 10, 0.1, double{highest_price});
}

/// How surely the node is of the type, or 0 if it is not.
int likeness(const model::NodeSpec& node, const model::NodeSpec& type) {
  const Value instance = instance_type_of(node);
  const bool has_its_name = instance && (instance == type.name || instance == instance_type_of(type));
  const bool has_other_name = instance && instance_type_of(type) && !has_its_name;
  if (has_other_name || is_spot(node) != is_spot(type)) return 0;
  if (!has_its_name && node.body["allocatable"] != type.body["allocatable"]) return 0;
  return 1 + (has_its_name ? 4 : 0) + (pool_of(node) == pool_of(type) ? 2 : 0) +
         (zone_of(node) == zone_of(type) ? 1 : 0);
}

std::optional<Price> known_price(const model::NodeSpec& node, std::span<const NodeType> types) {
  if (const std::optional<Price> own = annotated_price(node)) return own;
  const auto likest =
      std::ranges::max_element(types, {}, [&](const NodeType& type) { return likeness(node, type.node); });
  if (likest == types.end() || likeness(node, likest->node) == 0) return std::nullopt;
  return likest->price;
}

}  // namespace

std::vector<NodeType> read_node_types(model::ValuePool& pool, model::Interest interest,
                                      const std::filesystem::path& path, std::vector<std::string>& warnings) {
  interest.node.add("metadata.annotations");
  manifest::Reader reader(pool, interest, {.require_nodes = false});
  reader.add_path(path);
  const manifest::Input input = reader.finish();
  const std::string where = "--node-types " + path.string() + ": ";
  if (input.snapshot.nodes.empty())
    throw model::InputError(where + "has no Node; a type is a Node with the annotation " + std::string(price_key));

  warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
  const auto is_given = [](const model::ObjectSpec& object) { return object.kind != "Namespace"; };
  if (!input.snapshot.pods.empty() || !input.skipped.empty() || std::ranges::any_of(input.snapshot.objects, is_given))
    warnings.push_back(where + "only its Nodes are read; give other objects with -f");
  std::vector<NodeType> types;
  for (const model::NodeSpec& node : input.snapshot.nodes) types.push_back(type_from(node, where));
  return types;
}

NodePrices price_nodes(std::span<const model::NodeSpec> nodes, std::span<const NodeType> types) {
  double known_prices = 0;
  double known_sizes = 0;
  const auto learn = [&](const model::NodeSpec& node, Price price) {
    known_prices += static_cast<double>(price);
    known_sizes += size_of(node);
  };
  for (const NodeType& type : types) learn(type.node, type.price);
  std::vector<std::optional<Price>> known;
  for (const model::NodeSpec& node : nodes) {
    if (const std::optional<Price>& price = known.emplace_back(known_price(node, types))) learn(node, *price);
  }

  const double per_core = known_prices > 0 ? known_prices / known_sizes : double{price_unit};
  NodePrices result;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const double estimate = std::min(size_of(nodes[i]) * per_core, static_cast<double>(highest_price * price_unit));
    result.prices.push_back(known[i].value_or(std::llround(estimate)));
    result.estimated += known[i] ? 0 : 1;
  }
  return result;
}

model::NodeSpec make_node(model::ValuePool& pool, const NodeType& type, Value name) {
  const Value body = pool.with(type.node.body, {"metadata", "annotations", most_key}, {});
  return {name, pool.with(body, {"metadata", "labels", hostname_label}, name)};
}

}  // namespace hoist::offline::planning
