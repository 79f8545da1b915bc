// The members that a plugin class may have. A file that includes this list first defines
// HOIST_MEMBER_IF(name, signature, callable), where `callable` says whether the host can call that member of a class P.

#define HOIST_MEMBER(name, signature, ...) HOIST_MEMBER_IF(name, signature, HOIST_CALLS(name(__VA_ARGS__)))

HOIST_MEMBER_IF(compile, "Shape compile(hoist::Pod)", (requires(P & plugin, Pod pod) { plugin.compile(pod); }))
HOIST_MEMBER(skips, "hoist::Skip skips(const Shape&)", shape)
HOIST_MEMBER(pre_filter, "hoist::Admission pre_filter(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER_IF(filter, "hoist::Verdict filter(const Shape&, hoist::Node), or void filter(const Shape&, hoist::Nodes)",
                HOIST_CALLS(filter(shape, a<NodeId&>())) || HOIST_CALLS(filter(shape, a<const Nodes&>())))
HOIST_MEMBER(explain, "void explain(const Shape&, hoist::Nodes, hoist::Reasons)", shape, a<Nodes>(), a<Reasons>())
HOIST_MEMBER_IF(score, "int score(const Shape&, hoist::Node), or void score(const Shape&, hoist::Nodes, int32_t*)",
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
HOIST_MEMBER_IF(on_callback, "void on_callback()", HOIST_CALLS(on_callback()))

HOIST_MEMBER_IF(pop, "hoist::PodId pop()", HOIST_CALLS(pop()))
HOIST_MEMBER(measure, "void measure(hoist::Measures)", a<Measures>())
HOIST_MEMBER(account, "std::string account(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER(may_ask_for_nodes, "bool may_ask_for_nodes(hoist::PodState, const Shape&)", a<PodState>(), shape)
HOIST_MEMBER(export_memory, "void export_memory(hoist::MemoryWriter)", a<MemoryWriter>())
HOIST_MEMBER(import_memory, "void import_memory(hoist::PodState, const Shape&, const hoist::MemoryNote&)",
             a<PodState>(), shape, a<MemoryNote>())

#undef HOIST_MEMBER
#undef HOIST_MEMBER_IF
