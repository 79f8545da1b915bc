#pragma once

#include <hoist/plugin.hpp>

#include "config_source.hpp"
#include "entitlement.hpp"
#include "fair_order.hpp"
#include "placement_rules.hpp"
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

  explicit Headroom(Setup& setup)
      : cluster_(setup.cluster()),
        source_(setup, names_),
        tree_(std::make_unique<Tree>(source_.current())),
        usage_(cluster_),
        order_(capacity_),
        reclaimer_(setup, names_) {
    Identity::declare(setup);
    setup.declare_pod_fields({"requests"});
    setup.declare_node_fields({"allocatable"});
  }

  Shape compile(Pod pod) {
    Shape shape{pod, Identity(pod, cluster_), read_amounts(pod["requests"], names_)};
    for (const Amount& request : shape.requests) shape.request_sum += request.amount;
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
    if (!assign(shape) || !shape.identity.fault.empty()) return Admission::refuse(why_refused(shape));
    const auto lacking = QuotaUsage::shortfall(pod, shape);
    if (!lacking) return Admission::go_on(Skip::idle);
    usage_.wake_when_freed(pod.id(), shape, *lacking);
    const Queue* full = lacking->asked != nullptr ? lacking->quota->queue : nullptr;
    const bool may_reclaim = full != nullptr && full != &shape.assignment.leaf() && tree_->config().preemption &&
                             Entitlement(pod, shape).under_guarantee();
    return Admission::refuse(QuotaUsage::describe(*lacking, names_),
                             may_reclaim ? Eviction::may_help : Eviction::cannot_help);
  }

  void post_filter(PodState pod, Shape& shape, Trial trial, Proposal& proposal) {
    if (assign(shape) && tree_->config().preemption) reclaimer_.post_filter(pod, shape, trial, proposal);
  }

  Veto accept(PodState pod, Shape& shape, Destination /*destination*/) {
    if (!assign(shape) || !shape.identity.fault.empty()) return why_refused(shape);
    const auto lacking = reclaimer_.waives_headroom() ? std::nullopt : QuotaUsage::shortfall(pod, shape);
    return lacking ? Veto(QuotaUsage::describe(*lacking, names_)) : std::nullopt;
  }

  /// Preemption by priority works only within one leaf. Between queues, guarantees decide.
  bool protects(PodState /*victim*/, Shape& shape, PodState /*preemptor*/, Shape& preemptor) {
    if (!tree_->config().preemption || !assign(shape) || !assign(preemptor)) return true;
    return &shape.assignment.leaf() != &preemptor.assignment.leaf() || shape.assignment.leaf().policy.never_victim;
  }

  void on_pod(const PodEvent& event, Shape& shape) {
    const bool has_queue = assign(shape);
    reclaimer_.on_pod(event, shape);
    if (!has_queue) return;
    if (!event.tentative()) order_.on_use(event, *shape.assignment.application);
    usage_.on_pod(event, shape);
  }

  void on_reservation(const PodEvent& event, Shape& shape) {
    if (!assign(shape)) return;
    if (!event.tentative()) order_.on_use(event, *shape.assignment.application);
    usage_.on_reservation(event, shape);
  }

  void on_node(NodeId node, Value fields) {
    allocatable_.resize(cluster_.capacity());
    const Value before = std::exchange(allocatable_[index(node)], fields["allocatable"]);
    capacity_.add(read_amounts(before, names_), -1);
    capacity_.add(read_amounts(fields["allocatable"], names_), 1);
    order_.on_capacity();
  }

  void on_object(const ObjectEvent& object) {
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

 private:
  /// Assigns the shape to its queue in the current tree, unless that is done. Returns false if the pod has no queue.
  bool assign(Shape& shape) {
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
};

}  // namespace hoist::headroom
