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

/// Finds the members of a plugin class. `has_filter<P>()` is true if the host can call P's `filter`. If P has a member
/// of that name which the host cannot call, the function does not compile, and the message gives the signature.
namespace hoist::detail {

/// Looking a name up in a class that inherits it twice fails, whether the plugin's member is private, overloaded or a
/// template. A final class cannot be inherited from, so there a private member goes unnoticed.
template <class P, class Twin>
struct BesideTwin : P, Twin {};

template <class T>
T a();

#define HOIST_NAMES(name)                                      \
  struct Twin_##name {                                         \
    int name;                                                  \
  };                                                           \
  template <class P>                                           \
  constexpr bool names_##name() {                              \
    if constexpr (std::is_final_v<P>) {                        \
      return requires { &P::name; };                           \
    } else {                                                   \
      return !requires { &BesideTwin<P, Twin_##name>::name; }; \
    }                                                          \
  }

#define HOIST_CHECKED(name, signature, callable)                                                            \
  HOIST_NAMES(name)                                                                                         \
  template <class P>                                                                                        \
  constexpr bool has_##name() {                                                                             \
    constexpr bool is_callable = callable;                                                                  \
    static_assert(is_callable || !names_##name<P>(),                                                        \
                  "hoist calls a plugin's `" #name "`, which must be public and look like this: " signature \
                  ". If the member is only a helper, give it another name.");                               \
    return is_callable;                                                                                     \
  }

#define HOIST_CALLS(...) (requires(P & plugin, ShapeOf<P> & shape) { plugin.__VA_ARGS__; })
#define HOIST_MEMBER(name, signature, ...) HOIST_CHECKED(name, signature, HOIST_CALLS(name(__VA_ARGS__)))

HOIST_CHECKED(compile, "Shape compile(hoist::Pod)", (requires(P & plugin, Pod pod) { plugin.compile(pod); }))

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

HOIST_MEMBER(skips, "hoist::Skip skips(const Shape&)", shape)
HOIST_MEMBER(pre_filter, "hoist::Admission pre_filter(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_CHECKED(filter, "hoist::Verdict filter(const Shape&, hoist::Node), or void filter(const Shape&, hoist::Nodes)",
              HOIST_CALLS(filter(shape, a<NodeId&>())) || HOIST_CALLS(filter(shape, a<const Nodes&>())))
HOIST_MEMBER(explain, "void explain(const Shape&, hoist::Nodes, hoist::Reasons)", shape, a<Nodes>(), a<Reasons>())
HOIST_CHECKED(score, "int score(const Shape&, hoist::Node), or void score(const Shape&, hoist::Nodes, int32_t*)",
              HOIST_CALLS(score(shape, a<NodeId&>())) || HOIST_CALLS(score(shape, a<Nodes>(), a<int32_t*&>())))
HOIST_MEMBER(choose_nodes, "void choose_nodes(hoist::PodState, const Shape&, hoist::Shortlist)", a<PodState>(), shape,
             a<Shortlist>())
HOIST_MEMBER(post_filter, "void post_filter(hoist::PodState, const Shape&, hoist::Trial, hoist::Proposal&)",
             a<PodState>(), shape, a<Trial&>(), a<Proposal&>())
HOIST_MEMBER(post_filter_batch,
             "void post_filter_batch(hoist::PodState, const Shape&, hoist::Planner, hoist::Trial, hoist::Proposal&)",
             a<PodState>(), shape, a<Planner>(), a<Trial&>(), a<Proposal&>())
HOIST_MEMBER(hold_batch,
             "void hold_batch(hoist::PodState, const Shape&, hoist::Planner, hoist::Trial, hoist::Proposal&)",
             a<PodState>(), shape, a<Planner>(), a<Trial&>(), a<Proposal&>())

HOIST_MEMBER(accept, "hoist::Veto accept(hoist::PodState, const Shape&, hoist::Destination)", a<PodState>(), shape,
             a<Destination>())
HOIST_MEMBER(apply, "void apply(hoist::PodState, const Shape&, hoist::Node, hoist::Binding)", a<PodState>(), shape,
             a<NodeId>(), a<Binding>())
HOIST_MEMBER(protects, "bool protects(hoist::PodState victim, const Shape&, hoist::PodState preemptor, const Shape&)",
             a<PodState>(), shape, a<PodState>(), shape)
HOIST_MEMBER(permit, "hoist::Permit permit(hoist::PodState, const Shape&, hoist::Node)", a<PodState>(), shape,
             a<NodeId>())
HOIST_MEMBER(ready_to_bind, "hoist::Permit ready_to_bind(hoist::PodState, const Shape&, hoist::Node)", a<PodState>(),
             shape, a<NodeId>())
HOIST_MEMBER(bind_pod, "hoist::Permit bind_pod(hoist::PodState, const Shape&, hoist::Node)", a<PodState>(), shape,
             a<NodeId>())
HOIST_MEMBER(post_bind, "void post_bind(hoist::PodState, const Shape&, hoist::Node)", a<PodState>(), shape, a<NodeId>())
HOIST_MEMBER(unreserve, "void unreserve(hoist::PodState, const Shape&, hoist::Node, std::string_view cause)",
             a<PodState>(), shape, a<NodeId>(), a<std::string_view>())

HOIST_MEMBER(filter_needs, "std::span<const hoist_demand> filter_needs(Shape&)", shape)
HOIST_MEMBER(eviction_matters, "void eviction_matters(const Shape&, int32_t priority, hoist::Nodes)", shape, 0,
             a<Nodes>())
HOIST_MEMBER(protection_group, "uint64_t protection_group(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER(orders_by_age, "bool orders_by_age(const Shape&)", shape)
HOIST_MEMBER(score_ceilings, "bool score_ceilings(const Shape&, hoist::Nodes, uint8_t*)", shape, a<Nodes>(),
             a<uint8_t*&>())
HOIST_MEMBER(score_range, "std::optional<hoist_score_range> score_range(const Shape&, hoist::Nodes)", shape, a<Nodes>())
HOIST_MEMBER(score_in_range, "int score_in_range(const Shape&, hoist::Node)", shape, a<NodeId&>())

HOIST_MEMBER(batch, "std::string batch(const Shape&)", shape)
HOIST_MEMBER(terms, "void terms(const Shape&, hoist::BatchTerms&)", shape, a<BatchTerms&>())
HOIST_MEMBER(urgent, "bool urgent(const Shape&)", shape)
HOIST_MEMBER(runs_forever, "bool runs_forever(const Shape&)", shape)
HOIST_MEMBER(arrange_batch, "void arrange_batch(const Shape&, hoist::Planner)", shape, a<Planner>())
HOIST_MEMBER(batch_domains, "const uint32_t* batch_domains(const Shape&)", shape)
HOIST_MEMBER(awaited_members, "void awaited_members(const Shape&, hoist::BatchTerms&)", shape, a<BatchTerms&>())
HOIST_MEMBER(describe_job, "hoist::JobInfo describe_job(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER(plan, "void plan(hoist::Planner)", a<Planner>())

HOIST_MEMBER(on_node, "void on_node(hoist::Node, hoist::Value fields)", a<NodeId>(), a<Value>())
HOIST_MEMBER(on_pod, "void on_pod(const hoist::PodEvent&, const Shape&)", a<const PodEvent&>(), shape)
HOIST_MEMBER(on_reservation, "void on_reservation(const hoist::PodEvent&, const Shape&)", a<const PodEvent&>(), shape)
HOIST_MEMBER(on_quota_hold, "void on_quota_hold(hoist::PodState, const Shape&, bool added)", a<PodState>(), shape, true)
HOIST_MEMBER(on_object, "void on_object(const hoist::ObjectEvent&)", a<const ObjectEvent&>())
HOIST_MEMBER(on_timer, "void on_timer(hoist::Time)", a<Time&>())
HOIST_CHECKED(on_callback, "void on_callback()", HOIST_CALLS(on_callback()))

HOIST_CHECKED(pop, "hoist::PodId pop()", HOIST_CALLS(pop()))
HOIST_MEMBER(measure, "void measure(hoist::Measures)", a<Measures>())
HOIST_MEMBER(account, "std::string account(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER(may_ask_for_nodes, "bool may_ask_for_nodes(hoist::PodState, const Shape&)", a<PodState>(), shape)
/// Many a plugin has a member of this name for its own use, and no rule is lost if hoist does not call it.
template <class P>
constexpr bool has_details() {
  return HOIST_CALLS(details(a<PodState>(), shape, a<NodeId>(), a<Details>()));
}
HOIST_MEMBER(export_memory, "void export_memory(hoist::MemoryWriter)", a<MemoryWriter>())
HOIST_MEMBER(import_memory, "void import_memory(hoist::PodState, const Shape&, const hoist::MemoryNote&)",
             a<PodState>(), shape, a<MemoryNote>())

/// A function that is spelt as in kube-scheduler is surely meant to run. The second test finds one that is overloaded.
#define HOIST_MISSPELT(wrong, right, ...)                                                          \
  static_assert(has_##right<P>() || !(requires { &P::wrong; } || HOIST_CALLS(wrong(__VA_ARGS__))), \
                "hoist never calls a plugin's `" #wrong "`. Name it `" #right                      \
                "`: <hoist/plugin.hpp> has the signature.")

template <class P>
constexpr void check_spelling() {
  HOIST_MISSPELT(Filter, filter, shape, a<NodeId>());
  HOIST_MISSPELT(Score, score, shape, a<NodeId>());
  HOIST_MISSPELT(PreFilter, pre_filter, a<PodState>(), shape);
  HOIST_MISSPELT(preFilter, pre_filter, a<PodState>(), shape);
  HOIST_MISSPELT(prefilter, pre_filter, a<PodState>(), shape);
  HOIST_MISSPELT(PreEnqueue, pre_filter, a<PodState>(), shape);
  HOIST_MISSPELT(PostFilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>());
  HOIST_MISSPELT(postFilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>());
  HOIST_MISSPELT(postfilter, post_filter, a<PodState>(), shape, a<Trial>(), a<Proposal&>());
  HOIST_MISSPELT(Reserve, accept, a<PodState>(), shape, a<Destination>());
  HOIST_MISSPELT(Accept, accept, a<PodState>(), shape, a<Destination>());
  HOIST_MISSPELT(PreBind, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>());
  HOIST_MISSPELT(pre_bind, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>());
  HOIST_MISSPELT(Apply, apply, a<PodState>(), shape, a<NodeId>(), a<Binding>());
  HOIST_MISSPELT(Permit, permit, a<PodState>(), shape, a<NodeId>());
  HOIST_MISSPELT(Bind, bind_pod, a<PodState>(), shape, a<NodeId>());
  HOIST_MISSPELT(PostBind, post_bind, a<PodState>(), shape, a<NodeId>());
  HOIST_MISSPELT(postBind, post_bind, a<PodState>(), shape, a<NodeId>());
  HOIST_MISSPELT(Unreserve, unreserve, a<PodState>(), shape, a<NodeId>(), a<std::string_view>());
  HOIST_MISSPELT(OnPod, on_pod, a<const PodEvent&>(), shape);
  HOIST_MISSPELT(onPod, on_pod, a<const PodEvent&>(), shape);
  HOIST_MISSPELT(OnNode, on_node, a<NodeId>(), a<Value>());
  HOIST_MISSPELT(onNode, on_node, a<NodeId>(), a<Value>());
  HOIST_MISSPELT(OnObject, on_object, a<const ObjectEvent&>());
  HOIST_MISSPELT(onObject, on_object, a<const ObjectEvent&>());
}

#undef HOIST_NAMES
#undef HOIST_CHECKED
#undef HOIST_CALLS
#undef HOIST_MEMBER
#undef HOIST_MISSPELT

}  // namespace hoist::detail
