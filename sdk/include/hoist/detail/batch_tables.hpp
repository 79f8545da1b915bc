#pragma once

#include <hoist/abi.h>

#include <hoist/detail/adapter.hpp>
#include <hoist/placement.hpp>

/// The tables of Batch and Placement for a plugin class.
namespace hoist::detail {

inline void write_terms(const BatchTerms& terms, hoist_batch_terms& raw) {
  raw.count = static_cast<uint32_t>(terms.pods.size());
  raw.least = terms.least;
  raw.flags = terms.may_reserve ? HOIST_BATCH_MAY_RESERVE : 0;
  raw.hold = to_text(terms.hold);
  raw.placeholders = terms.placeholders.data();
  raw.placeholder_count = static_cast<uint32_t>(terms.placeholders.size());
  raw.placeholders_until = terms.placeholders_until;
}

template <class P>
constexpr hoist_batch make_batch_table() {
  hoist_batch table = empty_table<hoist_batch>();
  table.name = [](void* self, void* shape, hoist_text* name) {
    return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
      *name = Adapter<P>::of(self).keep(std::string(plugin.batch(typed)));
    });
  };
  table.terms = [](void* self, void* shape, [[maybe_unused]] hoist_batch_terms* raw) {
    return Adapter<P>::call(self, shape, [&]([[maybe_unused]] P& plugin, [[maybe_unused]] auto& typed) {
      if constexpr (has_terms<P>()) {
        BatchTerms& terms = Adapter<P>::of(self).new_terms({reinterpret_cast<PodId*>(raw->pods), raw->count});
        plugin.terms(typed, terms);
        write_terms(terms, *raw);
      }
    });
  };
  if constexpr (has_urgent<P>()) {
    table.urgent = [](void* self, void* shape, uint32_t* answer) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { *answer = plugin.urgent(typed) ? 1 : 0; });
    };
  }
  if constexpr (has_runs_forever<P>()) {
    table.runs_forever = [](void* self, void* shape, uint32_t* answer) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { *answer = plugin.runs_forever(typed) ? 1 : 0; });
    };
  }
  if constexpr (has_arrange_batch<P>()) {
    table.arrange = [](void* self, void* shape, hoist_planner* planner) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { plugin.arrange_batch(typed, Planner(planner)); });
    };
  }
  if constexpr (has_batch_domains<P>()) {
    table.domains = [](void* self, void* shape, const uint32_t** domains) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { *domains = plugin.batch_domains(typed); });
    };
  }
  if constexpr (has_awaited_members<P>()) {
    table.awaited = [](void* self, void* shape, hoist_batch_terms* raw) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        BatchTerms& terms = Adapter<P>::of(self).new_terms({});
        plugin.awaited_members(typed, terms);
        write_terms(terms, *raw);
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_batch batch_table = make_batch_table<P>();

template <class P>
hoist_status call_plan(void* self, hoist_planner* planner) {
  return Adapter<P>::call(self, [&](P& plugin) { plugin.plan(Planner(planner)); });
}

template <class P>
inline constexpr hoist_placement placement_table{sizeof(hoist_placement), call_plan<P>};

}  // namespace hoist::detail
