#pragma once

#include <hoist/abi.h>

#include <hoist/detail/adapter.hpp>

/// The tables of Commit and Choice for a plugin class.
namespace hoist::detail {

/// Runs `body(plugin, shape)`, and hands its Permit to the host.
template <class P, class Body>
hoist_status answer_permit(void* self, void* shape, hoist_permit* result, const Body& body) {
  return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
    Permit permit = body(plugin, typed);
    result->decision = permit.decision;
    result->timeout = permit.timeout;
    result->reason = Adapter<P>::of(self).keep(std::move(permit.reason));
  });
}

template <class P>
constexpr void add_binding_calls(hoist_commit& table) {
  if constexpr (has_permit<P>()) {
    table.permit = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_permit* result) {
      return answer_permit<P>(self, shape, result, [&](P& plugin, auto& typed) {
        return plugin.permit(PodState(pod), typed, NodeId(node));
      });
    };
  }
  if constexpr (has_ready_to_bind<P>()) {
    table.ready_to_bind = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_permit* result) {
      return answer_permit<P>(self, shape, result, [&](P& plugin, auto& typed) {
        return plugin.ready_to_bind(PodState(pod), typed, NodeId(node));
      });
    };
  }
  if constexpr (has_bind_pod<P>()) {
    table.bind = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_permit* result) {
      return answer_permit<P>(self, shape, result, [&](P& plugin, auto& typed) {
        return plugin.bind_pod(PodState(pod), typed, NodeId(node));
      });
    };
  }
  if constexpr (has_post_bind<P>()) {
    table.post_bind = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node) {
      return Adapter<P>::call(self, shape,
                              [&](P& plugin, auto& typed) { plugin.post_bind(PodState(pod), typed, NodeId(node)); });
    };
  }
  if constexpr (has_unreserve<P>()) {
    table.unreserve = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_text cause) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        plugin.unreserve(PodState(pod), typed, NodeId(node), to_view(cause));
      });
    };
  }
}

template <class P>
constexpr hoist_commit make_commit_table() {
  hoist_commit table = empty_table<hoist_commit>();
  add_binding_calls<P>(table);
  if constexpr (has_accept<P>()) {
    table.accept = [](void* self, const hoist_step* step, const hoist_pod* pod, void* shape, hoist_text* refusal) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        Veto veto =
            plugin.accept(PodState(pod), typed, Destination{NodeId(step->node), step->action == HOIST_STEP_RESERVE});
        if (veto) *refusal = Adapter<P>::of(self).keep(std::move(*veto));
      });
    };
  }
  if constexpr (has_apply<P>()) {
    table.apply = [](void* self, const hoist_pod* pod, void* shape, hoist_node_id node, const hoist_binding* binding) {
      Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        plugin.apply(PodState(pod), typed, NodeId(node), Binding(binding));
      });
    };
  }
  if constexpr (has_protects<P>()) {
    table.protects = [](void* self, const hoist_pod* victim, void* victim_shape, const hoist_pod* pod, void* shape,
                        uint32_t* spared) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        auto& other = *static_cast<typename Adapter<P>::Shape*>(victim_shape);
        *spared = plugin.protects(PodState(victim), other, PodState(pod), typed) ? 1 : 0;
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_commit commit_table = make_commit_table<P>();

template <class P>
hoist_status call_choose_nodes(void* self, const hoist_pod* pod, void* shape, const hoist_shortlist* shortlist) {
  return Adapter<P>::call(
      self, shape, [&](P& plugin, auto& typed) { plugin.choose_nodes(PodState(pod), typed, Shortlist(shortlist)); });
}

template <class P>
inline constexpr hoist_choice choice_table{sizeof(hoist_choice), call_choose_nodes<P>};

}  // namespace hoist::detail
