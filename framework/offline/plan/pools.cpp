#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "offline/plan/interest.hpp"
#include "offline/plan/node_labels.hpp"
#include "offline/plan/node_types.hpp"

namespace hoist::offline::planning {
namespace {

/// The members of `object` for which `keep` is true.
template <class Keep>
Value only(model::ValuePool& pool, Value object, const Keep& keep) {
  std::vector<Member> kept;
  std::copy_if(object.members().begin(), object.members().end(), std::back_inserter(kept), keep);
  return pool.object(kept);
}

/// The node's taints, without those that tell of its present state.
Value lasting_taints(model::ValuePool& pool, const model::NodeSpec& node) {
  constexpr std::array<std::string_view, 6> passing{
      "node.kubernetes.io/",    "node.cloudprovider.kubernetes.io/", "ToBeDeletedByClusterAutoscaler",
      "karpenter.sh/disrupted", "karpenter.sh/unregistered",         "DeletionCandidateOfClusterAutoscaler"};
  std::vector<Value> taints;
  for (const Value taint : node.body["spec"]["taints"].items()) {
    const auto is_passing = [&](std::string_view start) { return taint["key"].text().starts_with(start); };
    if (std::ranges::none_of(passing, is_passing)) taints.push_back(taint);
  }
  return taints.empty() ? Value() : pool.array(taints);
}

/// The labels that only tell one node from another: among enough nodes, no two share a value.
std::set<Value> identifying_labels(std::span<const model::NodeSpec> nodes) {
  constexpr size_t enough = 8;
  std::map<Value, std::pair<size_t, std::set<Value>>> uses;
  for (const model::NodeSpec& node : nodes) {
    for (const auto [key, value] : node.body["metadata"]["labels"].members()) {
      ++uses[key].first;
      uses[key].second.insert(value);
    }
  }
  std::set<Value> keys;
  for (const auto& [key, use] : uses) {
    if (key == hostname_label || (use.first >= enough && use.first == use.second.size())) keys.insert(key);
  }
  return keys;
}

int64_t amount_of(const model::NodeSpec& node, std::string_view resource) {
  return node.body["allocatable"][resource].integer().value_or(0);
}

int64_t gibibytes_of(const model::NodeSpec& node) { return (amount_of(node, "memory") + (1 << 29)) >> 30; }

/// What a slice says of its node's model: the driver, how many devices, and what all of them have in common.
Value model_of(model::ValuePool& pool, Value slice) {
  const Value devices = slice["spec"]["devices"];
  const auto is_common = [&](Member attribute) {
    constexpr std::array<std::string_view, 5> of_one_device{"uuid", "UUID", "erial", "ddress", "mac"};
    const auto names = [&](std::string_view part) { return attribute.key.text().find(part) != std::string_view::npos; };
    const auto shares = [&](Value device) { return device["attributes"][attribute.key] == attribute.value; };
    return std::ranges::none_of(of_one_device, names) &&
           std::all_of(devices.items().begin(), devices.items().end(), shares);
  };
  const auto tainted = std::count_if(devices.items().begin(), devices.items().end(),
                                     [](Value device) { return !device["taints"].empty(); });
  const std::array parts{pool.string(slice["spec"]["driver"].text()), pool.number(static_cast<int64_t>(devices.size())),
                         pool.number(tainted), only(pool, devices.at(0)["attributes"], is_common),
                         only(pool, devices.at(0)["capacity"], [](Member) { return true; })};
  return pool.array(parts);
}

/// Equal for the nodes of one type. Machines of one model differ a little in memory and disk. Without a pool's label,
/// any other label may be what sets a node apart.
Value type_key(model::ValuePool& pool, const model::NodeSpec& node, const std::set<Value>& identifying,
               std::vector<Value> devices) {
  std::ranges::sort(devices);
  const auto is_shared = [&](Member label) { return label.value != node.name && !identifying.contains(label.key); };
  const auto is_counted = [](Member resource) {
    return resource.key != "memory" && resource.key != "ephemeral-storage" && resource.value.integer() != 0;
  };
  const std::array parts{pool_of(node) ? pool_of(node) : only(pool, node.body["metadata"]["labels"], is_shared),
                         instance_type_of(node) ? instance_type_of(node) : pool.number(gibibytes_of(node)),
                         pool.string(zone_of(node).text()),
                         pool.boolean(is_spot(node)),
                         only(pool, node.body["allocatable"], is_counted),
                         lasting_taints(pool, node) ? lasting_taints(pool, node) : pool.array({}),
                         pool.array(devices)};
  return pool.array(parts);
}

/// A fresh node with the labels that all `members` share, and otherwise like the first.
Value fresh_body(model::ValuePool& pool, std::span<const model::NodeSpec* const> members) {
  const model::NodeSpec& sample = *members.front();
  const Value labels = only(pool, sample.body["metadata"]["labels"], [&](Member label) {
    return label.value != sample.name && std::ranges::all_of(members, [&](const model::NodeSpec* member) {
             return member->body["metadata"]["labels"][label.key] == label.value;
           });
  });
  Value body = pool.with(sample.body, {"metadata", "labels"}, labels);
  body = pool.with(body, {"spec", "taints"}, lasting_taints(pool, sample));
  body = pool.with(pool.with(body, {"spec", "unschedulable"}, {}), {"status", "images"}, {});
  for (const std::string_view key : {do_not_disrupt_key, scale_down_disabled_key})
    body = pool.with(body, {"metadata", "annotations", key}, {});
  return body;
}

/// Such as "general-m6i.xlarge-spot-eu-west-1a", in the letters that a node's name may have.
std::string name_of(const model::NodeSpec& node, bool pool_has_one_size) {
  std::string name(pool_of(node).text());
  const auto add = [&name](std::string_view part) {
    if (!part.empty()) name.append(name.empty() ? "" : "-").append(part);
  };
  if (!pool_of(node) || !pool_has_one_size) add(instance_type_of(node).text());
  if (name.empty())
    name = std::to_string((amount_of(node, "cpu") + 500) / 1000) + "cpu-" + std::to_string(gibibytes_of(node)) + "gi";
  for (const auto [resource, amount] : node.body["allocatable"].members()) {
    const bool is_unnamed = !pool_of(node) && !instance_type_of(node);
    if (is_unnamed && resource.text().ends_with("/gpu") && amount.integer() != 0)
      add(std::string(amount.text()) + "gpu");
  }
  if (is_spot(node) && name.find("spot") == std::string::npos) add("spot");
  add(zone_of(node).text());
  for (char& letter : name)
    letter = letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return name;
}

}  // namespace

std::vector<NodeType> pools_of(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                               std::span<const model::ObjectSpec> objects, std::span<const Price> prices) {
  const std::set<Value> identifying = identifying_labels(nodes);
  std::map<Value, std::vector<Value>> devices;
  for (const model::ObjectSpec& object : objects) {
    if (object.kind == "ResourceSlice") devices[object.body["spec"]["nodeName"]].push_back(model_of(pool, object.body));
  }
  std::map<Value, size_t> numbers;
  std::vector<std::vector<const model::NodeSpec*>> groups;
  std::map<Value, std::set<Value>> sizes_of_pool;
  for (const model::NodeSpec& node : nodes) {
    if (is_control_plane(node)) continue;
    const auto [entry, is_new] =
        numbers.try_emplace(type_key(pool, node, identifying, devices[node.name]), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&node);
    sizes_of_pool[pool_of(node)].insert(instance_type_of(node));
  }

  std::vector<NodeType> types;
  std::set<std::string> names;
  for (auto& members : groups) {
    // A plan must hold even if each new node is the smallest of its kind.
    std::ranges::stable_sort(members, {}, [](const model::NodeSpec* node) { return amount_of(*node, "memory"); });
    const model::NodeSpec& sample = *members.front();
    const std::string stem = name_of(sample, sizes_of_pool[pool_of(sample)].size() == 1);
    std::string name = stem;
    for (int number = 2; !names.insert(name).second; ++number) name = stem + "-" + std::to_string(number);

    NodeType& type = types.emplace_back(NodeType{{pool.string(name), fresh_body(pool, members)}});
    type.price = prices[&sample - nodes.data()];
    for (const model::NodeSpec* member : members) type.siblings.push_back(member->name);
  }
  return types;
}

}  // namespace hoist::offline::planning
