#pragma once

/// The C++ layer. A plugin is a class with any of these members, named in HOIST_PLUGINS.
///
///   explicit Plugin(Setup&)                     declares what the plugin reads, and takes its arguments
///   Shape compile(Pod)                          once for all pods that look alike; without it, Shape is Pod
///   Skip skips(const Shape&)                    calls that this shape never needs
///
///   Admission pre_filter(PodState, Shape&)      once per attempt
///   Verdict filter(Shape&, Node)                or: void filter(Shape&, Nodes), with
///                                                   void explain(Shape&, Nodes, Reasons)
///   int score(Shape&, Node)                     or: void score(Shape&, Nodes, int32_t* column)
///   void choose_nodes(PodState, Shape&, Shortlist)   the last word on the feasible nodes, as an extender has
///   void post_filter(PodState, Shape&, Trial, Proposal&)
///   void post_filter_batch(PodState, Shape&, Planner, Trial, Proposal&)      and hold_batch, likewise
///   Veto accept(PodState, Shape&, Destination)
///   void apply(PodState, Shape&, NodeId, Binding)
///   bool protects(PodState victim, Shape&, PodState preemptor, Shape&)
///   Permit permit(PodState, Shape&, NodeId)     and ready_to_bind and bind_pod, likewise: see abi/commit.h
///   void post_bind(PodState, Shape&, NodeId), void unreserve(PodState, Shape&, NodeId, std::string_view cause)
///
///   std::string batch(Shape&)                   names the pods that are planned together; empty for none
///   void terms(Shape&, BatchTerms&), bool urgent(Shape&), bool runs_forever(Shape&)
///   void arrange_batch(Shape&, Planner), const uint32_t* batch_domains(Shape&)
///   void awaited_members(Shape&, BatchTerms&)
///   JobInfo describe_job(PodState, Shape&)      says which running pods are evicted together
///   void plan(Planner)                          chooses the nodes for a batch
///
///   void on_node(NodeId, Value fields)          fields is null if the node was removed
///   void on_pod(const PodEvent&, Shape&)        and on_reservation, likewise, for nominations
///   void on_quota_hold(PodState, Shape&, bool added)
///   void on_object(const ObjectEvent&)
///   void on_timer(Time), void on_callback()
///
///   void push(PodState, Shape&), void erase(PodState, Shape&), PodId pop()
///   void measure(Measures), std::string account(PodState, Shape&), bool may_ask_for_nodes(PodState, Shape&)
///   void details(PodState, Shape&, NodeId, Details)      what the pod gets on the node, for the output
///   void export_memory(MemoryWriter), void import_memory(PodState, Shape&, const MemoryNote&)
///
///   filter_needs, eviction_matters, protection_group, orders_by_age, score_ceilings, score_range, score_in_range
///                                               promises that let the host skip work: see abi/bounds.h
///
/// The class may also have the static constants of traits.hpp, and `version`, `description`, `shared` and
/// `invalidates_itself`. A member with one of these names must be public: the build reports one that hoist cannot call.
///
/// Any member may throw. The pod in question then stays pending, with the exception's message. An exception from
/// `apply` fails the binding on a live cluster. One from `post_bind` or `unreserve` is only logged, and one from `pop`
/// ends the run.

#include <hoist/detail/library.hpp>

/// Exports these classes under their own names. Use it once in a library, outside any namespace.
#define HOIST_PLUGINS(...) \
  HOIST_EXPORT const hoist_library hoist_entry = ::hoist::detail::Library<#__VA_ARGS__, __VA_ARGS__>::entry;
