#include "offline/replay.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <set>

#include "document/document.hpp"
#include "manifest/decode/trace.hpp"
#include "model/input_error.hpp"
#include "offline/node_bound.hpp"
#include "offline/stopwatch.hpp"

namespace hoist::offline {
namespace {

using model::never;
using State = Transition::State;

/// These two end a replay whose plugins would go on for ever: with timers that lead nowhere, or evicting in a circle.
constexpr Time patience = second * 60 * 60 * 24;
constexpr uint32_t most_evictions = 100;

std::optional<Time> annotated(const model::PodSpec& pod, std::string_view key) {
  const Value text = pod.body["metadata"]["annotations"][key];
  const std::optional<Time> time = manifest::parse_seconds(text.text());
  if (text && !time) {
    throw model::InputError("pod " + engine::PodName{no_pod, pod.space, pod.name}.text() + ": annotation " +
                            std::string(key) + ": " + document::quote(text.text()) +
                            " is not a number of seconds from 0 to 4e9");
  }
  return time;
}

/// From `begin` to `end`, where timestamps may lie centuries apart, or the wrong way round.
Time span_of(Time begin, Time end) { return static_cast<Time>(std::clamp<Milli>(Milli{end} - begin, 0, never)); }

std::vector<Life> plan_lives(const manifest::Input& input) {
  const std::vector<model::PodSpec>& pods = input.snapshot.pods;
  Time origin = never;
  for (size_t i = 0; i < pods.size(); ++i) {
    if (!is_node_bound(input.facts[i])) origin = std::min(origin, pods[i].created);
  }

  std::vector<Life> lives;
  lives.reserve(pods.size());
  for (size_t i = 0; i < pods.size(); ++i) {
    model::PodSpec pod = pods[i];
    const manifest::PodFacts& facts = input.facts[i];
    const std::optional<Time> arrival = annotated(pod, manifest::arrival_annotation);
    const Time began = pod.started != never ? pod.started : pod.created;
    Time runs_for = facts.is_finished ? 0 : never;
    if (facts.finished != never) runs_for = span_of(began, facts.finished);
    runs_for = annotated(pod, manifest::run_annotation).value_or(runs_for);

    // A node's own pods stand for those that it always had, however lately they were made.
    if (is_node_bound(facts)) pod.created = never;
    if (!is_node_bound(facts) && (arrival || pod.created != never)) pod.node = {};
    pod.created = std::min(arrival.value_or(pod.created == never ? 0 : span_of(origin, pod.created)), never - 1);
    pod.started = pod.node ? pod.created : never;
    pod.nominated = {};
    pod.flags = 0;
    lives.push_back({pod, pod.created, runs_for});
  }
  std::ranges::stable_sort(lives, {}, &Life::arrived);
  return lives;
}

class Player final : public engine::Listener {
 public:
  Player(engine::Scheduler& scheduler, Replay& replay)
      : scheduler_(scheduler), replay_(replay), runs_(replay.lives.size()) {}

  /// At each moment timers ring, then pods finish, then pods arrive, and then the scheduler has its turn.
  void run(const OnProgress& progress) {
    while ((now_ = next_moment()) != never) {
      scheduler_.advance_to(now_);
      while (!ends_.empty() && ends_.begin()->first <= now_) finish(ends_.begin()->second);
      while (arrived_ < runs_.size() && replay_.lives[arrived_].arrived <= now_) submit(arrived_++);
      do {
        for (const uint32_t life : std::exchange(victims_, {})) submit(life);
        scheduler_.run(*this);
      } while (!victims_.empty());
      progress(arrived_, runs_.size());
    }
    for (const PodId pod : scheduler_.pending()) {
      replay_.unschedulable.push_back(scheduler_.why_pending(pod));
      replay_.lives[life_of(pod)].waited += replay_.end() - runs_[life_of(pod)].since;
    }
  }

  void placed(engine::Placement&& placement) override {
    for (const engine::PodName& victim : placement.victims) evicted(victim);
    start(life_of(placement.pod.id), placement.node);
  }
  void nominated(engine::Placement&& reservation) override {
    for (const engine::PodName& victim : reservation.victims) evicted(victim);
  }
  void evicted(const engine::PodName& pod) override {
    const uint32_t number = life_of(pod.id);
    Life& life = replay_.lives[number];
    ends_.erase({runs_[number].ends, number});
    move(number, State::absent);
    if (++life.evictions < most_evictions && life.is_scheduled()) victims_.push_back(number);
  }

 private:
  struct Run {
    State state = State::absent;
    PodId id = no_pod;
    Time since = 0;
    Time ends = never;
  };

  Time next_moment() const {
    const Time event = std::min(arrived_ < runs_.size() ? replay_.lives[arrived_].arrived : never,
                                ends_.empty() ? never : ends_.begin()->first);
    const Time timer = std::max(now_, scheduler_.next_deadline());
    if (event != never) return std::min(event, timer);
    return pending_ > 0 && timer - replay_.end() <= patience ? timer : never;
  }

  void submit(uint32_t number) {
    Life& life = replay_.lives[number];
    const PodId id = runs_[number].id = scheduler_.add_pod(life.pod);
    if (lives_by_id_.size() <= index(id)) lives_by_id_.resize(index(id) + 1);
    lives_by_id_[index(id)] = number;
    life.account = scheduler_.account(id);
    life.is_scheduled() ? move(number, State::pending) : start(number, life.pod.node);
  }

  void start(uint32_t number, Value node) {
    Life& life = replay_.lives[number];
    life.node = node;
    life.started = std::min(life.started, now_);
    move(number, State::running);
    runs_[number].ends = saturating_add(now_, life.runs_for);
    if (runs_[number].ends != never) ends_.emplace(runs_[number].ends, number);
  }

  void finish(uint32_t number) {
    ends_.erase({runs_[number].ends, number});
    scheduler_.remove_pod(runs_[number].id);
    replay_.lives[number].finished = now_;
    move(number, State::absent);
  }

  void move(uint32_t number, State to) {
    Run& run = runs_[number];
    if (run.state == State::pending) {
      replay_.lives[number].waited += now_ - run.since;
      --pending_;
    }
    if (to == State::pending) ++pending_;
    replay_.transitions.push_back({now_, number, run.state, to, replay_.lives[number].node});
    run.state = to;
    run.since = now_;
  }

  uint32_t life_of(PodId pod) const { return lives_by_id_[index(pod)]; }

  engine::Scheduler& scheduler_;
  Replay& replay_;
  std::vector<Run> runs_;  ///< one for each life
  std::vector<uint32_t> lives_by_id_;
  std::set<std::pair<Time, uint32_t>> ends_;
  std::vector<uint32_t> victims_;  ///< a listener may not submit them again itself
  uint32_t arrived_ = 0;
  size_t pending_ = 0;
  Time now_ = 0;
};

}  // namespace

model::Interest replay_interest() {
  model::Interest interest;
  for (const std::string_view key : {manifest::arrival_annotation, manifest::run_annotation}) {
    interest.pod.add("metadata.annotations[" + std::string(key) + "]");
  }
  return interest;
}

Replay replay(engine::Scheduler& scheduler, const manifest::Input& input, const OnProgress& progress) {
  const Stopwatch stopwatch;
  Replay result{plan_lives(input)};
  scheduler.load({.nodes = input.snapshot.nodes, .objects = input.snapshot.objects});
  Player(scheduler, result).run(progress);
  result.resources = scheduler.resource_use();
  result.measures = scheduler.measures();
  result.attempts = scheduler.stats().attempts;
  result.replay_seconds = stopwatch.seconds();
  return result;
}

}  // namespace hoist::offline
