#pragma once

#include <hoist/node_selector.hpp>
#include <set>
#include <span>
#include <unordered_set>

#include "claim_spec.hpp"

namespace hoist::devices {

/// The devices that ResourceSlices publish, by pool and by node. It drops the host's cached results for the nodes that
/// a change concerns, and works out what follows from the change only when a node's devices are next asked for.
class Inventory {
 public:
  Inventory(Cluster cluster, Selectors& selectors, ClaimSpecs& specs)
      : cluster_(cluster), selectors_(selectors), specs_(specs) {}

  /// For these two, null fields mean that the object is gone.
  void set_slice(Value name, Value fields);
  void set_taint_rule(Value name, Value fields);
  /// Call it when a node is added, changed or removed.
  void set_node(NodeId node);
  /// Taint rules may name a class.
  void on_class_changed();

  Device& device(Value driver, Value pool, Value name);
  /// The devices within the node's reach, in the order in which a search tries them.
  std::span<const Pool::Run* const> runs_on(NodeId node);
  bool has_held_devices(NodeId node);
  /// Whether a pod on `node` can use devices that were granted to a pod on `origin`.
  bool reaches(const Grants& grants, NodeId origin, NodeId node);
  /// A null selector matches every node.
  bool matches(Value node_selector, NodeId node);

  /// Drops the cached results that a change to the holders of these devices outdates. The host sees to `except`.
  void on_booked(const Grants& grants, NodeId except);

 private:
  struct NodeEntry {
    bool is_current = false;
    std::vector<const Pool::Run*> runs;
  };
  struct TaintRule {
    Value filter;
    SelectorList selectors;
    Value taint;
  };

  Pool& pool_of(Value driver, Value name);
  /// A null name means all nodes.
  void outdate_node(Value name);
  void outdate(Pool& pool);
  void settle();
  void rebuild(Pool& pool);
  void publish(Pool& pool, Value slice, Value fields);
  void add_counters(Pool& pool, std::span<const Value> slices);
  bool applies(const TaintRule& rule, const Device& device);
  bool covers(const Reach& reach, NodeId node);
  void warn_of(Value key, std::string_view where);

  Cluster cluster_;
  Selectors& selectors_;
  ClaimSpecs& specs_;
  std::map<std::pair<std::string_view, std::string_view>, Pool> pools_;  ///< by driver and name
  std::unordered_map<Value, Pool*> pool_of_slice_;
  std::map<std::string_view, TaintRule> rules_;
  std::unordered_set<Pool*> outdated_;

  std::unordered_map<Value, std::set<Pool*>> local_pools_;  ///< by the name of their only node
  std::set<Pool*> wide_pools_;                              ///< the other pools that have slices
  std::unordered_map<Value, NodeId> node_ids_;
  std::vector<Value> node_names_;
  std::vector<NodeEntry> nodes_;
  std::unordered_map<Value, NodeSelector> node_selectors_;
  NodeSet one_node_;
  std::unordered_set<Value> warned_;
};

}  // namespace hoist::devices
