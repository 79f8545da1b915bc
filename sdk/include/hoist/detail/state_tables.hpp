#pragma once

#include <hoist/abi.h>

#include <hoist/detail/adapter.hpp>
#include <hoist/events.hpp>
#include <hoist/measures.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>

/// The tables of Events, PostFilter, Order and Report for a plugin class.
namespace hoist::detail {

template <class P>
constexpr hoist_events make_events_table() {
  hoist_events table = empty_table<hoist_events>();
  table.node = [](void* self, hoist_node_id node, const hoist_value* fields) {
    return Adapter<P>::call(self, [&]([[maybe_unused]] P& plugin) {
      Adapter<P>::of(self).read_node(NodeId(node), Value(fields));
      if constexpr (has_on_node<P>()) plugin.on_node(NodeId(node), Value(fields));
    });
  };
  if constexpr (has_on_pod<P>()) {
    table.pod = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change) {
      const PodEvent event{PodState(pod), NodeId(node), change};
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { plugin.on_pod(event, typed); });
    };
  }
  if constexpr (has_on_reservation<P>()) {
    table.reservation = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change) {
      const PodEvent event{PodState(pod), NodeId(node), change};
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { plugin.on_reservation(event, typed); });
    };
  }
  if constexpr (has_on_quota_hold<P>()) {
    table.quota_hold = [](void* self, const hoist_pod* pod, void* shape, uint32_t change) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        plugin.on_quota_hold(PodState(pod), typed, (change & HOIST_EVENT_ADDED) != 0);
      });
    };
  }
  if constexpr (has_on_object<P>()) {
    table.object = [](void* self, const hoist_object* object) {
      const ObjectEvent event{Value(object->api_version), Value(object->kind), Value(object->name_space),
                              Value(object->name), Value(object->fields)};
      return Adapter<P>::call(self, [&](P& plugin) { plugin.on_object(event); });
    };
  }
  if constexpr (has_on_timer<P>()) {
    table.timer = [](void* self, hoist_time now) {
      return Adapter<P>::call(self, [&](P& plugin) { plugin.on_timer(now); });
    };
  }
  if constexpr (has_on_callback<P>()) {
    table.callback = [](void* self) { return Adapter<P>::call(self, [](P& plugin) { plugin.on_callback(); }); };
  }
  if constexpr (requires { P::invalidates_itself; }) {
    table.flags = P::invalidates_itself ? HOIST_EVENTS_INVALIDATES_ITSELF : 0;
  }
  return table;
}

template <class P>
inline constexpr hoist_events events_table = make_events_table<P>();

/// Runs `body(plugin, shape, trial, proposal)`, and hands the proposal to the host.
template <class P, class Body>
hoist_status propose(void* self, void* shape, hoist_post_filter_result* result, const Body& body) {
  return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
    Proposal& proposal = Adapter<P>::of(self).new_proposal();
    proposal.wants_note = result->wants_note != 0;
    proposal.awaits_room = false;
    body(plugin, typed, Trial(Adapter<P>::of(self).host()), proposal);
    result->step_count = static_cast<uint32_t>(proposal.steps.size());
    result->steps = proposal.steps.data();
    result->note = to_text(proposal.note);
    if (result->size > offsetof(hoist_post_filter_result, awaits_room))
      result->awaits_room = proposal.awaits_room ? 1 : 0;
    if (result->size > offsetof(hoist_post_filter_result, is_final)) result->is_final = proposal.is_final ? 1 : 0;
  });
}

template <class P>
constexpr hoist_post_filter make_post_filter_table() {
  hoist_post_filter table = empty_table<hoist_post_filter>();
  if constexpr (has_post_filter<P>()) {
    table.post_filter = [](void* self, const hoist_pod* pod, void* shape, hoist_post_filter_result* result) {
      return propose<P>(self, shape, result, [&](P& plugin, auto& typed, Trial trial, Proposal& proposal) {
        plugin.post_filter(PodState(pod), typed, trial, proposal);
      });
    };
  }
  if constexpr (has_post_filter_batch<P>()) {
    table.post_filter_batch = [](void* self, const hoist_pod* pod, void* shape, hoist_planner* planner,
                                 hoist_post_filter_result* result) {
      return propose<P>(self, shape, result, [&](P& plugin, auto& typed, Trial trial, Proposal& proposal) {
        plugin.post_filter_batch(PodState(pod), typed, Planner(planner), trial, proposal);
      });
    };
  }
  if constexpr (has_hold_batch<P>()) {
    table.hold_batch = [](void* self, const hoist_pod* pod, void* shape, hoist_planner* planner,
                          hoist_post_filter_result* result) {
      return propose<P>(self, shape, result, [&](P& plugin, auto& typed, Trial trial, Proposal& proposal) {
        plugin.hold_batch(PodState(pod), typed, Planner(planner), trial, proposal);
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_post_filter post_filter_table = make_post_filter_table<P>();

template <class P>
inline constexpr hoist_order order_table{
    sizeof(hoist_order),
    [](void* self, const hoist_pod* pod, void* shape) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { plugin.push(PodState(pod), typed); });
    },
    [](void* self, const hoist_pod* pod, void* shape) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) { plugin.erase(PodState(pod), typed); });
    },
    [](void* self, hoist_pod_id* pod) {
      return Adapter<P>::call(self, [&](P& plugin) { *pod = index(plugin.pop()); });
    }};

template <class P>
constexpr hoist_report make_report_table() {
  hoist_report table = empty_table<hoist_report>();
  if constexpr (has_measure<P>()) {
    table.measure = [](void* self, const hoist_measures* measures) {
      return Adapter<P>::call(self, [&](P& plugin) { plugin.measure(Measures(measures)); });
    };
  }
  if constexpr (has_may_ask_for_nodes<P>()) {
    table.may_ask_for_nodes = [](void* self, const hoist_pod* pod, void* shape, uint32_t* answer) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        *answer = plugin.may_ask_for_nodes(PodState(pod), typed) ? 1 : 0;
      });
    };
  }
  if constexpr (has_details<P>()) {
    table.details = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, const hoist_details* rows) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        plugin.details(PodState(pod), typed, NodeId(node), Details(rows));
      });
    };
  }
  if constexpr (has_account<P>()) {
    table.account = [](void* self, const hoist_pod* pod, void* shape, hoist_text* name) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        *name = Adapter<P>::of(self).keep(std::string(plugin.account(PodState(pod), typed)));
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_report report_table = make_report_table<P>();

}  // namespace hoist::detail
