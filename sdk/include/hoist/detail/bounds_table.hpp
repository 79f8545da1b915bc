#pragma once

#include <hoist/abi/bounds.h>

#include <hoist/detail/adapter.hpp>
#include <optional>
#include <span>

/// The table of Bounds for a plugin class.
namespace hoist::detail {

template <class P>
constexpr hoist_bounds make_bounds_table() {
  hoist_bounds table = empty_table<hoist_bounds>();
  if constexpr (has_filter_needs<P>()) {
    table.filter_needs = [](void* self, void* shape, const hoist_demand** needs, uint32_t* count) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        const std::span<const hoist_demand> given = plugin.filter_needs(typed);
        *needs = given.data();
        *count = static_cast<uint32_t>(given.size());
      });
    };
  }
  if constexpr (has_eviction_matters<P>()) {
    table.eviction_matters = [](void* self, void* shape, int32_t priority, hoist_nodes* nodes) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { plugin.eviction_matters(typed, priority, Nodes(*nodes)); });
    };
  }
  if constexpr (has_protection_group<P>()) {
    table.protection_group = [](void* self, const hoist_pod* pod, void* shape, uint64_t* group) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { *group = plugin.protection_group(PodState(pod), typed); });
    };
  }
  if constexpr (has_orders_by_age<P>()) {
    table.orders_by_age = [](void* self, void* shape, uint32_t* answer) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { *answer = plugin.orders_by_age(typed) ? 1 : 0; });
    };
  }
  if constexpr (has_score_ceilings<P>()) {
    table.score_ceilings = [](void* self, void* shape, const hoist_nodes* nodes, uint8_t* ceilings, uint32_t* given) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        *given = plugin.score_ceilings(typed, Nodes(*nodes), ceilings) ? 1 : 0;
      });
    };
  }
  if constexpr (has_score_range<P>() || has_score_in_range<P>()) {
    table.score_range = [](void* self, void* shape, const hoist_nodes* nodes, hoist_score_range* range,
                           uint32_t* given) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        const std::optional<hoist_score_range> found = plugin.score_range(typed, Nodes(*nodes));
        *given = found ? 1 : 0;
        if (!found) return;
        *range = {range->size,  found->min,           found->max,          found->has_gaps,
                  found->label, found->min_by_domain, found->max_by_domain};
      });
    };
    table.score_in_range = [](void* self, void* shape, const hoist_nodes* nodes, int32_t* scores) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        Nodes(*nodes).for_each([&](NodeId node) { scores[index(node)] = plugin.score_in_range(typed, node); });
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_bounds bounds_table = make_bounds_table<P>();

}  // namespace hoist::detail
