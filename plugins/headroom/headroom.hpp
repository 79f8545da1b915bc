#pragma once

#include <hoist/hold_policy.hpp>
#include <hoist/plugin.hpp>

#include "config_source.hpp"
#include "device_counts.hpp"
#include "entitlement.hpp"
#include "fair_order.hpp"
#include "node_requests.hpp"
#include "placement_rules.hpp"
#include "quota_holds.hpp"
#include "reclaimer.hpp"
#include "usage_report.hpp"

namespace hoist::headroom {

/// The plugin. It passes the host's calls on to the parts, so that ordering, admission, commit and preemption all see
/// one tree.
class Headroom {
 public:
  static constexpr auto description = "Shares the cluster by a tree of queues: limits, fair order and guarantees.";
  static constexpr bool shared = true;
  /// QuotaUsage itself wakes exactly those pods whose quota has freed something.
  static constexpr auto sleeps_through = Change::pods;
  /// A busy cluster changes ResourceClaims all the time, and few of those changes concern a quota.
  static constexpr bool invalidates_itself = true;

  explicit Headroom(Setup& setup)
      : cluster_(setup.cluster()),
        source_(setup, names_),
        tree_(std::make_unique<Tree>(source_.current())),
        usage_(cluster_),
        order_(capacity_),
        reclaimer_(setup, names_),
        holds_(cluster_,
               second * setup
                            .argument("patienceSeconds",
                                      "How long to hold headroom while no pod of the queue leaves; 600 by default.")
                            .integer(HoldPolicy::default_patience_seconds, 1, 1'000'000)),
        node_requests_(cluster_),
        devices_(setup, names_),
        time_passes_(cluster_.time_passes()),
        daemons_first_(setup.argument("daemonsFirst", "Tries DaemonSets' pods before all others; false by default.")
                           .boolean(false)) {
    Identity::declare(setup);
    setup.declare_pod_fields({"requests"});
    setup.declare_node_fields({"allocatable"});
  }

  Shape compile(Pod pod) {
    Shape shape{pod, Identity(pod, cluster_), read_amounts(pod["requests"], names_)};
    for (const Amount& request : shape.requests) shape.request_sum += request.amount;
    shape.never_finishes = never_finishes(pod);
    shape.is_daemon = is_daemon(pod);
    devices_.find_claims(shape);
    shape.goes_first = daemons_first_ && shape.is_daemon;
    return shape;
  }

  void push(PodState pod, Shape& shape) {
    assign(shape);
    order_.push(pod, shape);
  }
  void erase(PodState pod, const Shape& shape) { order_.erase(pod, shape); }
  PodId pop() { return order_.pop(*tree_); }

  Admission pre_filter(PodState pod, Shape& shape) {
    source_.announce();
    if (is_exempt(pod, shape)) return Admission::go_on(Skip::idle);
    if (!assign(shape) || !shape.identity.fault.empty()) return Admission::refuse(why_refused(shape));
    const auto lacking = QuotaUsage::shortfall(pod, shape);
    if (!lacking) return admit_unless_held(pod, shape);
    usage_.wake_when_freed(pod.id(), shape, *lacking);
    const bool may_help =
        (tree_->config().preemption && Reclaimer::may_lift(pod, shape, *lacking)) || holds_.may_hold(pod, *lacking);
    return Admission::refuse(
        QuotaUsage::describe(*lacking, names_) + (holds_.holds(pod) ? "; headroom is held for it" : ""),
        may_help ? Eviction::may_help : Eviction::cannot_help);
  }

  void post_filter(PodState pod, Shape& shape, Trial trial, Proposal& proposal) {
    if (assign(shape) && !is_exempt(pod, shape)) help(Applicant(pod, shape), trial, proposal);
  }
  void post_filter_batch(PodState pod, Shape& shape, Planner planner, Trial trial, Proposal& proposal) {
    if (assign(shape)) help(Applicant(cluster_, pod, shape, planner), trial, proposal);
  }

  Veto accept(PodState pod, Shape& shape, Destination /*destination*/) {
    if (is_exempt(pod, shape)) return std::nullopt;
    if (!assign(shape) || !shape.identity.fault.empty()) return why_refused(shape);
    const auto lacking = reclaimer_.waives_headroom() ? std::nullopt : QuotaUsage::shortfall(pod, shape);
    return lacking ? Veto(QuotaUsage::describe(*lacking, names_)) : std::nullopt;
  }

  /// Preemption by priority works only within one leaf. Between queues, guarantees decide.
  bool protects(PodState /*victim*/, Shape& shape, PodState pod, Shape& preemptor) {
    if (is_exempt(pod, preemptor)) return false;
    if (!tree_->config().preemption || !assign(shape) || !assign(preemptor)) return true;
    return &shape.assignment.leaf() != &preemptor.assignment.leaf() || shape.assignment.leaf().policy.never_victim;
  }

  uint64_t protection_group(PodState pod, Shape& preemptor) {
    if (is_exempt(pod, preemptor)) return 0;
    return assign(preemptor) ? 2 + uint64_t{preemptor.assignment.leaf().number} : 1;
  }

  void on_pod(const PodEvent& event, Shape& shape) {
    const bool has_queue = assign(shape);
    reclaimer_.on_pod(event, shape);
    if (!has_queue) return;
    devices_.note_counted(shape);
    if (!event.tentative()) order_.on_use(event, *shape.assignment.application);
    usage_.on_pod(event, shape);
    if (time_passes_ && !event.tentative()) holds_.on_pod(event, shape);
  }

  void on_reservation(const PodEvent& event, Shape& shape) {
    if (!event.tentative()) reclaimer_.forget_failures();
    if (!assign(shape)) return;
    devices_.note_counted(shape);
    if (!event.tentative()) order_.on_use(event, *shape.assignment.application);
    usage_.on_reservation(event, shape);
  }

  void on_quota_hold(PodState pod, Shape& shape, bool added) {
    const bool has_queue = assign(shape);
    if (has_queue || !added) holds_.on_hold(pod, shape, added);
    if (has_queue && !added) usage_.on_hold_ended(shape);
  }

  void on_node(NodeId node, Value fields) {
    allocatable_.resize(cluster_.capacity());
    const Value before = std::exchange(allocatable_[index(node)], fields["allocatable"]);
    reclaimer_.forget_failures();
    capacity_.add(read_amounts(before, names_), -1);
    capacity_.add(read_amounts(fields["allocatable"], names_), 1);
    order_.on_capacity();
  }

  void on_object(const ObjectEvent& object) {
    reclaimer_.forget_failures();
    const bool is_of_devices = object.api_version == resource_api;
    if (is_of_devices && !devices_.on_object(object)) return;
    cluster_.invalidate();
    if (is_of_devices) return replace_tree();
    reclaimer_.on_object(object);
    const ConfigSource::Update update = source_.on_object(object);
    if (update.reassigns) replace_tree();
    if (!update.fault.empty()) throw std::invalid_argument(update.fault);
  }

  void on_timer(Time /*now*/) { source_.announce(); }

  void measure(Measures measures) {
    source_.announce();
    UsageReport(measures, names_, cluster_.time_passes()).write(tree_->root(), capacity_);
  }
  std::string account(PodState /*pod*/, Shape& shape) { return assign(shape) ? shape.assignment.leaf().path : ""; }

  bool may_ask_for_nodes(PodState pod, Shape& shape) {
    if (is_exempt(pod, shape)) return true;
    if (!assign(shape) || !shape.identity.fault.empty() || holds_.obstacle(pod, shape)) return false;
    return node_requests_.may_ask(pod, shape);
  }

  void export_memory(MemoryWriter memory) const { holds_.export_memory(memory); }
  void import_memory(PodState pod, const Shape& /*shape*/, const MemoryNote& note) { holds_.import_memory(pod, note); }

 private:
  /// A node is of no use without its system-critical DaemonSet pods, such as its network plugin. So such a pod is
  /// admitted whatever its quota, and may evict from any queue. It still counts toward its own queue, if it has one.
  static bool is_exempt(PodState pod, const Shape& shape) {
    return shape.is_daemon && pod.priority() >= system_critical_priority;
  }

  Admission admit_unless_held(PodState pod, const Shape& shape) {
    const auto obstacle = holds_.obstacle(pod, shape);
    if (!obstacle) return Admission::go_on(Skip::idle);
    usage_.wake_when_freed(pod.id(), shape, obstacle->shortfall);
    cluster_.wake(pod.id(), obstacle->until);
    return Admission::refuse(QuotaUsage::describe(obstacle->shortfall, names_) + ", beside what is held for " +
                             obstacle->holder);
  }

  void help(const Applicant& applicant, Trial trial, Proposal& proposal) {
    if (tree_->config().preemption) reclaimer_.post_filter(applicant, trial, proposal);
    if (proposal.steps.empty() && time_passes_) holds_.post_filter(applicant, trial, proposal);
  }

  /// Assigns the shape to its queue in the current tree, unless that is done. Returns false if the pod has no queue.
  bool assign(Shape& shape) {
    if (!devices_.is_current(shape)) devices_.count(shape);
    if (shape.tree_version != tree_version_) {
      source_.complete(shape.identity);
      shape.assignment = tree_->assign(shape.identity);
      shape.tree_version = tree_version_;
    }
    return shape.assignment.application != nullptr;
  }

  std::string why_refused(const Shape& shape) const {
    return shape.identity.fault.empty() ? why_no_queue(tree_->config(), shape.identity) : shape.identity.fault;
  }

  /// In the new tree any pod may belong to another queue, so all usage is counted again from the cluster.
  void replace_tree() {
    const auto requests = order_.take_all();
    usage_.forget_refused();
    node_requests_.forget();
    reclaimer_.forget_tree();
    tree_ = std::make_unique<Tree>(source_.current());
    ++tree_version_;
    const auto replay = [&](std::span<const PodId> pods, NodeId node,
                            void (Headroom::*handler)(const PodEvent&, Shape&)) {
      for (const PodId pod : pods) {
        if (auto* shape = cluster_.shape<Shape>(pod))
          (this->*handler)({cluster_.pod(pod), node, HOIST_EVENT_ADDED}, *shape);
      }
    };
    cluster_.nodes().for_each([&](NodeId node) {
      replay(cluster_.pods_on(node), node, &Headroom::on_pod);
      replay(cluster_.reservations_on(node), node, &Headroom::on_reservation);
    });
    holds_.reassign([this](Shape& shape) { return assign(shape); });
    for (const auto& [pod, shape] : requests) {
      if (cluster_.has(pod)) push(cluster_.pod(pod), *shape);
    }
  }

  Cluster cluster_;
  ResourceNames names_;
  std::vector<Value> allocatable_;  ///< by node
  Totals capacity_;
  ConfigSource source_;
  std::unique_ptr<Tree> tree_;
  uint64_t tree_version_ = 1;
  QuotaUsage usage_;
  FairOrder order_;
  Reclaimer reclaimer_;
  QuotaHolds holds_;
  NodeRequests node_requests_;
  DeviceCounts devices_;
  bool time_passes_;
  bool daemons_first_;
};

}  // namespace hoist::headroom
