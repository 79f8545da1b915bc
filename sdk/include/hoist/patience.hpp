#pragma once

#include <algorithm>
#include <hoist/cluster.hpp>
#include <hoist/plugin_memory.hpp>
#include <span>
#include <utility>
#include <vector>

namespace hoist {

/// Bounds how long a pending pod may hold nodes or quota, which stand idle meanwhile.
///
/// Nobody knows when a pod will finish. So a hold lasts while the pods that it waits for keep leaving, and expires when
/// none has left for the length of the patience. Each expiry doubles that holder's patience, so that in the end it
/// outlasts pods that do finish. A pod that has outlasted two holds is not waited for again.
///
/// With a patience of 600 s and a pod in the way that never ends, a job holds for 600 s, later for 1,200 s, and then no
/// more. All state follows from events, so the instances of all workers agree.
class Patience {
 public:
  /// A pod's present or last hold.
  struct Hold {
    /// Whether the holder may count on this running pod to finish.
    bool waits_for(PodState pod) const { return pod.terminating() || start_of(pod) > given_up_until; }

    uint64_t arrival = 0;  ///< tells the pod from an earlier one with the same id
    bool active = false;
    bool has_held = false;
    Time began = 0;
    Time progress = 0;  ///< when the hold began, or an awaited pod last left
    Time ended = INT64_MIN;
    uint64_t starts_before_end = 0;  ///< see `note_start`
    int64_t expiries = 0;
    Time last_expired_began = INT64_MIN;
    Time given_up_until = INT64_MIN;  ///< pods that had started by then have outlasted two holds
    NodeId node = no_node;            ///< that was last held, if the caller records it
  };

  /// A pod that has started, and so may have overtaken one that waits.
  struct Start {
    /// It started since the waiting pod last held anything, although it is younger and no more urgent.
    bool overtook(PodState waiting, const Hold& hold) const {
      return number > hold.starts_before_end && priority <= waiting.priority() &&
             age > std::pair(waiting.created(), waiting.arrival());
    }

    uint64_t number = 0;
    PodId pod = no_pod;
    int32_t priority = 0;
    std::pair<Time, uint64_t> age{};
  };

  Patience(Cluster cluster, Time length) : cluster_(cluster), length_(length) {}

  Time length() const { return length_; }
  Time deadline(const Hold& hold) const {
    constexpr int64_t most_doublings = 12;
    return hold.progress + (length_ << std::min(hold.expiries, most_doublings));
  }

  Hold& of(PodState pod) {
    if (holds_.size() <= index(pod.id())) holds_.resize(index(pod.id()) + 1);
    Hold& hold = holds_[index(pod.id())];
    if (hold.arrival != pod.arrival()) hold = {pod.arrival()};
    return hold;
  }

  /// The members of a gang hold together, so progress for one is progress for all.
  Hold of_all(std::span<const PodId> pods) {
    Hold all;
    for (const PodId pod : pods) {
      const Hold& own = of(cluster_.pod(pod));
      all.active = all.active || own.active;
      all.has_held = all.has_held || own.has_held;
      all.progress = std::max(all.progress, own.progress);
      all.starts_before_end = std::max(all.starts_before_end, own.starts_before_end);
      all.expiries = std::max(all.expiries, own.expiries);
      all.given_up_until = std::max(all.given_up_until, own.given_up_until);
    }
    for (const PodId pod : pods) of(cluster_.pod(pod)).progress = all.progress;
    return all;
  }

  /// Call this for each lasting event that begins or ends a hold.
  void on_hold(PodState pod, bool added) {
    Hold& hold = of(pod);
    const Time now = cluster_.now();
    hold.active = added;
    if (added) {
      // A hold that moves, or whose pod or node is updated, ends and begins again at one instant.
      if (std::exchange(hold.has_held, true) && hold.ended == now && now < deadline(hold)) return;
      hold.began = hold.progress = now;
      return;
    }
    hold.ended = now;
    hold.starts_before_end = starts_;
    if (now < deadline(hold)) return;
    hold.given_up_until = std::exchange(hold.last_expired_began, hold.began);
    ++hold.expiries;
    hold.progress = now;
  }

  /// A pod that was in the holder's way has left. Pods that came and went during the hold do not prolong it.
  void note_departure(PodState holder, PodState departed) {
    Hold& hold = of(holder);
    if (start_of(departed) <= hold.began) hold.progress = cluster_.now();
  }

  Start note_start(PodState pod) { return {++starts_, pod.id(), pod.priority(), {pod.created(), pod.arrival()}}; }

  void export_memory(MemoryWriter memory, std::string_view key) const {
    for (size_t id = 0; id < holds_.size(); ++id) {
      const Hold& hold = holds_[id];
      if (!hold.has_held || !cluster_.has(PodId(id))) continue;
      const PodState pod = cluster_.pod(PodId(id));
      if (pod.arrival() != hold.arrival || pod.node() != no_node) continue;
      memory.add(pod.id(), key,
                 {hold.began, hold.progress, hold.expiries, hold.last_expired_began, hold.given_up_until});
    }
  }

  void import_memory(PodState pod, std::span<const int64_t> numbers) {
    if (numbers.size() != 5) return;
    Hold& hold = of(pod);
    hold = {hold.arrival, hold.active, true,       numbers[0], numbers[1],
            INT64_MIN,    starts_,     numbers[2], numbers[3], numbers[4]};
  }

 private:
  /// A pod that no kubelet has reported on yet counts from its creation.
  static Time start_of(PodState pod) {
    if (pod.started() != INT64_MAX) return pod.started();
    return pod.created() != INT64_MAX ? pod.created() : 0;
  }

  Cluster cluster_;
  Time length_;
  uint64_t starts_ = 0;
  std::vector<Hold> holds_;  ///< by pod
};

}  // namespace hoist
