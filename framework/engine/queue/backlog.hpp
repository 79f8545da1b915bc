#pragma once

#include <array>
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "engine/cycle/attempt.hpp"
#include "engine/live.hpp"
#include "engine/queue/batches.hpp"
#include "engine/queue/retry_order.hpp"
#include "engine/queue/room_waiters.hpp"

namespace hoist::engine {

/// The pods that are yet to be placed: kube-scheduler's scheduling queue. A pod moves through these states:
///
///   woken ──> ready ──> taken ──> asleep ──> woken ...
///     └─> backing_off ─> woken
///
/// Ready pods are sorted by the Order plugin, like the active queue. A taken pod is in a scheduling cycle. A pod that
/// is asleep is unschedulable, and waits for a change that could help it. Woken pods become ready all at once, which
/// starts a *pass*.
///
/// The Order plugin is an instance of the main worker. A caller on another worker's thread passes `may_call_order` as
/// false. The pod then stays in the plugin, and is skipped when the plugin hands it out.
class Backlog {
 public:
  /// Without an `order`, pods are tried first come, first served.
  Backlog(View& view, Instance* order, Memberships& memberships)
      : view_(view),
        order_(order),
        memberships_(memberships),
        live_(view.environment().options.mode == Mode::live),
        room_waiters_(view.cluster()) {}

  bool has(PodId pod) const { return index(pod) < entries_.size() && entries_[index(pod)].state != State::absent; }
  /// Null if the pod has had no attempt.
  const Attempt* last_attempt(PodId pod) const { return has(pod) ? entries_[index(pod)].last_attempt.get() : nullptr; }

  void add(PodId pod);
  /// Call this while the cluster still has the pod.
  void remove(PodId pod, bool may_call_order = true);

  /// Takes the next pod to try, or returns no_pod.
  ///
  /// A placement can wake pods, such as those with an affinity to the placed pod. Trying them at once would try each of
  /// them again after every placement. So they wait until no pod is ready, and then a new pass starts, if
  /// `may_start_pass` allows it.
  PodId take(bool may_start_pass = true);
  /// Limits what `take` may return on a live cluster.
  void set_pick(Pick pick) { pick_ = pick; }
  /// Takes a given pod, whatever its state. Returns false if the pod was asleep.
  bool take_out(PodId pod, bool may_call_order);
  bool is_taken(PodId pod) const {
    return has(pod) &&
           (entries_[index(pod)].state == State::taken || entries_[index(pod)].state == State::taken_and_woken);
  }
  /// A pod joins its batch when the pod becomes ready. All pods of a pass become ready before any is taken, so a gang
  /// whose members arrive together is complete at its first attempt.
  Batches& batches() { return batches_; }
  /// Has the woken pods join their batches now, for a caller that looks at a batch between attempts.
  void complete_batches();
  /// A taken pod stays pending. It sleeps until one of the changes in `attempt.wakes_on`.
  void put_back(const Attempt& attempt);

  /// Wakes the pods that these HOIST_ON_ changes could help.
  void wake_on(uint32_t changes) {
    changes_since_sweep_ |= changes;
    if ((changes & HOIST_ON_POD_REMOVED) != 0) room_waiters_.note_departure();
    if ((changes & awaited_changes_) != 0) wake_sleepers(changes);
  }
  void wake(PodId pod);
  /// Wakes every pod that is asleep.
  void sweep();
  /// Nothing but `sweep` woke the pod that `take` returned last.
  bool took_swept_pod() const { return took_swept_pod_; }
  /// Makes the woken pods compete with the ready ones from the next `take` on. This is for changes from outside.
  void start_pass() { pass_due_ = true; }

  Time not_before(PodId pod) const { return has(pod) ? entries_[index(pod)].not_before : 0; }
  void back_off(PodId pod, Time when);
  /// When a backoff next ends or a plugin next wants a pod woken, or model::never.
  Time next_alarm();
  void ring_alarms();

 private:
  enum class State : uint8_t { absent, woken, ready, taken, taken_and_woken, asleep, backing_off };
  struct Entry {
    State state = State::absent;
    uint8_t wakes_on = 0;
    bool swept = false;           ///< `sweep` woke the pod, and no plugin has asked for it since
    bool awaits_room = false;     ///< the pod is asleep, and among the RoomWaiters
    uint32_t position = 0;        ///< in its list of `asleep_`
    void* order_shape = nullptr;  ///< not null while the Order plugin has the pod
    Time not_before = 0;          ///< a pod that has ever been backed off is a retry
    uint64_t round = 0;           ///< the RetryOrder's, when the pod was last taken
    std::unique_ptr<Attempt> last_attempt;
  };

  void collect_wake_requests();
  void wake_refused(const Instance& plugin, const void* shape);
  void wake_sleepers(uint32_t changes);
  void withdraw(PodId pod, bool may_call_order);
  void mark_woken(PodId pod);
  void make_woken_ready();
  void give_to_order(PodId pod);
  PodId pop();
  PodId pop_live();
  PodId pop_or_scan();
  bool is_ordered_by_age(PodId pod) const;
  bool may_await_room(PodId pod) const;
  void stop_awaiting_room(PodId pod);
  void mark_taken(PodId pod);
  RetryOrder::Key key_of(PodId pod) const { return RetryOrder::Key(view_.cluster().pod(pod).abi); }
  RoomWaiters::Place place_of(PodId pod) const { return RoomWaiters::Place(PodState(&view_.cluster().pod(pod).abi)); }

  View& view_;
  Instance* order_;
  Memberships& memberships_;
  bool live_;
  Batches batches_;
  RetryOrder retries_;  ///< has every ready pod if `live_`, and else none
  RoomWaiters room_waiters_;
  Pick pick_ = Pick::any;
  uint32_t changes_since_sweep_ = 0;
  bool took_swept_pod_ = false;
  std::vector<Entry> entries_;  ///< by pod
  std::vector<PodId> woken_;
  std::deque<PodId> urgent_;     ///< ready, and ahead of the pods in the Order plugin: see hoist_batch.urgent
  std::deque<PodId> unordered_;  ///< ready, and behind the pods in the Order plugin
  std::array<std::vector<PodId>, Attempt::any_change + 1> asleep_;  ///< by Entry::wakes_on
  uint32_t awaited_changes_ = 0;
  /// A bit for each plugin that may have refused a pod which is asleep: see `bit_of`.
  uint64_t refusers_ = 0;
  bool pass_due_ = false;
  std::set<std::pair<Time, PodId>> alarms_;
};

}  // namespace hoist::engine
