#pragma once

#include <hoist/events.hpp>
#include <optional>

#include "shape.hpp"

namespace hoist::headroom {

/// The first quota that a request would overdraw.
struct Shortfall {
  Quota* quota;
  const Amount* asked;  ///< null if it has too many applications
  int64_t left;
};

/// What each application, user, group and queue uses. A pod counts, once, while it is on a node or has room held.
class Books {
 public:
  explicit Books(Cluster cluster) : cluster_(cluster) {}

  /// These take a pod that has a seat.
  void on_pod(const PodEvent& event, const Shape& shape) {
    if (event.pod.reserved() == no_node) charge(shape, event.delta());
    if (event.pod.terminating()) count_terminating(shape, event.delta(), event.pod.preempted());
    if (event.tentative()) return;
    Application& application = *shape.seat.application;
    if (event.added() && (application.running == 0 || age_of(event.pod) < application.originator)) {
      application.originator = age_of(event.pod);
    }
    application.running += event.delta();
    wake_refused(shape.seat, event.added());
  }

  void on_reservation(const PodEvent& event, const Shape& shape) {
    if (event.pod.node() == no_node) charge(shape, event.delta());
    count_reserved(shape, event.delta());
    if (!event.tentative()) wake_refused(shape.seat, event.added());
  }

  /// Runs `read()` on the books as they would be without this pod, so that its reservation is not held against it.
  template <class Read>
  static auto without(PodState pod, const Shape& shape, const Read& read) {
    const bool reserved = pod.reserved() != no_node;
    if (!reserved && pod.node() == no_node) return read();
    const auto count = [&](int sign) {
      charge(shape, sign);
      if (reserved) count_reserved(shape, sign);
    };
    count(-1);
    auto result = read();
    count(1);
    return result;
  }

  /// Limits that no eviction from another queue could lift come first.
  static std::optional<Shortfall> shortfall(PodState pod, const Shape& shape) {
    return without(pod, shape, [&]() -> std::optional<Shortfall> {
      for (const auto [quota, pods] : shape.seat.charges) {
        if (pods != nullptr && *pods == 0 && quota->applications >= quota->max_applications)
          return {{quota, nullptr, 0}};
      }
      for (const auto [quota, pods] : shape.seat.charges) {
        for (const auto [resource, most] : quota->max) {
          const Amount* asked = find(shape.demands, resource);
          const Total left = most - quota->used[resource];
          if (asked != nullptr && asked->amount > left) return {{quota, asked, clamped(left)}};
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

  /// Has the pod tried again when the quota next frees something, or when a limit on applications ceases to bind it.
  void await_relief(PodId pod, const Shape& shape, const Shortfall& shortfall) {
    if (awaited_.size() <= index(pod)) awaited_.resize(index(pod) + 1);
    Awaited& awaited = awaited_[index(pod)];
    Quota& quota = *shortfall.quota;
    if (std::exchange(awaited.release, &quota) != &quota) quota.refused.push_back(pod);
    Application* application = shape.seat.application;
    if (shortfall.asked == nullptr && std::exchange(awaited.start, application) != application) {
      application->held_back.push_back(pod);
    }
  }

  /// For a new tree. The host wakes every refused pod when an object changes.
  void forget_refused() { awaited_.clear(); }

 private:
  /// The lists that a refused pod is on.
  struct Awaited {
    Quota* release = nullptr;
    Application* start = nullptr;
  };

  static void charge(const Shape& shape, int sign) {
    shape.seat.application->used.add(shape.demands, sign);
    for (const auto [quota, pods] : shape.seat.charges) {
      quota->used.add(shape.demands, sign);
      if (pods == nullptr) continue;
      quota->applications -= *pods > 0 ? 1 : 0;
      *pods += sign;
      quota->applications += *pods > 0 ? 1 : 0;
    }
  }

  static void count_reserved(const Shape& shape, int sign) {
    for (Queue* queue = &shape.seat.leaf(); queue != nullptr; queue = queue->parent)
      queue->reserved.add(shape.demands, sign);
  }

  static void count_terminating(const Shape& shape, int sign, bool preempted) {
    for (Queue* queue = &shape.seat.leaf(); queue != nullptr; queue = queue->parent) {
      queue->terminating.add(shape.demands, sign);
      queue->preempted += preempted ? sign : 0;
    }
  }

  void wake_refused(const Seat& seat, bool added) {
    if (added) return wake(seat.application->held_back, &Awaited::start, seat.application);
    for (const Seat::Charge& each : seat.charges) wake(each.quota->refused, &Awaited::release, each.quota);
  }

  template <class Cause>
  void wake(std::vector<PodId>& pods, Cause* Awaited::*kind, Cause* cause) {
    for (const PodId pod : pods) {
      if (awaited_[index(pod)].*kind != cause) continue;
      awaited_[index(pod)].*kind = nullptr;
      cluster_.wake(pod);
    }
    pods.clear();
  }

  Cluster cluster_;
  std::vector<Awaited> awaited_;  ///< by pod
};

}  // namespace hoist::headroom
