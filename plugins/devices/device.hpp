#pragma once

#include <hoist/quantity.hpp>
#include <map>
#include <memory>
#include <vector>

#include "selectors.hpp"

/// Devices and their pools, and what claims hold of them.
namespace hoist::devices {

struct Pool;

/// The nodes from which a device can be used.
struct Reach {
  /// From a slice's spec or a device, which say it in the same way.
  static Reach of(Value fields) { return {fields["nodeName"], fields["nodeSelector"], fields["allNodes"].is_true()}; }
  bool operator==(const Reach&) const = default;

  Value node;
  Value selector;
  bool all_nodes = false;
};

/// An amount of one of a device's capacities, under the name that the device gives it.
struct Share {
  Value capacity;
  Milli amount = 0;
};

/// A claim may name a device that no slice has, so a Device lasts as long as the plugin.
struct Device {
  /// What the device takes of one of its pool's counters while anybody holds the device.
  struct Draw {
    bool operator==(const Draw&) const = default;

    size_t counter;
    Milli amount;
  };

  bool is_shareable() const { return description->is_shareable; }
  /// No request but one for admin access can have it.
  bool is_taken() const { return (is_shareable() ? sole_holders : holders) > 0; }

  Pool* pool = nullptr;
  Value name;

  // These come from the slice, and `fields` is null while no slice of the pool's newest generation has the device.
  Value fields;
  const Description* description = nullptr;
  Reach reach;
  std::vector<Value> taints;  ///< those that keep requests off the device
  std::vector<Draw> draws;

  int32_t holders = 0;
  int32_t sole_holders = 0;
  std::map<Value, Milli> consumed;  ///< by capacity
};

struct Pool {
  struct Counter {
    Milli total = 0;
    Milli used = 0;
  };
  /// Devices that follow each other and have one reach.
  struct Run {
    Pool* pool;
    Reach reach;
    std::vector<Device*> devices;
  };

  std::string title() const { return std::string(driver.text()).append("/").append(name.text()); }

  Value driver;
  Value name;
  std::map<std::string_view, Value> slices;  ///< their specs, by name
  std::unordered_map<Value, Device> devices;

  // These follow from the slices of the newest generation.
  std::vector<Run> runs;
  std::vector<Counter> counters;
  bool is_complete = true;
  Value repeated_name;  ///< of a device, which makes the pool invalid
  bool has_binding_conditions = false;
  Value only_node;  ///< null unless all devices belong to one node
};

/// One row of an allocation's results.
struct Grant {
  /// Which devices went to which requests settles the rest.
  bool operator==(const Grant& other) const { return device == other.device && request == other.request; }

  /// Enters the grant in the books of its device and pool, or with -1 takes it out again.
  void book(int32_t sign) const {
    const bool was_held = device->holders > 0;
    device->holders += sign;
    device->sole_holders += is_share ? 0 : sign;
    for (const auto& [capacity, amount] : shares) device->consumed[capacity] += sign * amount;
    if (was_held == (device->holders > 0)) return;
    for (const auto& [counter, amount] : device->draws) device->pool->counters[counter].used += sign * amount;
  }

  Device* device = nullptr;
  Value request;  ///< such as "gpu" or "gpu/large"
  bool is_admin = false;
  bool is_share = false;
  std::vector<Share> shares;
};

using Grants = std::vector<Grant>;
/// Null for a claim that is not allocated.
using Allocation = std::shared_ptr<const Grants>;

inline bool same(const Allocation& left, const Allocation& right) {
  return left == right || (left && right && *left == *right);
}

/// Admin access takes nothing from other claims.
inline void book(const Allocation& allocation, int32_t sign) {
  for (const Grant& grant : *allocation) {
    if (!grant.is_admin) grant.book(sign);
  }
}

inline Milli amount_of(Value quantity) { return parse_quantity(quantity.text()).value_or(0); }

}  // namespace hoist::devices
