#pragma once

/// The C++ layer. A plugin is a class with any of these members, named in HOIST_PLUGINS.
///
///   explicit Plugin(Setup&)                     declares what it reads, and takes its arguments
///   Shape compile(Pod)                          once for all pods that look alike; without it, Shape is Pod
///   Skip skips(const Shape&)                    calls that this shape never needs
///
///   Admission pre_filter(PodState, Shape&)      once per attempt
///   Verdict filter(Shape&, Node)                or: void filter(Shape&, Nodes), with
///                                                   void explain(Shape&, Nodes, Reasons)
///   int score(Shape&, Node)                     or: void score(Shape&, Nodes, int32_t* column)
///   void post_filter(PodState, Shape&, Trial, Proposal&)
///   Veto accept(PodState, Shape&, Destination)
///   void apply(PodState, Shape&, NodeId, Binding)
///   bool protects(PodState victim, Shape&, PodState asker, Shape&)
///
///   std::string batch(Shape&)                   names the pods that are planned together; empty for none
///   void terms(Shape&, BatchTerms&), bool urgent(Shape&), bool runs_forever(Shape&)
///   void plan(Planner)                          the algorithm for batches
///
///   void on_node(NodeId, Value fields)          fields is null if the node was removed
///   void on_pod(const PodEvent&, Shape&)        and on_reservation, likewise
///   void on_object(const ObjectEvent&)
///   void on_timer(Time)
///
///   void push(PodState, Shape&), void erase(PodState, Shape&), PodId pop()
///   void measure(Measures), std::string account(PodState, Shape&)
///
/// It may also have the static constants of traits.hpp, and `version`, `description` and `shared`.
/// Any member may throw: the pod in question then stays pending, with the exception's message. The two that
/// differ are `apply`, which comes too late and is only logged, and `pop`, which ends the run.

#include <hoist/detail/library.hpp>

/// Exports these classes under their own names. Use it once in a library, outside any namespace.
#define HOIST_PLUGINS(...) \
  HOIST_EXPORT const hoist_library hoist_entry = ::hoist::detail::Library<#__VA_ARGS__, __VA_ARGS__>::entry;
