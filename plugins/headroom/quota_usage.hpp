#pragma once

#include <hoist/events.hpp>
#include <optional>

#include "shape.hpp"

namespace hoist::headroom {

/// The first quota that a pod would exceed.
struct Shortfall {
  Quota* quota;
  const Amount* asked;  ///< the pod's request that does not fit; null if the quota is at its maxapplications
  int64_t left;
};

/// Tracks what each application, user, group and queue uses. A pod counts while it is on a node or nominated to one. In
/// a trial it may be both, and still counts once.
class QuotaUsage {
 public:
  explicit QuotaUsage(Cluster cluster) : cluster_(cluster) {}

  /// `on_pod` and `on_reservation` must be called only for a pod that is assigned to a queue.
  void on_pod(const PodEvent& event, const Shape& shape) {
    if (event.pod.reserved() == no_node) charge(shape, event.delta());
    if (event.pod.terminating()) count_terminating(shape, event.delta(), event.pod.preempted());
    if (event.tentative()) return;
    Application& application = *shape.assignment.application;
    if (event.added() && (application.running == 0 || age_of(event.pod) < application.originator)) {
      application.originator = age_of(event.pod);
    }
    application.running += event.delta();
    count_requests(event, shape);
    count_priority(event, shape);
    wake_refused(shape.assignment, event.added());
  }

  void on_reservation(const PodEvent& event, const Shape& shape) {
    if (event.pod.node() == no_node) charge(shape, event.delta());
    count_nominated(shape, event.delta());
    if (event.tentative()) return;
    count_priority(event, shape);
    wake_refused(shape.assignment, event.added());
  }

  /// Headroom that was held for this pod is free again.
  void on_hold_ended(const Shape& shape) { wake_refused(shape.assignment, false); }

  /// Runs `read()` with this pod taken out of the usage, so that a nominated pod is not refused for the quota that its
  /// own nomination uses.
  template <class Read>
  static auto without(PodState pod, const Shape& shape, const Read& read) {
    const bool nominated = pod.reserved() != no_node;
    if (!nominated && pod.node() == no_node) return read();
    const auto count = [&](int sign) {
      charge(shape, sign);
      if (nominated) count_nominated(shape, sign);
    };
    count(-1);
    auto result = read();
    count(1);
    return result;
  }

  /// The first quota that the pod would exceed, if any. Limits on applications, users and groups are checked before
  /// queues' maximums, because evicting pods of another queue cannot help with them.
  static std::optional<Shortfall> shortfall(PodState pod, const Shape& shape) {
    return without(pod, shape, [&]() -> std::optional<Shortfall> {
      for (const auto [quota, pods] : shape.assignment.charges) {
        const bool adds_application = pods != nullptr && (*pods == 0 || shape.identity.counts_alone);
        if (adds_application && quota->applications >= quota->max_applications) return {{quota, nullptr, 0}};
      }
      for (const auto [quota, pods] : shape.assignment.charges) {
        for (const auto [resource, most] : quota->max) {
          const Amount* asked = find(shape.requests, resource);
          const Total left = most - quota->used[resource];
          if (asked == nullptr || asked->amount <= left) continue;
          const Total added = asked->amount - counted_already(*quota, shape, resource);
          if (added > std::max<Total>(left, 0)) return {{quota, asked, clamped(left)}};
        }
      }
      return std::nullopt;
    });
  }

  static std::string describe(const Shortfall& shortfall, const ResourceNames& names) {
    constexpr size_t usual_length = 96;
    const Quota& quota = *shortfall.quota;
    std::string text;
    text.reserve(usual_length);
    text.append(quota.owner).append(" has too little headroom: ");
    if (shortfall.asked == nullptr) {
      return text.append("it is at its maxapplications of ").append(std::to_string(quota.max_applications));
    }
    const std::string_view name = names[shortfall.asked->resource].text();
    text.append(name).append(" asked ").append(format_amount(name, shortfall.asked->amount));
    text.append(", left ").append(format_amount(name, shortfall.left));
    return text;
  }

  /// Retries the pod when the quota next frees something. If the pod was refused for maxapplications, it is also
  /// retried when another pod of its application starts, since the application then already counts.
  void wake_when_freed(PodId pod, const Shape& shape, const Shortfall& shortfall) {
    if (awaited_.size() <= index(pod)) awaited_.resize(index(pod) + 1);
    Awaited& awaited = awaited_[index(pod)];
    Quota& quota = *shortfall.quota;
    if (std::exchange(awaited.release, &quota) != &quota) quota.refused.push_back(pod);
    Application* application = shape.assignment.application;
    if (shortfall.asked == nullptr && std::exchange(awaited.start, application) != application) {
      application->held_back.push_back(pod);
    }
  }

  /// Call it when the tree is replaced. No pod is lost: Headroom wakes every refused pod when an object changes.
  void forget_refused() { awaited_.clear(); }

 private:
  /// The wake-up lists that a refused pod is on. An entry in any other list is stale, and is ignored.
  struct Awaited {
    Quota* release = nullptr;
    Application* start = nullptr;
  };

  /// What the quota counts of the pod's claims through other pods.
  static Total counted_already(const Quota& quota, const Shape& shape, uint32_t resource) {
    Total sum = 0;
    for (const auto& [claim, amounts] : shape.claims) {
      const Amount* part = quota.pods_by_claim.contains(claim) ? find(amounts, resource) : nullptr;
      sum += part != nullptr ? part->amount : 0;
    }
    return sum;
  }

  /// Takes back what `charge` has counted for a claim's second and later pods.
  static void share_claims(Quota& quota, const Shape& shape, int sign) {
    for (const auto& [claim, amounts] : shape.claims) {
      const int64_t pods = quota.pods_by_claim[claim] += sign;
      if (pods == 0) quota.pods_by_claim.erase(claim);
      if (pods > (sign > 0 ? 1 : 0)) quota.used.add(amounts, -sign);
    }
  }

  static void charge(const Shape& shape, int sign) {
    shape.assignment.application->used.add(shape.requests, sign);
    for (const auto [quota, pods] : shape.assignment.charges) {
      quota->used.add(shape.requests, sign);
      share_claims(*quota, shape, sign);
      if (pods == nullptr) continue;
      const auto applications = [&](auto count) { return shape.identity.counts_alone || count == 0 ? count : 1; };
      quota->applications -= applications(*pods);
      *pods += sign;
      quota->applications += applications(*pods);
    }
  }

  static void count_priority(const PodEvent& event, const Shape& shape) {
    auto& counts = shape.assignment.leaf().pods_by_priority;
    if ((counts[event.pod.priority()] += event.delta()) == 0) counts.erase(event.pod.priority());
  }

  static void count_requests(const PodEvent& event, const Shape& shape) {
    Queue& leaf = shape.assignment.leaf();
    if (!leaf.has_guarantee()) return;
    for (const auto [resource, amount] : shape.requests) {
      const auto entry = leaf.pods_by_request.try_emplace({resource, amount}).first;
      if ((entry->second += event.delta()) == 0) leaf.pods_by_request.erase(entry);
    }
  }

  static void count_nominated(const Shape& shape, int sign) {
    for (Queue* queue = &shape.assignment.leaf(); queue != nullptr; queue = queue->parent)
      queue->nominated.add(shape.requests, sign);
  }

  static void count_terminating(const Shape& shape, int sign, bool preempted) {
    for (Queue* queue = &shape.assignment.leaf(); queue != nullptr; queue = queue->parent) {
      queue->terminating.add(shape.requests, sign);
      queue->preempted += preempted ? sign : 0;
    }
  }

  void wake_refused(const Assignment& assignment, bool added) {
    if (added) return wake(assignment.application->held_back, &Awaited::start, assignment.application);
    for (const Assignment::Charge& each : assignment.charges) wake(each.quota->refused, &Awaited::release, each.quota);
  }

  template <class Cause>
  void wake(std::vector<PodId>& pods, Cause* Awaited::*list, Cause* cause) {
    for (const PodId pod : pods) {
      if (awaited_[index(pod)].*list != cause) continue;
      awaited_[index(pod)].*list = nullptr;
      cluster_.wake(pod);
    }
    pods.clear();
  }

  Cluster cluster_;
  std::vector<Awaited> awaited_;  ///< by pod
};

}  // namespace hoist::headroom
