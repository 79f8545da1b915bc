#pragma once

#include <hoist/plugin.hpp>

#include "config_source.hpp"
#include "entitlement.hpp"
#include "fair_order.hpp"
#include "placement_rules.hpp"
#include "reclaimer.hpp"
#include "usage_report.hpp"

namespace hoist::headroom {

/// Joins the parts to the host, so that order, admission, commit and preemption all see one tree.
class Headroom {
 public:
  static constexpr auto description = "Shares the cluster by a tree of queues: limits, fair order and guarantees.";
  static constexpr bool shared = true;
  /// The books wake just those pods whose own quota has freed something.
  static constexpr auto sleeps_through = Change::pods;

  explicit Headroom(Setup& setup)
      : cluster_(setup.cluster()),
        source_(setup, names_),
        tree_(std::make_unique<Tree>(source_.current())),
        books_(cluster_),
        order_(capacity_),
        reclaimer_(setup, names_) {
    Identity::declare(setup);
    setup.declare_pod_fields({"requests"});
    setup.declare_node_fields({"allocatable"});
  }

  Shape compile(Pod pod) {
    Shape shape{pod, Identity(pod, cluster_), read_amounts(pod["requests"], names_)};
    for (const Amount& demand : shape.demands) shape.bulk += demand.amount;
    return shape;
  }

  void push(PodState pod, Shape& shape) {
    seat(shape);
    order_.push(pod, shape);
  }
  void erase(PodState pod, const Shape& shape) { order_.erase(pod, shape); }
  PodId pop() { return order_.pop(*tree_); }

  Admission pre_filter(PodState pod, Shape& shape) {
    if (!seat(shape) || !shape.identity.fault.empty()) return Admission::refuse(why_unwelcome(shape));
    const auto lacking = Books::shortfall(pod, shape);
    if (!lacking) return Admission::go_on(Skip::idle);
    books_.await_relief(pod.id(), shape, *lacking);
    const Queue* full = lacking->asked != nullptr ? lacking->quota->queue : nullptr;
    const bool may_reclaim = full != nullptr && full != &shape.seat.leaf() && tree_->config().preemption &&
                             Entitlement(pod, shape).under_guarantee();
    return Admission::refuse(Books::describe(*lacking, names_),
                             may_reclaim ? Eviction::may_help : Eviction::cannot_help);
  }

  void post_filter(PodState pod, Shape& shape, Trial trial, Proposal& proposal) {
    if (seat(shape) && tree_->config().preemption) reclaimer_.post_filter(pod, shape, trial, proposal);
  }

  Veto accept(PodState pod, Shape& shape, Destination /*destination*/) {
    if (!seat(shape) || !shape.identity.fault.empty()) return why_unwelcome(shape);
    const auto lacking = reclaimer_.waives_headroom() ? std::nullopt : Books::shortfall(pod, shape);
    return lacking ? Veto(Books::describe(*lacking, names_)) : std::nullopt;
  }

  /// Priority alone evicts only within a leaf. Between queues, guarantees decide.
  bool protects(PodState /*victim*/, Shape& shape, PodState /*asker*/, Shape& asker) {
    if (!tree_->config().preemption || !seat(shape) || !seat(asker)) return true;
    return &shape.seat.leaf() != &asker.seat.leaf() || shape.seat.leaf().policy.never_victim;
  }

  void on_pod(const PodEvent& event, Shape& shape) {
    const bool seated = seat(shape);
    reclaimer_.on_pod(event, shape);
    if (!seated) return;
    if (!event.tentative()) order_.on_use(event, *shape.seat.application);
    books_.on_pod(event, shape);
  }

  void on_reservation(const PodEvent& event, Shape& shape) {
    if (!seat(shape)) return;
    if (!event.tentative()) order_.on_use(event, *shape.seat.application);
    books_.on_reservation(event, shape);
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
    source_.on_object(object);
    if (source_.current().get() != &tree_->config()) replace_tree();
  }

  void measure(Measures measures) const { UsageReport(measures, names_).write(tree_->root(), capacity_); }
  std::string account(PodState /*pod*/, Shape& shape) { return seat(shape) ? shape.seat.leaf().path : ""; }

 private:
  /// Brings the shape's seat up to date. False if it has none.
  bool seat(Shape& shape) {
    if (shape.tree_version != tree_version_) {
      shape.seat = tree_->seat(shape.identity);
      shape.tree_version = tree_version_;
    }
    return shape.seat.application != nullptr;
  }

  std::string why_unwelcome(const Shape& shape) const {
    return shape.identity.fault.empty() ? why_no_queue(tree_->config(), shape.identity) : shape.identity.fault;
  }

  /// Any pod may belong elsewhere now, so the books start again from the cluster.
  void replace_tree() {
    const auto requests = order_.take_all();
    books_.forget_refused();
    tree_ = std::make_unique<Tree>(source_.current());
    ++tree_version_;
    const auto replay = [&](std::span<const PodId> pods, NodeId node, void (Headroom::*hear)(const PodEvent&, Shape&)) {
      for (const PodId pod : pods) {
        if (auto* shape = cluster_.shape<Shape>(pod))
          (this->*hear)({cluster_.pod(pod), node, HOIST_EVENT_ADDED}, *shape);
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
  Books books_;
  FairOrder order_;
  Reclaimer reclaimer_;
};

}  // namespace hoist::headroom
