#pragma once

#include <hoist/binding.hpp>
#include <hoist/events.hpp>
#include <hoist/fields.hpp>
#include <hoist/measures.hpp>
#include <hoist/placement.hpp>
#include <hoist/plugin_memory.hpp>
#include <hoist/proposal.hpp>
#include <hoist/shortlist.hpp>
#include <hoist/trial.hpp>
#include <hoist/verdict.hpp>
#include <type_traits>

/// Finds the members of a plugin class. `has_filter<P>()` is true if the host can call P's `filter`, and so on for each
/// member in members.inc.
namespace hoist::detail {

template <class T>
T a();

template <class P>
constexpr bool has_compile();

template <class P>
auto compile_shape(P& plugin, Pod pod) {
  if constexpr (has_compile<P>()) {
    return plugin.compile(pod);
  } else {
    return pod;
  }
}

template <class P>
using ShapeOf = decltype(compile_shape(std::declval<P&>(), std::declval<Pod>()));

#define HOIST_CALLS(...) (requires(P & plugin, ShapeOf<P> & shape) { plugin.__VA_ARGS__; })

#define HOIST_MEMBER_IF(name, signature, callable) \
  template <class P>                               \
  constexpr bool has_##name() {                    \
    return callable;                               \
  }
#include <hoist/detail/members.inc>

/// This member is not in the list, so a class that has a `details` for its own use gets no warning. No rule is lost if
/// hoist does not call it.
template <class P>
constexpr bool has_details() {
  return HOIST_CALLS(details(a<PodState>(), shape, a<NodeId>(), a<Details>()));
}

template <class P>
constexpr bool commits() {
  return has_accept<P>() || has_apply<P>() || has_protects<P>() || has_permit<P>() || has_ready_to_bind<P>() ||
         has_bind_pod<P>() || has_post_bind<P>() || has_unreserve<P>();
}

template <class P>
constexpr bool post_filters() {
  return has_post_filter<P>() || has_post_filter_batch<P>() || has_hold_batch<P>();
}

template <class P>
constexpr bool reports() {
  return has_measure<P>() || has_account<P>() || has_may_ask_for_nodes<P>() || has_details<P>();
}

template <class P>
constexpr bool has_extension_point() {
  return has_pre_filter<P>() || has_filter<P>() || has_score<P>() || has_choose_nodes<P>() || commits<P>() ||
         post_filters<P>() || has_batch<P>() || has_plan<P>() || has_pop<P>() || reports<P>() || has_describe_job<P>();
}

}  // namespace hoist::detail
