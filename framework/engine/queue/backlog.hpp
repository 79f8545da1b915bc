#pragma once

#include <array>
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "engine/cycle/attempt.hpp"
#include "engine/queue/batches.hpp"

namespace hoist::engine {

/// The pods that are yet to be placed: those ready for an attempt, which the Order plugin sorts, and those asleep until
/// a change that could help them.
class Backlog {
 public:
  /// Without `order`, first come is first served.
  Backlog(View& view, Instance* order, Memberships& memberships)
      : view_(view), order_(order), memberships_(memberships) {}

  bool has(PodId pod) const { return index(pod) < entries_.size() && entries_[index(pod)].state != State::absent; }
  /// Null if it has had none.
  const Attempt* last_attempt(PodId pod) const { return has(pod) ? entries_[index(pod)].last_attempt.get() : nullptr; }

  void add(PodId pod);
  /// Call it while the cluster still has the pod. Only the main worker may call the Order plugin: from any other, pass
  /// false, and the pod is skipped when its turn comes.
  void remove(PodId pod, bool may_call_order = true);

  /// The next pod to try, or no_pod. Pods that woke because of a placement wait until all others have had their turn,
  /// and `may_start_pass` allows it: waking them at once would try each again after every placement.
  PodId take(bool may_start_pass = true);
  /// Takes a given pod, whatever its state. False if it was asleep. `may_call_order` is as for `remove`.
  bool take_out(PodId pod, bool may_call_order);
  bool is_taken(PodId pod) const {
    return has(pod) &&
           (entries_[index(pod)].state == State::taken || entries_[index(pod)].state == State::taken_and_woken);
  }
  /// It knows a pod from before that pod, or any that arrived with it, can be taken.
  Batches& batches() { return batches_; }
  /// The pod that was taken stays pending. It sleeps until one of `attempt.wakes_on`.
  void put_back(const Attempt& attempt);

  /// Wakes the pods that these HOIST_ON_ changes could help.
  void note(uint32_t changes) {
    if ((changes & awaited_) != 0) wake_for(changes);
  }
  void wake(PodId pod, Time when = 0);
  /// Takes what plugins asked of a view.
  void take_wake_requests(View& view);
  /// Lets the pods that have woken compete with those that are ready. For changes from outside.
  void start_pass() { pass_due_ = true; }

  Time not_before(PodId pod) const { return has(pod) ? entries_[index(pod)].not_before : 0; }
  void back_off(PodId pod, Time when);
  Time next_alarm() const { return alarms_.empty() ? model::never : alarms_.begin()->first; }
  void ring_alarms();

 private:
  enum class State : uint8_t { absent, woken, ready, taken, taken_and_woken, asleep, backing_off };
  struct Entry {
    State state = State::absent;
    uint8_t wakes_on = 0;
    uint32_t position = 0;        ///< among those asleep
    void* order_shape = nullptr;  ///< while the Order plugin has it
    Time not_before = 0;
    std::unique_ptr<Attempt> last_attempt;
  };

  void wake_for(uint32_t changes);
  void withdraw(PodId pod, bool may_call_order);
  void mark_woken(PodId pod);
  void make_woken_ready();
  PodId pop();

  View& view_;
  Instance* order_;
  Memberships& memberships_;
  Batches batches_;
  std::deque<PodId> urgent_;  ///< ready, and ahead of the Order plugin
  std::vector<Entry> entries_;
  std::vector<PodId> woken_;
  std::deque<PodId> unordered_;                                     ///< ready, but not with the Order plugin
  std::array<std::vector<PodId>, Attempt::any_change + 1> asleep_;  ///< by what wakes them
  uint32_t awaited_ = 0;
  bool pass_due_ = false;
  std::set<std::pair<Time, PodId>> alarms_;
};

}  // namespace hoist::engine
