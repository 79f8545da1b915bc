#include "offline/replay_summary.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <set>
#include <unordered_map>

namespace hoist::offline {
namespace {

using State = Transition::State;

/// 1 if the pod enters the state, and -1 if it leaves it.
int change_in(State state, const Transition& transition) {
  return (transition.to == state ? 1 : 0) - (transition.from == state ? 1 : 0);
}

/// Makes a Curve of an amount that changes in steps. What holds for no time at all counts only at the end.
class Integrator {
 public:
  Integrator(Time duration, size_t intervals) : duration_(duration), curve_{std::vector<double>(intervals)} {}

  void add(Time time, Milli change) {
    advance(time);
    level_ += change;
  }

  Curve finish() {
    advance(duration_);
    note_peak();
    if (duration_ == 0) {
      curve_.mean = static_cast<double>(level_);
      std::ranges::fill(curve_.means, curve_.mean);
    }
    return std::move(curve_);
  }

 private:
  void note_peak() { curve_.peak = std::max(curve_.peak, static_cast<int64_t>(std::min<Milli>(level_, max_amount))); }

  /// Positions are times multiplied by the number of intervals, so that every boundary is a whole number.
  void advance(Time time) {
    const Milli intervals = std::ssize(curve_.means);
    const Milli end = time * intervals;
    if (position_ < end) note_peak();
    while (position_ < end) {
      const Milli interval = position_ / duration_;
      const Milli stop = std::min(end, (interval + 1) * duration_);
      const double part =
          static_cast<double>(level_) * (static_cast<double>(stop - position_) / static_cast<double>(duration_));
      curve_.means[static_cast<size_t>(interval)] += part;
      curve_.mean += part / static_cast<double>(intervals);
      position_ = stop;
    }
  }

  Time duration_;
  Curve curve_;
  Milli position_ = 0;
  Milli level_ = 0;
};

class CohortBuilder {
 public:
  CohortBuilder(const Replay& replay, size_t intervals)
      : replay_(replay), pending_(replay.end() - replay.start(), intervals), use_(replay.resources.size(), pending_) {}

  void add(const Life& life) {
    cohort_.evictions += life.evictions;
    if (!life.is_scheduled()) return;
    ++cohort_.pods;
    if (life.started != model::never) waits_.push_back(life.waited);
  }

  void add(const Transition& transition) {
    const Time time = transition.time - replay_.start();
    pending_.add(time, change_in(State::pending, transition));
    const Milli sign = change_in(State::running, transition);
    const Value requests = replay_.lives[transition.life].pod.body["requests"];
    for (size_t i = 0; sign != 0 && i < use_.size(); ++i) {
      use_[i].add(time, sign * requests[replay_.resources[i].resource].integer().value_or(0));
    }
  }

  Cohort finish() {
    std::ranges::sort(waits_);
    const auto percentile = [this](size_t percent) { return waits_[(waits_.size() * percent + 99) / 100 - 1]; };
    if (!waits_.empty()) cohort_.waits = {percentile(50), percentile(90), percentile(99), waits_.back()};
    cohort_.started = waits_.size();
    cohort_.pending = pending_.finish();
    for (Integrator& use : use_) cohort_.use.push_back(use.finish());
    return std::move(cohort_);
  }

 private:
  const Replay& replay_;
  Cohort cohort_;
  std::vector<Time> waits_;
  Integrator pending_;
  std::vector<Integrator> use_;
};

std::string_view parent_of(std::string_view account) {
  const size_t dot = account.rfind('.');
  return account.substr(0, dot == std::string_view::npos ? 0 : dot);
}

/// How many transitions lead up to the busiest moment.
size_t busiest_prefix(std::span<const Transition> transitions) {
  size_t prefix = 0;
  int64_t most = -1;
  int64_t running = 0;
  for (size_t count = 1; count <= transitions.size(); ++count) {
    running += change_in(State::running, transitions[count - 1]);
    const bool settled = count == transitions.size() || transitions[count].time > transitions[count - 1].time;
    if (!settled || running <= most) continue;
    most = running;
    prefix = count;
  }
  return prefix;
}

}  // namespace

ReplaySummary summarise(const Replay& replay, size_t intervals) {
  CohortBuilder all(replay, intervals);
  std::map<std::string_view, CohortBuilder> accounts;
  std::set<std::string_view> parents;
  const auto count = [&](const Life& life, const auto& fact) {
    all.add(fact);
    for (std::string_view name = life.account; !name.empty(); name = parent_of(name)) {
      accounts.try_emplace(name, replay, intervals).first->second.add(fact);
    }
  };
  for (const Life& life : replay.lives) count(life, life);
  for (const Transition& transition : replay.transitions) count(replay.lives[transition.life], transition);
  for (const auto& account : accounts) parents.insert(parent_of(account.first));

  ReplaySummary summary{replay.end() - replay.start(), all.finish()};
  for (auto& [name, builder] : accounts) {
    summary.accounts.emplace(name, builder.finish()).first->second.is_parent = parents.contains(name);
  }
  return summary;
}

std::pair<Time, Occupancy> busiest_moment(const Replay& replay, std::span<const model::NodeSpec> nodes) {
  const auto past = std::span(replay.transitions).first(busiest_prefix(replay.transitions));
  std::vector<Value> whereabouts(replay.lives.size());
  for (const Transition& transition : past) {
    whereabouts[transition.life] = transition.to == State::running ? transition.node : Value();
  }

  std::unordered_map<Value, size_t> positions;
  for (const model::NodeSpec& node : nodes) positions.emplace(node.name, positions.size());
  Occupancy held{.placed = std::vector<uint32_t>(nodes.size()), .removed = std::vector<bool>(nodes.size())};
  for (const engine::ResourceUse& use : replay.resources) held.requested[use.resource].resize(nodes.size());
  for (size_t life = 0; life < whereabouts.size(); ++life) {
    const model::PodSpec& pod = replay.lives[life].pod;
    held.pods.push_back(
        {{no_pod, pod.space, pod.name}, whereabouts[life], pod.body["requests"], replay.lives[life].is_scheduled()});
    const auto position = positions.find(whereabouts[life]);
    if (position == positions.end()) continue;
    held.placed[position->second] += replay.lives[life].is_scheduled() ? 1 : 0;
    for (auto& [resource, amounts] : held.requested) {
      const int64_t amount = replay.lives[life].pod.body["requests"][resource].integer().value_or(0);
      amounts[position->second] = saturating_add(amounts[position->second], amount);
    }
  }
  return {past.empty() ? 0 : past.back().time - replay.start(), std::move(held)};
}

}  // namespace hoist::offline
