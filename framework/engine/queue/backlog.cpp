#include "engine/queue/backlog.hpp"

#include <utility>

namespace hoist::engine {
namespace {

uint64_t bit_of(const Instance& plugin) { return uint64_t{1} << plugin.number() % 64; }

/// Calls `visit(plugin, shape)` for each plugin that may have refused the pod, with null for a shape that is not known.
/// Returns false if any plugin may have: the attempt failed, or was that of a batch.
template <class Visit>
bool for_each_refuser(const Attempt& attempt, const Visit& visit) {
  if (attempt.failed || attempt.profile == nullptr) return false;
  if (attempt.refused_by != nullptr) visit(*attempt.refused_by, attempt.refused_shape);
  if (!attempt.reaches_nodes() && attempt.refused_by != nullptr) return true;
  for (const Instance* plugin : attempt.narrowed_by) visit(*plugin, nullptr);
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::filter) && !plugin.runs(Point::choice) && !plugin.runs(Point::commit)) continue;
    visit(*plugin.instance, plugin.shape);
    if (plugin.alike != nullptr) visit(*plugin.instance, plugin.alike);
  }
  return true;
}

}  // namespace

void Backlog::add(PodId pod) {
  if (entries_.size() <= index(pod)) entries_.resize(index(pod) + 1);
  mark_woken(pod);
}

void Backlog::remove(PodId pod, bool may_call_order) {
  if (!has(pod)) return;
  withdraw(pod, may_call_order);
  entries_[index(pod)] = {};
  batches_.remove(pod);
}

/// Takes the pod out of `asleep_` or the Order plugin. The other lists skip a pod whose state has changed.
void Backlog::withdraw(PodId pod, bool may_call_order) {
  Entry& entry = entries_[index(pod)];
  if (live_ && entry.state == State::ready) retries_.remove(key_of(pod));
  if (entry.state == State::asleep) {
    stop_awaiting_room(pod);
    std::vector<PodId>& sleepers = asleep_[entry.wakes_on];
    entries_[index(sleepers.back())].position = entry.position;
    sleepers[entry.position] = sleepers.back();
    sleepers.pop_back();
  } else if (entry.order_shape != nullptr && may_call_order) {
    try {
      order_->call(order_->tables().order.erase, &view_.cluster().pod(pod).abi, std::exchange(entry.order_shape, {}));
    } catch (const PluginFailure& failure) {
      view_.log(HOIST_LOG_ERROR, failure.what());
    }
  }
}

void Backlog::stop_awaiting_room(PodId pod) {
  if (!std::exchange(entries_[index(pod)].awaits_room, false)) return;
  room_waiters_.erase(place_of(pod));
}

void Backlog::mark_woken(PodId pod) {
  stop_awaiting_room(pod);
  entries_[index(pod)].state = State::woken;
  woken_.push_back(pod);
}

void Backlog::make_woken_ready() {
  pass_due_ = false;
  room_waiters_.start_pass();
  for (const PodId pod : woken_) {
    Entry& entry = entries_[index(pod)];
    if (entry.state != State::woken) continue;
    if (entry.order_shape != nullptr) withdraw(pod, true);  // another worker took the pod with its batch
    const std::optional<Membership> batch = memberships_.of(pod);
    if (batch) batches_.add(pod, *batch);
    if (entry.not_before > view_.environment().now) {
      entry.state = State::backing_off;
      alarms_.emplace(entry.not_before, pod);
      continue;
    }
    entry.state = State::ready;
    const bool urgent = batch && batch->is_urgent();
    if (live_) {
      // A nominated pod or a half-started gang keeps resources idle while it waits, so it is never held back.
      if (entry.not_before != 0 && !urgent && view_.cluster().pod(pod).nominated_node() == no_node) {
        retries_.add_retry(key_of(pod), entry.round);
        continue;
      }
      retries_.add_untried(key_of(pod));
    }
    urgent ? urgent_.push_back(pod) : give_to_order(pod);
  }
  woken_.clear();
}

void Backlog::complete_batches() {
  for (const PodId pod : woken_) {
    if (entries_[index(pod)].state != State::woken) continue;
    if (const auto batch = memberships_.of(pod)) batches_.add(pod, *batch);
  }
}

void Backlog::give_to_order(PodId pod) {
  Entry& entry = entries_[index(pod)];
  try {
    if (order_ != nullptr) {
      void* shape = view_.compiled_shape(*order_, pod).compiled;
      order_->call(order_->tables().order.push, &view_.cluster().pod(pod).abi, shape);
      entry.order_shape = shape;
    }
  } catch (const PluginFailure& failure) {
    view_.log(HOIST_LOG_DEBUG, failure.what());  // the pod goes last, and its attempt reports the failure
  }
  if (entry.order_shape == nullptr) unordered_.push_back(pod);
}

PodId Backlog::pop() {
  for (; !urgent_.empty(); urgent_.pop_front()) {
    const Entry& entry = entries_[index(urgent_.front())];
    if (entry.state == State::ready && entry.order_shape == nullptr) return urgent_.front();
  }
  hoist_pod_id next = HOIST_NONE;
  if (order_ != nullptr) order_->call(order_->tables().order.pop, &next);
  if (has(PodId(next))) entries_[next].order_shape = nullptr;
  if (next != HOIST_NONE || unordered_.empty()) return PodId(next);
  const PodId first = unordered_.front();
  unordered_.pop_front();
  return first;
}

/// During a scan, a pod that awaits room has its turn where the Order plugin would have put it.
PodId Backlog::pop_or_scan() {
  const PodId next = pop();
  if (!room_waiters_.is_scanning()) return next;
  std::optional<RoomWaiters::Place> limit;
  if (next != no_pod) {
    const bool is_urgent = !urgent_.empty() && urgent_.front() == next;
    if (is_urgent || !has(next) || entries_[index(next)].state != State::ready || !is_ordered_by_age(next)) return next;
    limit = place_of(next);
  }
  const PodId earlier = room_waiters_.next_before(limit);
  if (earlier == no_pod) return next;
  if (next != no_pod) give_to_order(next);
  withdraw(earlier, false);
  entries_[index(earlier)].state = State::ready;
  return earlier;
}

PodId Backlog::pop_live() {
  if (pick_ != Pick::any && !retries_.has_untried()) return no_pod;
  if (pick_ == Pick::newest_untried) return retries_.newest_untried();
  if (pick_ == Pick::any) {
    for (const PodId pod : retries_.release()) give_to_order(pod);
  }
  for (;;) {
    const PodId pod = pop();
    if (!has(pod) || entries_[index(pod)].state != State::ready) return pod;
    if (retries_.may_try(key_of(pod), pick_ == Pick::any)) return pod;
    // The pod may have been listed as urgent before it became a retry.
    if (!urgent_.empty() && urgent_.front() == pod) urgent_.pop_front();
  }
}

void Backlog::mark_taken(PodId pod) {
  Entry& entry = entries_[index(pod)];
  if (live_) {
    took_swept_pod_ = entry.swept && (entry.wakes_on & changes_since_sweep_) == 0;
    entry.round = retries_.round();
    withdraw(pod, true);
  }
  entry.state = State::taken;
}

PodId Backlog::take(bool may_start_pass) {
  collect_wake_requests();
  if (pass_due_) make_woken_ready();
  for (;;) {
    const PodId pod = live_ ? pop_live() : pop_or_scan();
    if (pod == no_pod) {
      if ((woken_.empty() && !room_waiters_.is_due()) || !may_start_pass) return no_pod;
      make_woken_ready();
    } else if (has(pod) && entries_[index(pod)].state == State::ready) {
      mark_taken(pod);
      return pod;
    }
  }
}

bool Backlog::take_out(PodId pod, bool may_call_order) {
  Entry& entry = entries_[index(pod)];
  const bool awake = entry.state != State::asleep;
  entry.round = retries_.round();
  withdraw(pod, may_call_order);
  entry.state = State::taken;
  return awake;
}

void Backlog::put_back(const Attempt& attempt) {
  Entry& entry = entries_[index(attempt.pod)];
  if (!entry.last_attempt) entry.last_attempt = std::make_unique<Attempt>();
  *entry.last_attempt = attempt;
  entry.swept = false;
  if (entry.state == State::taken_and_woken) return mark_woken(attempt.pod);
  withdraw(attempt.pod, false);
  entry.state = State::asleep;
  entry.wakes_on = static_cast<uint8_t>(attempt.wakes_on);
  if (!attempt.awaited_room.empty() && may_await_room(attempt.pod)) {
    entry.awaits_room = true;
    entry.wakes_on &= HOIST_ON_NODE_CHANGE | HOIST_ON_OBJECT_CHANGE;
    room_waiters_.insert(place_of(attempt.pod), attempt.awaited_room);
  }
  entry.position = static_cast<uint32_t>(asleep_[entry.wakes_on].size());
  asleep_[entry.wakes_on].push_back(attempt.pod);
  awaited_changes_ |= entry.wakes_on;
  if (!for_each_refuser(attempt, [this](const Instance& plugin, const Shape*) { refusers_ |= bit_of(plugin); })) {
    refusers_ = ~uint64_t{0};
  }
  // A request that came during the attempt may be about a change that the attempt did not see.
  collect_wake_requests();
}

/// A scan must know the order. It reads the main worker's view, which is also where the needs must point.
bool Backlog::may_await_room(PodId pod) const {
  return view_.environment().options.workers <= 1 && !memberships_.of(pod) &&
         view_.cluster().pod(pod).nominated_node() == no_node && is_ordered_by_age(pod);
}

bool Backlog::is_ordered_by_age(PodId pod) const {
  const auto ask = order_ != nullptr ? order_->tables().bounds.orders_by_age : nullptr;
  uint32_t answer = 0;
  try {
    if (ask != nullptr) order_->call(ask, view_.compiled_shape(*order_, pod).compiled, &answer);
  } catch (const PluginFailure& failure) {
    view_.log(HOIST_LOG_DEBUG, failure.what());  // the pod is then woken like any other
  }
  return answer != 0;
}

void Backlog::wake_refused(const Instance& plugin, const void* shape) {
  if ((refusers_ & bit_of(plugin)) == 0) return;
  refusers_ = 0;
  std::vector<PodId> found;
  for (const std::vector<PodId>& sleepers : asleep_) {
    for (const PodId pod : sleepers) {
      uint64_t refusers = 0;
      bool wakes = false;
      const auto visit = [&](const Instance& each, const Shape* its) {
        refusers |= bit_of(each);
        wakes = wakes || (&each == &plugin && (shape == nullptr || its == nullptr || its->compiled == shape));
      };
      if (!for_each_refuser(*entries_[index(pod)].last_attempt, visit) || wakes) {
        found.push_back(pod);
      } else {
        refusers_ |= refusers;
      }
    }
  }
  for (const PodId pod : found) wake(pod);
}

void Backlog::wake_sleepers(uint32_t changes) {
  awaited_changes_ &= ~changes;
  for (uint32_t wakes_on = 0; wakes_on < asleep_.size(); ++wakes_on) {
    if ((wakes_on & changes) == 0) continue;
    for (const PodId pod : asleep_[wakes_on]) mark_woken(pod);
    asleep_[wakes_on].clear();
  }
}

void Backlog::wake(PodId pod) {
  if (!has(pod)) return;
  Entry& entry = entries_[index(pod)];
  entry.swept = false;
  if (entry.state == State::taken) entry.state = State::taken_and_woken;
  if (entry.state == State::asleep || entry.state == State::backing_off) {
    withdraw(pod, false);
    mark_woken(pod);
  }
}

void Backlog::sweep() {
  collect_wake_requests();
  for (Entry& entry : entries_) entry.swept = entry.state == State::asleep;
  for (std::vector<PodId>& sleepers : asleep_) {
    for (const PodId pod : std::exchange(sleepers, {})) mark_woken(pod);
  }
  changes_since_sweep_ = 0;
  start_pass();
}

void Backlog::collect_wake_requests() {
  view_.environment().wake_requests.drain([this](WakeRequests::Request request) {
    if (request.refused_by != nullptr) return wake_refused(*request.refused_by, request.shape);
    if (request.when == 0) return wake(request.pod);
    if (has(request.pod)) alarms_.emplace(request.when, request.pod);
  });
}

void Backlog::back_off(PodId pod, Time when) {
  if (!has(pod)) return;
  Entry& entry = entries_[index(pod)];
  entry.not_before = when;
  if (entry.state == State::ready || entry.state == State::backing_off) {
    withdraw(pod, true);
    mark_woken(pod);
    start_pass();
  }
}

Time Backlog::next_alarm() {
  collect_wake_requests();
  return alarms_.empty() ? model::never : alarms_.begin()->first;
}

void Backlog::ring_alarms() {
  collect_wake_requests();
  while (!alarms_.empty() && alarms_.begin()->first <= view_.environment().now) {
    wake(alarms_.extract(alarms_.begin()).value().second);
    start_pass();
  }
}

}  // namespace hoist::engine
