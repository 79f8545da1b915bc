#include "offline/plan/move_search.hpp"

#include <map>
#include <numeric>
#include <set>

namespace hoist::offline::planning {
namespace {

constexpr double usual_budget = 6e6;

Units joined(Units first, std::span<const uint32_t> second) {
  first.insert(first.end(), second.begin(), second.end());
  std::ranges::sort(first);
  return first;
}

class MoveSearch {
 public:
  MoveSearch(const Context& context, std::span<const uint32_t> targets, Room& room, MoveTrials& trials, size_t bound)
      : targets_(targets),
        room_(room),
        trials_(trials),
        bound_(bound),
        budget_(context.effort * usual_budget),
        dice_(context.seed),
        all_nodes_(room.free().size()),
        all_units_(room.units.size()) {
    std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
    std::iota(all_units_.begin(), all_units_.end(), 0);
  }

  /// Each stage has a share of the budget, and passes on what it does not use.
  MoveChoice run(std::span<const model::NodeSpec> nodes) {
    if (bound_ == 0 && !pursue({})) bound_ = 1;
    share_ = 0.3;
    const std::vector<std::vector<uint32_t>> domains = domains_of(nodes);
    relieve_each(domains, nullptr);
    share_ = 0.5;
    find_obstacles();
    share_ = 0.6;
    for (size_t moves = bound_; targets_.size() == 1 && moves < fewest_ && goes_on(); ++moves) {
      const auto has_enough = [&](const Units& units) { return room_.moves(units) >= moves; };
      if (std::ranges::none_of(room_.units_on, has_enough)) break;
      for (const Units& units : room_.units_on) try_subsets(units, {}, moves);
    }
    share_ = 0.8;
    for (int round = 0; round < 20 && goes_on(); ++round) relieve_each(domains, &dice_);
    share_ = 1;
    for (size_t moves = bound_; moves < fewest_ && moves <= room_.moves(all_units_) && goes_on(); ++moves)
      try_subsets(all_units_, {}, moves);
    return {std::move(best_), fewest_ <= bound_ || has_budget()};
  }

 private:
  bool has_budget() const { return trials_.work < share_ * budget_; }
  bool goes_on() const { return fewest_ > bound_ && has_budget(); }

  /// Where the targets might go together. Only a plugin knows which label a gang keeps to, so each label's values
  /// count.
  std::vector<std::vector<uint32_t>> domains_of(std::span<const model::NodeSpec> nodes) const {
    std::map<std::pair<Value, Value>, std::vector<uint32_t>> by_label;
    std::set<std::vector<uint32_t>> domains{all_nodes_};
    for (uint32_t node = 0; node < nodes.size(); ++node) {
      domains.insert({node});
      if (targets_.size() == 1) continue;
      for (const auto [key, value] : nodes[node].body["metadata"]["labels"].members())
        by_label[{key, value}].push_back(node);
    }
    for (auto& [label, members] : by_label) domains.insert(std::move(members));
    return {domains.begin(), domains.end()};
  }

  void relieve_each(const std::vector<std::vector<uint32_t>>& domains, Dice* dice) {
    std::multimap<std::pair<size_t, double>, Units> candidates;
    for (size_t i = 0; i < domains.size() && fewest_ > bound_; ++i) {
      trials_.work += static_cast<double>(targets_.size() + 5 * domains[i].size());
      if (auto units = room_.relieve(targets_, domains[i], room_.free(), {}, dice))
        candidates.emplace(std::pair(room_.moves(*units), room_.size(*units)), std::move(*units));
    }
    for (auto each = candidates.begin(); each != candidates.end() && goes_on(); ++each) pursue(each->second);
  }

  /// Tries the moves. If a moved pod finds no node, makes room for that pod too. Returns whether they became the best.
  bool pursue(Units units, int most_links = 3) {
    for (int link = 0; room_.moves(units) < fewest_ && tried_.insert(units).second; ++link) {
      const bool may_go_on = link < most_links && room_.moves(units) + 1 < fewest_;
      MoveTrials::Outcome outcome =
          trials_.run(room_, units, may_go_on ? MoveTrials::Detail::free : MoveTrials::Detail::moves);
      if (outcome.works()) return accept(units, std::move(outcome.moves));
      for (const uint32_t pod : outcome.stuck) room_.units[room_.unit_of[pod]].reluctance *= 1.5;
      if (!outcome.targets_fit || !may_go_on) break;
      trials_.work += static_cast<double>(5 * all_nodes_.size());
      units = room_.relieve(outcome.stuck, all_nodes_, outcome.free, units).value_or(units);
    }
    return false;
  }

  bool accept(const Units& units, std::vector<Plan::Move> moves) {
    ScheduleResult result;
    trials_.check(moves, result);
    if (!result.unschedulable.empty()) return false;
    fewest_ = moves.size();
    best_ = std::move(moves);
    for (size_t i = 0; i < units.size() && goes_on(); ++i) {
      Units fewer = units;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (room_.may_suffice(fewer) && pursue(fewer, 0)) break;
    }
    return true;
  }

  /// Arithmetic does not see a pod that is in the way by a rule, such as an anti-affinity within a zone. If the targets
  /// fit once all pods have left, halving finds a set of which none can stay.
  void find_obstacles() {
    if (!goes_on() || all_units_.empty() || !fits_without(all_units_)) return;
    // The halving keeps what comes first, and the pods of one node should stand together.
    Units order;
    std::vector<bool> is_listed(all_units_.size());
    for (const Units& units : room_.units_on) {
      for (const uint32_t unit : units) {
        if (!is_listed[unit]) order.push_back(unit);
        is_listed[unit] = true;
      }
    }
    pursue(joined({}, needed_of(order, {})));
  }

  bool fits_without(const Units& units) {
    return room_.may_suffice(units) && trials_.run(room_, units, MoveTrials::Detail::targets_only).targets_fit;
  }

  /// The targets fit without `gone` and `suspects`, and not without `gone` alone.
  Units needed_of(std::span<const uint32_t> suspects, const Units& gone) {
    if (suspects.size() == 1 || !has_budget()) return {suspects.begin(), suspects.end()};
    const auto first = suspects.first(suspects.size() / 2);
    const auto second = suspects.subspan(first.size());
    if (fits_without(joined(gone, first))) return needed_of(first, gone);
    Units of_second = needed_of(second, joined(gone, first));
    if (fits_without(joined(gone, of_second))) return of_second;
    return joined(needed_of(first, joined(gone, of_second)), of_second);
  }

  /// Tries each way to add exactly `moves` moves from `units` to `chosen`.
  void try_subsets(std::span<const uint32_t> units, Units chosen, size_t moves) {
    if (moves == 0) {
      if (room_.may_suffice(chosen)) pursue(std::move(chosen), 0);
      return;
    }
    for (size_t i = 0; i < units.size() && room_.moves(chosen) + moves < fewest_ && goes_on(); ++i) {
      trials_.work += 0.5;
      const size_t own = room_.units[units[i]].pods.size();
      if (own <= moves) try_subsets(units.subspan(i + 1), joined(chosen, units.subspan(i, 1)), moves - own);
    }
  }

  std::span<const uint32_t> targets_;
  Room& room_;
  MoveTrials& trials_;
  size_t bound_;
  double budget_;
  double share_ = 1;
  Dice dice_;
  std::vector<uint32_t> all_nodes_;
  Units all_units_;
  std::set<Units> tried_;
  std::optional<std::vector<Plan::Move>> best_;
  size_t fewest_ = SIZE_MAX;
};

}  // namespace

MoveChoice search_moves(const Context& context, std::span<const model::NodeSpec> nodes,
                        std::span<const uint32_t> targets, Room& room, MoveTrials& trials, size_t bound) {
  return MoveSearch(context, targets, room, trials, bound).run(nodes);
}

}  // namespace hoist::offline::planning
