#pragma once

#include <hoist/cluster.hpp>
#include <hoist/detail/members.hpp>
#include <string_view>
#include <type_traits>

/// Reports the members of a plugin class that look as if hoist called them, when it cannot.
///
/// Such a member may be a helper of a plugin that works, and that plugin must keep compiling. So the report is a
/// warning, both in the build and at load. It is an error only where the plugin cannot be working: the member is a
/// `filter`, so that every node would pass, or the class has no other extension point.
namespace hoist::detail {

/// Looking a name up in a class that inherits it twice fails, whether the plugin's member is private, overloaded or a
/// template. A final class cannot be inherited from, so there a private member goes unnoticed.
template <class P, class Twin>
struct BesideTwin : P, Twin {};

// `names_filter<P>()` is true if P has anything called `filter`, other than public data.
#define HOIST_MEMBER_IF(name, signature, callable)                 \
  struct Twin_##name {                                             \
    int name;                                                      \
  };                                                               \
  template <class P>                                               \
  constexpr bool names_##name() {                                  \
    if constexpr (requires { &P::name; }) {                        \
      return !std::is_member_object_pointer_v<decltype(&P::name)>; \
    } else if constexpr (std::is_final_v<P>) {                     \
      return false;                                                \
    } else {                                                       \
      return !requires { &BesideTwin<P, Twin_##name>::name; };     \
    }                                                              \
  }
#include <hoist/detail/members.inc>

// The assembler gives the warning, because GCC drops its own warnings for installed headers such as this one.
#define HOIST_MISTAKE(name, found, message)                                                    \
  if constexpr (!has_##name<P>()) {                                                            \
    if constexpr (found) {                                                                     \
      static_assert(has_extension_point<P>() && std::string_view(#name) != "filter", message); \
      __asm__(".warning \"" message "\"");                                                     \
      cluster.warn(message);                                                                   \
    }                                                                                          \
  }

template <class P>
void report_uncallable_members([[maybe_unused]] const Cluster& cluster) {
#define HOIST_MEMBER_IF(name, signature, callable)                                                                 \
  HOIST_MISTAKE(name, names_##name<P>(),                                                                           \
                "hoist cannot call this plugin's `" #name "`, which must be public and look like this: " signature \
                ". If the member is only a helper, give it another name.")
#include <hoist/detail/members.inc>
}

// A function that is spelt as in kube-scheduler is surely meant to run. The second test finds one that is overloaded.
#define HOIST_MISSPELT(wrong, right, ...)                                            \
  HOIST_MISTAKE(right, (requires { &P::wrong; } || HOIST_CALLS(wrong(__VA_ARGS__))), \
                "hoist never calls a plugin's `" #wrong "`. Name it `" #right        \
                "`: <hoist/plugin.hpp> has the signature.")

template <class P>
void report_misspelt_members([[maybe_unused]] const Cluster& cluster) {
  HOIST_MISSPELT(Filter, filter, shape, a<NodeId>())
  HOIST_MISSPELT(Score, score, shape, a<NodeId>())
  HOIST_MISSPELT(PreFilter, pre_filter, a<PodState>(), shape)
  HOIST_MISSPELT(preFilter, pre_filter, a<PodState>(), shape)
  HOIST_MISSPELT(prefilter, pre_filter, a<PodState>(), shape)
  HOIST_MISSPELT(PreEnqueue, pre_filter, a<PodState>(), shape)
  HOIST_MISSPELT(PostFilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>())
  HOIST_MISSPELT(postFilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>())
  HOIST_MISSPELT(postfilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>())
  HOIST_MISSPELT(Reserve, accept, a<PodState>(), shape, a<Destination>())
  HOIST_MISSPELT(Accept, accept, a<PodState>(), shape, a<Destination>())
  HOIST_MISSPELT(PreBind, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>())
  HOIST_MISSPELT(pre_bind, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>())
  HOIST_MISSPELT(Apply, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>())
  HOIST_MISSPELT(Permit, permit, a<PodState>(), shape, a<NodeId>())
  HOIST_MISSPELT(Bind, bind_pod, a<PodState>(), shape, a<NodeId>())
  HOIST_MISSPELT(PostBind, post_bind, a<PodState>(), shape, a<NodeId>())
  HOIST_MISSPELT(postBind, post_bind, a<PodState>(), shape, a<NodeId>())
  HOIST_MISSPELT(Unreserve, unreserve, a<PodState>(), shape, a<NodeId>(), a<std::string_view>())
  HOIST_MISSPELT(OnPod, on_pod, a<const PodEvent&>(), shape)
  HOIST_MISSPELT(onPod, on_pod, a<const PodEvent&>(), shape)
  HOIST_MISSPELT(OnNode, on_node, a<NodeId>(), a<Value>())
  HOIST_MISSPELT(onNode, on_node, a<NodeId>(), a<Value>())
  HOIST_MISSPELT(OnObject, on_object, a<const ObjectEvent&>())
  HOIST_MISSPELT(onObject, on_object, a<const ObjectEvent&>())
}

#undef HOIST_MISTAKE
#undef HOIST_MISSPELT

/// Reports all mistakes in the class P to the plugin's author, and to whoever loads the plugin.
template <class P>
void report_mistakes(const Cluster& cluster) {
  report_uncallable_members<P>(cluster);
  report_misspelt_members<P>(cluster);
  if constexpr (requires(P & plugin, ShapeOf<P> & shape, NodeId node) {
                  requires std::is_floating_point_v<decltype(plugin.score(shape, node))>;
                }) {
    cluster.warn("its `score` returns a fraction, which is cut to a whole number; return an int from 0 to 100");
  }
}

}  // namespace hoist::detail
