#pragma once

#include <hoist/patience.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>
#include <list>

#include "applicant.hpp"
#include "entitlement.hpp"

namespace hoist::headroom {

/// Holds headroom for a job that a quota refuses, so that smaller jobs cannot keep that quota full for ever.
///
/// Take a queue with a max of 10 cpus and a stream of pods of 3. A job of 5 would need two of them to end at once. So
/// when a younger and smaller job has overtaken it, the job holds its 5 cpus: other pods of no higher priority are
/// admitted only as if the job already ran. One job at a time holds each quota, and the hold ends by the SDK's
/// Patience, as the hold of a node does.
class QuotaHolds {
 public:
  /// A hold that keeps a pod out.
  struct Obstacle {
    Shortfall shortfall;
    std::string holder;
    Time until;
  };

  QuotaHolds(Cluster cluster, Time patience) : cluster_(cluster), patience_(cluster, patience) {}

  /// For lasting events of a pod that is assigned to a queue.
  void on_pod(const PodEvent& event, const Shape& shape) {
    const bool moved = !event.updated();
    const Patience::Start start = moved && event.added() ? patience_.note_start(event.pod) : Patience::Start{};
    for (const auto [quota, unused] : shape.assignment.charges) {
      if (quota->max.empty()) continue;
      if (shape.never_finishes) quota->permanent.add(shape.requests, event.delta());
      if (start.number != 0) std::tie(quota->last_start, quota->last_requests) = std::pair(start, &shape.requests);
    }
    if (!moved || event.added()) return;
    for (const Hold& hold : holds_) {
      if (!shares_quota(hold, shape)) continue;
      for (const PodId holder : hold.pods) patience_.note_departure(cluster_.pod(holder), event.pod);
    }
  }

  void on_hold(PodState pod, const Shape& shape, bool added) {
    patience_.on_hold(pod, added);
    const Value job = cluster_.job(pod.id()).name;
    auto hold = std::ranges::find_if(holds_, [&](const Hold& each) {
      return added ? job && each.job == job : std::ranges::count(each.pods, pod.id()) > 0;
    });
    if (hold == holds_.end()) {
      if (!added) return;
      hold = holds_.insert(hold, {job, &shape, pod.priority()});
    }
    hold->requests.add(shape.requests, added ? 1 : -1);
    added ? hold->pods.push_back(pod.id()) : void(std::erase(hold->pods, pod.id()));
    if (hold->pods.empty()) holds_.erase(hold);
  }

  /// For a pod that its quotas would admit. A nominated pod has its quota already, and no hold keeps a queue from its
  /// guarantee.
  std::optional<Obstacle> obstacle(PodState pod, const Shape& shape) {
    if (holds_.empty() || pod.reserved() != no_node) return std::nullopt;
    const bool is_holder = is_live(patience_.of(pod));
    for (const Hold& hold : holds_) {
      if (hold.priority < pod.priority() || (is_holder && hold.priority == pod.priority())) continue;
      const Patience::Hold& state = patience_.of(cluster_.pod(hold.pods.front()));
      const auto lacking = is_live(state) ? shortfall_beside(hold, shape) : std::nullopt;
      if (!lacking || std::ranges::count(hold.pods, pod.id()) > 0) continue;
      const bool is_other_leaf = &hold.shape->assignment.leaf() != &shape.assignment.leaf();
      if (is_other_leaf && Entitlement(pod, shape, shape.requests).under_guarantee()) continue;
      return Obstacle{*lacking, name_of(hold), patience_.deadline(state)};
    }
    return std::nullopt;
  }

  /// For a pod that a quota refuses: whether `post_filter` might hold headroom for it. This is the cheap part of the
  /// test.
  bool may_hold(PodState pod, const Shortfall& shortfall) {
    if (!cluster_.time_passes() || shortfall.asked == nullptr) return false;
    const Quota& quota = *shortfall.quota;
    const Patience::Hold& own = patience_.of(pod);
    if (is_live(own) || !quota.last_start.overtook(pod, own)) return false;
    const bool is_taken = std::ranges::any_of(holds_, [&](const Hold& hold) {
      return hold.priority >= pod.priority() && is_charged(*hold.shape, &quota) &&
             is_live(patience_.of(cluster_.pod(hold.pods.front())));
    });
    // Only `post_filter` knows what a whole gang asks for.
    return !is_taken && (cluster_.job(pod.id()).name || overtaker_is_smaller(quota, *shortfall.asked));
  }

  void post_filter(const Applicant& applicant, Trial trial, Proposal& proposal) {
    const std::vector<Applicant::Deficit> deficits = applicant.deficits();
    if (deficits.empty()) return;
    Quota& quota = *deficits.front().quota;
    const Amount* asked = find(applicant.requests, deficits.front().resource);
    if (!may_hold(applicant.pod, {&quota, asked, 0}) || !overtaker_is_smaller(quota, *asked) ||
        !could_ever_start(applicant, deficits, trial)) {
      return;
    }
    for (const PodId pod : applicant.pods) {
      if (!cluster_.pod(pod).placeholder()) proposal.hold_quota(pod);
    }
  }

  bool holds(PodState pod) { return !holds_.empty() && is_live(patience_.of(pod)); }

  void export_memory(MemoryWriter memory) const { patience_.export_memory(memory, memory_key); }
  void import_memory(PodState pod, const MemoryNote& note) {
    if (note.key == memory_key) patience_.import_memory(pod, note.numbers);
  }

  /// Calls `assign(shape)` for each holder, for a new tree.
  template <class Assign>
  void reassign(const Assign& assign) {
    std::erase_if(holds_, [&](const Hold& hold) { return !assign(*cluster_.shape<Shape>(hold.pods.front())); });
    for (Hold& hold : holds_) hold.shape = cluster_.shape<Shape>(hold.pods.front());
  }

 private:
  static constexpr std::string_view memory_key = "held quota";

  struct Hold {
    Value job;           ///< null for a single pod
    const Shape* shape;  ///< of the first pod, whose quotas are held
    int32_t priority;
    std::vector<PodId> pods{};
    Totals requests{};
  };

  static bool is_charged(const Shape& shape, const Quota* quota) {
    return std::ranges::count(shape.assignment.charges, quota, &Assignment::Charge::quota) > 0;
  }
  static bool shares_quota(const Hold& hold, const Shape& shape) {
    return std::ranges::any_of(shape.assignment.charges, [&](const Assignment::Charge& charge) {
      return !charge.quota->max.empty() && is_charged(*hold.shape, charge.quota);
    });
  }

  /// An expired hold stays on record until its pod starts or holds again, but keeps nobody out.
  bool is_live(const Patience::Hold& hold) const { return hold.active && cluster_.now() < patience_.deadline(hold); }

  static std::optional<Shortfall> shortfall_beside(const Hold& hold, const Shape& shape) {
    for (const auto [quota, unused] : shape.assignment.charges) {
      if (!is_charged(*hold.shape, quota)) continue;
      for (const auto [resource, most] : quota->max) {
        const Amount* asked = find(shape.requests, resource);
        const Total left = most - quota->used[resource] - hold.requests[resource];
        if (asked != nullptr && hold.requests[resource] > 0 && asked->amount > left)
          return {{quota, asked, clamped(left)}};
      }
    }
    return std::nullopt;
  }

  /// Jobs of one size take turns by the queue's own order, which a hold would upset.
  bool overtaker_is_smaller(const Quota& quota, const Amount& asked) const {
    const Amount* theirs = find(*quota.last_requests, asked.resource);
    const PodId overtaker = quota.last_start.pod;
    const size_t members = cluster_.has(overtaker) ? std::max<size_t>(1, cluster_.job(overtaker).members.size()) : 1;
    return theirs != nullptr && Total{theirs->amount} * members < asked.amount;
  }

  /// The quota has room for the applicant beside the pods that never finish, and some node could take each member.
  bool could_ever_start(const Applicant& applicant, const std::vector<Applicant::Deficit>& deficits, Trial trial) {
    const bool gave_up = patience_.of(applicant.pod).expiries >= 2;
    for (const auto& [quota, resource, amount] : deficits) {
      if (amount > quota->used[resource] - quota->permanent[resource]) return false;
      if (gave_up && amount > awaited_use(applicant.pod, quota, resource)) return false;
    }
    if (!applicant.planner) return !trial.candidates().empty();
    return !applicant.planner->eviction_candidates(0).empty() &&
           !applicant.planner->eviction_candidates(applicant.planner->size() - 1).empty();
  }

  /// What the pods hold of a quota that the applicant has not given up on. It looks at every pod, and so is rarely
  /// called.
  Total awaited_use(PodState pod, const Quota* quota, uint32_t resource) {
    const Patience::Hold hold = patience_.of(pod);
    Total sum = 0;
    cluster_.nodes().for_each([&](NodeId node) {
      for (const PodId other : cluster_.pods_on(node)) {
        const Shape* shape = cluster_.shape<Shape>(other);
        if (shape == nullptr || shape->never_finishes || !is_charged(*shape, quota)) continue;
        const Amount* held = find(shape->requests, resource);
        if (held != nullptr && hold.waits_for(cluster_.pod(other))) sum += held->amount;
      }
    });
    return sum;
  }

  std::string name_of(const Hold& hold) const {
    if (hold.job) return std::string(hold.job.text());
    const PodState pod = cluster_.pod(hold.pods.front());
    return std::string("pod ").append(pod.name_space().text()).append("/").append(pod.name().text());
  }

  Cluster cluster_;
  Patience patience_;
  std::list<Hold> holds_;
};

}  // namespace hoist::headroom
