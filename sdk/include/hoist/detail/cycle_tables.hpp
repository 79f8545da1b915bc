#pragma once

#include <hoist/abi.h>

#include <hoist/detail/adapter.hpp>
#include <hoist/traits.hpp>
#include <map>
#include <utility>

/// The tables of Shapes, PreFilter, Filter and Score for a plugin class.
namespace hoist::detail {

template <class P>
constexpr uint32_t depends_of() {
  if constexpr (requires { P::depends; }) return static_cast<uint32_t>(P::depends);
  return HOIST_DEPENDS_ON_ANYTHING;
}

template <class P>
constexpr uint32_t sleeps_through_of() {
  if constexpr (requires { P::sleeps_through; }) return static_cast<uint32_t>(P::sleeps_through);
  return 0;
}

template <class P>
inline constexpr hoist_shapes shapes_table{sizeof(hoist_shapes),
                                           [](void* self, const hoist_value* pod, void** shape, uint32_t* skips) {
                                             return Adapter<P>::call(self, [&]([[maybe_unused]] P& plugin) {
                                               auto& made = Adapter<P>::of(self).compile(Value(pod));
                                               *shape = &made;
                                               if constexpr (has_skips<P>())
                                                 *skips = static_cast<uint32_t>(plugin.skips(made));
                                             });
                                           }};

template <class P>
inline constexpr hoist_pre_filter pre_filter_table{
    sizeof(hoist_pre_filter), sleeps_through_of<P>(),
    [](void* self, const hoist_pod* pod, void* shape, hoist_pre_filter_result* result) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        Admission admission = plugin.pre_filter(PodState(pod), typed);
        result->decision = admission.decision;
        result->skips = static_cast<uint32_t>(admission.skips);
        if (admission.decision != HOIST_GO_ON) result->reason = Adapter<P>::of(self).keep(std::move(admission.reason));
        if (result->size > offsetof(hoist_pre_filter_result, alike)) result->alike = admission.alike;
        if (admission.narrowed) {
          static constexpr NodeId none = no_node;
          result->node_count = static_cast<uint32_t>(admission.nodes.size());
          result->nodes =
              reinterpret_cast<const hoist_node_id*>(admission.nodes.empty() ? &none : admission.nodes.data());
        }
      });
    }};

template <class P>
concept FiltersEachNode = requires(P plugin, typename Adapter<P>::Shape shape, NodeId node) {
  plugin.filter(shape, node);
};

template <class P, class Shape>
void explain_each_node(P& plugin, Shape& shape, Nodes nodes, Reasons reasons) {
  std::map<std::pair<std::string, Eviction>, NodeSet> groups;
  nodes.for_each([&](NodeId node) {
    const Verdict verdict = plugin.filter(shape, node);
    if (!verdict.passes) groups[{verdict.reason, verdict.eviction}].add(node);
  });
  for (const auto& [why, failed] : groups) reasons.add(why.first, failed, why.second);
}

template <class P>
constexpr hoist_filter make_filter_table() {
  hoist_filter table{sizeof table, depends_of<P>(), sleeps_through_of<P>(), nullptr, nullptr};
  if constexpr (requires { P::filter_depends; }) table.depends = static_cast<uint32_t>(P::filter_depends);
  table.filter = [](void* self, void* shape, hoist_nodes* raw) {
    return Adapter<P>::call(self, shape, [nodes = Nodes(*raw)](P& plugin, auto& typed) {
      if constexpr (FiltersEachNode<P>) {
        simd::run([&] { nodes.keep_if([&](NodeId node) { return plugin.filter(typed, node).passes; }); });
      } else {
        plugin.filter(typed, nodes);
      }
    });
  };
  if constexpr (has_explain<P>() || FiltersEachNode<P>) {
    table.explain = [](void* self, void* shape, hoist_nodes* nodes, const hoist_reasons* reasons) {
      return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
        if constexpr (has_explain<P>()) {
          plugin.explain(typed, Nodes(*nodes), Reasons(reasons));
        } else {
          explain_each_node(plugin, typed, Nodes(*nodes), Reasons(reasons));
        }
      });
    };
  }
  return table;
}

template <class P>
inline constexpr hoist_filter filter_table = make_filter_table<P>();

template <class P>
constexpr hoist_score make_score_table() {
  hoist_score table{sizeof table, depends_of<P>(), HOIST_SCALE_NONE, nullptr};
  if constexpr (requires { P::score_depends; }) table.depends = static_cast<uint32_t>(P::score_depends);
  if constexpr (requires { P::scale; }) table.scale = static_cast<uint32_t>(P::scale);
  table.score = [](void* self, void* shape, const hoist_nodes* nodes, int32_t* scores) {
    return Adapter<P>::call(self, shape, [&](P& plugin, auto& typed) {
      if constexpr (requires(NodeId node) { plugin.score(typed, node); }) {
        Nodes(*nodes).for_each(
            [&](NodeId node) { scores[index(node)] = static_cast<int32_t>(plugin.score(typed, node)); });
      } else {
        plugin.score(typed, Nodes(*nodes), scores);
      }
    });
  };
  return table;
}

template <class P>
inline constexpr hoist_score score_table = make_score_table<P>();

}  // namespace hoist::detail
