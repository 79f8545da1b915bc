#include "inventory.hpp"

#include <utility>

namespace hoist::devices {
namespace {

/// In v1beta1 all of a device but its name is under `basic`.
Value body_of(Value device) { return device["basic"] ? device["basic"] : device; }

/// Other effects, such as None, only inform.
bool keeps_off(Value taint) { return taint["effect"] == "NoSchedule" || taint["effect"] == "NoExecute"; }

int64_t generation_of(Value slice) { return slice["pool"]["generation"].integer().value_or(0); }

}  // namespace

Pool& Inventory::pool_of(Value driver, Value name) {
  Pool& pool = pools_[{driver.text(), name.text()}];
  pool.driver = driver;
  pool.name = name;
  return pool;
}

Device& Inventory::device(Value driver, Value pool, Value name) {
  Pool& owner = pool_of(driver, pool);
  return owner.devices.try_emplace(name, Device{&owner, name}).first->second;
}

void Inventory::set_slice(Value name, Value fields) {
  if (const auto before = pool_of_slice_.extract(name)) {
    outdate(*before.mapped());
    before.mapped()->slices.erase(name.text());
  }
  if (const Value spec = fields["spec"]) {
    Pool& pool = *(pool_of_slice_[name] = &pool_of(spec["driver"], spec["pool"]["name"]));
    outdate(pool);
    outdate_node(spec["nodeName"]);
    pool.slices[name.text()] = spec;
  }
  cluster_.wake_refused();
}

void Inventory::set_taint_rule(Value name, Value fields) {
  rules_.erase(name.text());
  const Value filter = fields["spec"]["deviceSelector"];
  if (filter && keeps_off(fields["spec"]["taint"])) {
    rules_[name.text()] = {filter, selectors_.list(filter["selectors"]), fields["spec"]["taint"]};
  }
  for (auto& [key, pool] : pools_) outdate(pool);
  cluster_.wake_refused();
}

void Inventory::on_class_changed() {
  if (rules_.empty()) return;
  for (auto& [key, pool] : pools_) outdate(pool);
}

void Inventory::set_node(NodeId node) {
  nodes_.resize(cluster_.capacity());
  node_names_.resize(cluster_.capacity());
  nodes_[index(node)].is_current = false;
  const Value name = cluster_.nodes().contains(node) ? cluster_.name(node) : Value();
  node_ids_.erase(std::exchange(node_names_[index(node)], name));
  if (name) node_ids_[name] = node;
}

void Inventory::outdate_node(Value name) {
  if (!name) {
    for (NodeEntry& entry : nodes_) entry.is_current = false;
    cluster_.drop_cached(nullptr, no_node);
  } else if (const auto node = node_ids_.find(name); node != node_ids_.end()) {
    nodes_[index(node->second)].is_current = false;
    cluster_.drop_cached(nullptr, node->second);
  }
}

/// One slice's generation or count can put all the other slices of its pool out of use, or back in.
void Inventory::outdate(Pool& pool) {
  if (!outdated_.insert(&pool).second) return;
  for (const auto& [name, slice] : pool.slices) {
    outdate_node(slice["nodeName"]);
    if (!slice["nodeName"]) return;
  }
}

void Inventory::settle() {
  if (outdated_.empty()) return;
  for (Pool* pool : std::exchange(outdated_, {})) {
    (pool->only_node ? local_pools_[pool->only_node] : wide_pools_).erase(pool);
    rebuild(*pool);
    if (!pool->slices.empty()) (pool->only_node ? local_pools_[pool->only_node] : wide_pools_).insert(pool);
  }
}

void Inventory::rebuild(Pool& pool) {
  std::vector<Value> slices;
  for (const auto& [name, slice] : pool.slices) {
    if (!slices.empty() && generation_of(slice) > generation_of(slices[0])) slices.clear();
    if (slices.empty() || generation_of(slice) == generation_of(slices[0])) slices.push_back(slice);
  }
  for (auto& [name, device] : pool.devices) {
    device.fields = {};
    device.draws.clear();
  }
  pool.runs.clear();
  pool.repeated_name = {};
  pool.has_binding_conditions = false;
  pool.is_complete =
      slices.empty() || slices[0]["pool"]["resourceSliceCount"].integer().value_or(1) == std::ssize(slices);
  for (const Value slice : slices) {
    warn_of(unknown_key(slice, {"driver", "pool", "nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection",
                                "devices", "sharedCounters"}),
            "a ResourceSlice's spec");
    // Even a slice without devices makes its pool one of the node's.
    pool.runs.push_back({&pool, Reach::of(slice), {}});
    for (const Value fields : slice["devices"].items()) publish(pool, slice, fields);
  }
  add_counters(pool, slices);
  std::erase_if(pool.runs, [](const Pool::Run& run) { return run.reach == Reach(); });
  pool.only_node = pool.runs.empty() ? Value() : pool.runs[0].reach.node;
  for (const Pool::Run& run : pool.runs) {
    if (run.reach.node != pool.only_node) pool.only_node = {};
  }
}

void Inventory::publish(Pool& pool, Value slice, Value fields) {
  Device& device = pool.devices.try_emplace(fields["name"], Device{&pool, fields["name"]}).first->second;
  if (device.fields && !pool.repeated_name) pool.repeated_name = device.name;
  device.fields = body_of(fields);
  device.description = &selectors_.describe(pool.driver, device.fields);
  device.reach = Reach::of(slice["perDeviceNodeSelection"].is_true() ? device.fields : slice);
  device.taints.clear();
  for (const Value taint : device.fields["taints"].items()) {
    if (keeps_off(taint)) device.taints.push_back(taint);
  }
  for (const auto& [name, rule] : rules_) {
    if (applies(rule, device)) device.taints.push_back(rule.taint);
  }
  pool.has_binding_conditions = pool.has_binding_conditions || !device.fields["bindingConditions"].empty();
  if (pool.runs.back().reach != device.reach) pool.runs.push_back({&pool, device.reach, {}});
  pool.runs.back().devices.push_back(&device);

  warn_of(unknown_key(device.fields, {"name", "attributes", "capacity", "consumesCounters", "taints", "nodeName",
                                      "nodeSelector", "allNodes", "bindsToNode", "bindingConditions",
                                      "bindingFailureConditions", "allowMultipleAllocations"}),
          "a device");
  for (const auto [name, attribute] : device.fields["attributes"].members()) {
    warn_of(unknown_key(attribute, {"string", "int", "bool", "version"}), "a device's attribute");
  }
}

/// A set of counters is in the device's own slice up to Kubernetes 1.34, and in any slice of the pool since. A counter
/// that no slice has is empty.
void Inventory::add_counters(Pool& pool, std::span<const Value> slices) {
  pool.counters.assign(1, {});
  std::map<std::tuple<Value, Value, Value>, size_t> numbers;  // by slice (null for any), set and name
  for (const Value slice : slices) {
    for (const Value set : slice["sharedCounters"].items()) {
      for (const auto [name, counter] : set["counters"].members()) {
        for (const Value scope : {slice, Value()})
          numbers.try_emplace({scope, set["name"], name}, pool.counters.size());
        pool.counters.push_back({amount_of(counter["value"])});
      }
    }
  }
  const auto add_draws = [&](Device& device, Value slice, Value use) {
    warn_of(unknown_key(use, {"counterSet", "counters"}), "a device's consumesCounters");
    for (const auto [name, counter] : use["counters"].members()) {
      auto found = numbers.find({slice, use["counterSet"], name});
      if (found == numbers.end()) found = numbers.find({Value(), use["counterSet"], name});
      device.draws.push_back({found != numbers.end() ? found->second : 0, amount_of(counter["value"])});
      if (device.holders > 0) pool.counters[device.draws.back().counter].used += device.draws.back().amount;
    }
  };
  for (const Value slice : slices) {
    for (const Value fields : slice["devices"].items()) {
      for (const Value use : body_of(fields)["consumesCounters"].items()) {
        add_draws(pool.devices.at(fields["name"]), slice, use);
      }
    }
  }
}

bool Inventory::applies(const TaintRule& rule, const Device& device) {
  const auto allows = [&](std::string_view key, Value value) { return !rule.filter[key] || rule.filter[key] == value; };
  if (!allows("driver", device.pool->driver) || !allows("pool", device.pool->name) || !allows("device", device.name)) {
    return false;
  }
  if (const Value name = rule.filter["deviceClassName"]) {
    const DeviceClass& wanted = specs_.device_class(name);
    if (!wanted.exists || wanted.selectors.judge(*device.description) != Selector::Verdict::yes) return false;
  }
  return rule.selectors.judge(*device.description) == Selector::Verdict::yes;
}

void Inventory::warn_of(Value key, std::string_view where) {
  if (!key || !warned_.insert(key).second) return;
  cluster_.warn("the field \"" + std::string(key.text()) + "\" of " + std::string(where) +
                " is unknown to hoist, and has no effect on allocation");
}

bool Inventory::matches(Value node_selector, NodeId node) {
  one_node_.assign(node);
  node_selectors_.try_emplace(node_selector, cluster_, node_selector).first->second.filter(one_node_);
  return one_node_.contains(node);
}

bool Inventory::covers(const Reach& reach, NodeId node) {
  if (reach.node) return reach.node == cluster_.name(node);
  return reach.all_nodes || (reach.selector && matches(reach.selector, node));
}

bool Inventory::reaches(const Grants& grants, NodeId origin, NodeId node) {
  settle();
  return node == origin || std::all_of(grants.begin(), grants.end(), [&](const Grant& grant) {
           const Device& device = *grant.device;
           return device.fields && !device.fields["bindsToNode"].is_true() && covers(device.reach, node);
         });
}

std::span<const Pool::Run* const> Inventory::runs_on(NodeId node) {
  settle();
  NodeEntry& entry = nodes_[index(node)];
  if (std::exchange(entry.is_current, true)) return entry.runs;
  entry.runs.clear();
  for (const auto* pools : {&local_pools_[cluster_.name(node)], &wide_pools_}) {
    for (const Pool* pool : *pools) {
      for (const Pool::Run& run : pool->runs) {
        if (covers(run.reach, node)) entry.runs.push_back(&run);
      }
    }
  }
  const auto rank = [](const Pool::Run* run) {
    return std::tuple(run->pool->has_binding_conditions, run->pool->driver.text(), run->pool->name.text(), run);
  };
  std::sort(entry.runs.begin(), entry.runs.end(), [&](auto* left, auto* right) { return rank(left) < rank(right); });
  return entry.runs;
}

bool Inventory::has_held_devices(NodeId node) {
  const auto is_held = [](const Device* device) { return device->holders > 0; };
  return std::ranges::any_of(runs_on(node),
                             [&](const Pool::Run* run) { return std::ranges::any_of(run->devices, is_held); });
}

void Inventory::on_booked(const Grants& grants, NodeId except) {
  for (const Grant& grant : grants) {
    const Device& device = *grant.device;
    // While a pool is outdated, no result that depends on the pool is cached.
    if (grant.is_admin || !device.fields || outdated_.contains(device.pool)) continue;
    const Value name = device.draws.empty() ? device.reach.node : device.pool->only_node;
    if (!name) return cluster_.drop_cached(nullptr, no_node);
    const auto node = node_ids_.find(name);
    if (node != node_ids_.end() && node->second != except) cluster_.drop_cached(nullptr, node->second);
  }
}

}  // namespace hoist::devices
