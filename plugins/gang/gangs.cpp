#include <hoist/hold_policy.hpp>
#include <hoist/plugin.hpp>

#include "arrangement.hpp"
#include "membership.hpp"
#include "running_members.hpp"
#include "scopes.hpp"
#include "terms.hpp"

namespace hoist::gang {

/// The plugin. It passes the host's calls on to the parts.
class Gangs {
 public:
  static constexpr auto description =
      "Treats a gang as a unit: it starts whole, within the topology that it asks for, and is evicted whole.";
  static constexpr auto sleeps_through = Change::pod_added;

  explicit Gangs(Setup& setup)
      : cluster_(setup.cluster()),
        time_passes_(cluster_.time_passes()),
        reserve_after_(second *
                       setup
                           .argument("reserveAfterSeconds",
                                     "How long a gang waits before it may hold room; 2 by default, and -1 for never.")
                           .integer(2, -1, INT32_MAX)),
        min_runtime_(second *
                     setup
                         .argument("minRuntimeSeconds",
                                   "How long a gang or a single pod runs before it may be evicted; 0 by default.")
                         .integer(0, 0, INT32_MAX)),
        membership_(setup),
        running_(cluster_),
        scopes_(setup),
        terms_(cluster_),
        holds_(cluster_, HoldPolicy::default_nodes_percentage, HoldPolicy::default_patience_seconds * second) {}

  Shape compile(Pod pod) { return membership_.compile(pod); }
  Skip skips(const Shape& shape) const {
    const bool has_rules = shape.gang != nullptr || !shape.fault.empty() || shape.kueue.rule.required;
    const bool has_task_groups = shape.gang != nullptr && shape.gang->source == Gang::Source::task_groups;
    return skip_if(!has_rules, Skip::pre_filter | Skip::filter) | skip_if(!time_passes_, Skip::post_filter) |
           skip_if(!time_passes_ && shape.gang == nullptr, Skip::events) |
           skip_if(!time_passes_ || !has_task_groups, Skip::commit);
  }

  void on_object(const ObjectEvent& object) {
    if (object.kind != "PodGroup") return scopes_.network().on_object(object);
    membership_.on_pod_group(object, [this](Gang& gang) { scopes_.reset(gang); });
  }
  void on_pod(const PodEvent& event, Shape& shape) {
    if (time_passes_) holds_.on_pod(event, shape.never_finishes, shape.is_daemon);
    if (shape.gang == nullptr || event.pod.terminating()) return;
    Scopes::count(shape, event.node, event.delta());
    if (event.tentative()) return;
    running_.on_pod(event, shape);
    if (differs_in_priority(event.pod, shape) && !std::exchange(shape.gang->warned_of_priority, true)) {
      cluster_.warn(shape.gang->title + ": the PodGroup's priority is not enforced, because its pods have another");
    }
  }
  void on_reservation(const PodEvent& event, const Shape& /*shape*/) { holds_.on_reservation(event); }
  void on_node(NodeId /*node*/, Value /*fields*/) { holds_.on_node(); }

  // Starting whole.

  static std::string batch(const Shape& shape) {
    return shape.gang != nullptr ? Membership::batch_name(*shape.gang) : "";
  }

  bool urgent(const Shape& shape) const {
    const Gang& gang = *shape.gang;
    if (gang.source == Gang::Source::task_groups)
      return gang.groups != nullptr && !gang.was_whole && !terms_.timed_out(gang);
    return gang.running() > 0 && gang.running() < RunningMembers::minimum_of(gang, shape);
  }

  void terms(const Shape& shape, BatchTerms& terms) const {
    const PodState oldest = cluster_.pod(terms.pods.front());
    scopes_.find_affinity(*shape.gang, terms.pods);
    terms_.set(shape, terms);
    if (terms.least == 0 || reserve_after_ < 0 || !time_passes_) return;
    terms.may_reserve = oldest.created() == never || oldest.created() <= cluster_.now() - reserve_after_;
    if (!terms.may_reserve) cluster_.wake(oldest.id(), oldest.created() + reserve_after_);
  }

  void awaited_members(const Shape& shape, BatchTerms& terms) const {
    if (shape.groups != nullptr) terms_.set_awaited(*shape.gang, terms);
  }

  void apply(PodState /*pod*/, const Shape& shape, NodeId /*node*/, Binding binding) const {
    const Gang& gang = *shape.gang;
    const auto lacks_others = [&](const TaskGroup& group) {
      return gang.lacks(group.name, group.min_member) > (group.name == shape.role ? 1U : 0U);
    };
    if (gang.was_whole || (gang.groups != nullptr && std::ranges::none_of(gang.groups->groups, lacks_others))) {
      binding.annotate(was_whole_key, "true");
    }
  }

  // Topology.

  Admission pre_filter(PodState pod, Shape& shape) {
    if (!shape.fault.empty()) return Admission::hold(shape.fault);
    if (shape.gang == nullptr) return Admission::go_on();
    if (differs_in_priority(pod, shape)) return Admission::hold("its priority differs from that of its PodGroup.");
    if (std::string fault = scopes_.fault(shape); !fault.empty()) return Admission::hold(std::move(fault));
    return Admission::go_on(skip_if(!scopes_.requires_level(shape), Skip::filter));
  }
  void filter(Shape& shape, Nodes nodes) {
    if (shape.gang != nullptr) return scopes_.filter(shape, nodes, nullptr);
    // A pod that is a workload by itself needs only to be in some domain.
    nodes.keep_if([label = cluster_.label(shape.kueue.rule.required)](NodeId node) { return label.domain(node) != 0; });
  }
  void explain(Shape& shape, Nodes nodes, Reasons reasons) {
    if (shape.gang != nullptr) return scopes_.filter(shape, nodes, &reasons);
    reasons.add("node(s) were in no domain of " + std::string(shape.kueue.rule.required.text()), nodes,
                Eviction::cannot_help);
  }
  void arrange_batch(const Shape& shape, Planner planner) {
    Arrangement(cluster_, planner, scopes_, *shape.gang).run();
  }
  const uint32_t* batch_domains(Shape& shape) { return shape.gang != nullptr ? scopes_.domains(shape) : nullptr; }

  // Being evicted whole.

  JobInfo describe_job(PodState pod, const Shape& shape) const {
    JobInfo job = shape.gang != nullptr ? RunningMembers::describe(shape) : JobInfo{};
    if (min_runtime_ > 0 && time_passes_) {
      job.evictable_from =
          std::min(shape.gang != nullptr ? shape.gang->started : pod.started(), cluster_.now()) + min_runtime_;
    }
    return job;
  }

  // Holding nodes. The host asks for that only in a profile without Reservations, which has the same policy.

  static bool runs_forever(const Shape& shape) { return shape.never_finishes; }
  void hold_batch(PodState pod, const Shape& /*shape*/, Planner planner, Trial trial, Proposal& proposal) {
    holds_.hold_batch(pod, planner, trial, proposal);
  }
  void post_filter(PodState pod, const Shape& /*shape*/, Trial trial, Proposal& proposal) const {
    holds_.explain(pod, trial, proposal);
  }

  void export_memory(MemoryWriter memory) const {
    running_.export_memory(memory, membership_.gangs());
    holds_.export_memory(memory);
  }
  void import_memory(PodState pod, const Shape& shape, const MemoryNote& note) {
    if (shape.gang != nullptr) RunningMembers::import_memory(*shape.gang, note);
    holds_.import_memory(pod, note);
  }

 private:
  static bool differs_in_priority(PodState pod, const Shape& shape) {
    const PodGroupSpec* spec = shape.gang->spec();
    if (spec == nullptr) return false;
    if (spec->priority) return spec->priority.integer() != pod.priority();
    return spec->priority_class && spec->priority_class != shape.fields["spec"]["priorityClassName"];
  }

  Cluster cluster_;
  bool time_passes_;
  Time reserve_after_;
  Time min_runtime_;
  Membership membership_;
  RunningMembers running_;
  Scopes scopes_;
  Terms terms_;
  HoldPolicy holds_;
};

}  // namespace hoist::gang

HOIST_PLUGINS(hoist::gang::Gangs)
