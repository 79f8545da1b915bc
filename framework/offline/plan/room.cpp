#include "offline/plan/room.hpp"

#include <cmath>
#include <map>

namespace hoist::offline::planning {
namespace {

void add(Amounts& sum, const Amounts& amounts, double times = 1) {
  for (size_t r = 0; r < sum.size(); ++r) sum[r] += times * amounts[r];
}

}  // namespace

/// A greedy choice of units, on a copy of the free resources of the nodes that it touches.
class Room::Relief {
 public:
  Relief(const Room& room, const std::vector<Amounts>& free, Units given, Dice* dice)
      : chosen(std::move(given)), room_(room), before_(free), dice_(dice) {}

  /// Fills the slots that are free, and then opens those that take the fewest moves each.
  bool seat(const Group& group, std::span<const uint32_t> all_nodes) {
    std::vector<uint32_t> nodes;
    std::ranges::copy_if(all_nodes, std::back_inserter(nodes),
                         [&](uint32_t node) { return group.open->contains(NodeId(node)); });
    double left = group.count;
    for (const uint32_t node : nodes) left -= fill(node, group, left);
    while (left > 0) {
      std::multimap<std::pair<double, double>, uint32_t> ranked;
      for (const uint32_t node : nodes) {
        if (const auto opening = open_slot(node, group, left)) ranked.emplace(opening->price, node);
      }
      if (ranked.empty()) return false;
      const double cheapest = ranked.begin()->first.first;
      for (auto each = ranked.begin(); each != ranked.end() && each->first.first <= cheapest && left > 0; ++each) {
        const auto opening = open_slot(each->second, group, left);
        for (const uint32_t unit : opening ? opening->units : Units()) take(unit);
        left -= fill(each->second, group, left);
      }
    }
    return true;
  }

  Units chosen;

 private:
  struct Opening {
    Units units;
    std::pair<double, double> price;  ///< the moves for each slot, and their size, since small pods find room best
  };

  const Amounts& free_on(uint32_t node) const {
    const auto found = changed_.find(node);
    return found != changed_.end() ? found->second : before_[node];
  }
  Amounts& change(uint32_t node) { return changed_.try_emplace(node, before_[node]).first->second; }

  double fill(uint32_t node, const Group& group, double most) {
    const double count = std::min(most, slots(free_on(node), *group.requests));
    if (count > 0) add(change(node), *group.requests, -count);
    return count;
  }

  void take(uint32_t unit) {
    chosen.insert(std::ranges::upper_bound(chosen, unit), unit);
    for (const uint32_t pod : room_.units[unit].pods)
      add(change(room_.survey_.pods[pod].node), *room_.survey_.pods[pod].requests);
  }

  Amounts with_unit_gone(Amounts free, uint32_t unit, uint32_t node) const {
    for (const uint32_t pod : room_.units[unit].pods) {
      if (room_.survey_.pods[pod].node == node) add(free, *room_.survey_.pods[pod].requests);
    }
    return free;
  }

  static double shortage(const Amounts& free, const Amounts& requests) {
    double sum = 0;
    for (size_t r = 0; r < free.size(); ++r) sum += requests[r] > 0 ? std::max(0.0, 1 - free[r] / requests[r]) : 0;
    return sum;
  }

  std::optional<Opening> open_slot(uint32_t node, const Group& group, double wanted) const {
    Opening opening;
    Amounts free = free_on(node);
    while (slots(free, *group.requests) < 1) {
      uint32_t best = none;
      std::pair<double, double> best_merit{0, 0};
      for (const uint32_t unit : room_.units_on[node]) {
        if (std::ranges::binary_search(chosen, unit) || std::ranges::count(opening.units, unit) > 0) continue;
        const double gain =
            shortage(free, *group.requests) - shortage(with_unit_gone(free, unit, node), *group.requests);
        const std::pair merit(gain / weight_of(unit), -room_.units[unit].size);
        if (gain > 0 && merit > best_merit) std::tie(best, best_merit) = std::tie(unit, merit);
      }
      if (best == none) return std::nullopt;
      free = with_unit_gone(free, best, node);
      opening.units.push_back(best);
      opening.price.first += weight_of(best);
      opening.price.second += room_.units[best].size;
    }
    opening.price.first /= std::min(wanted, slots(free, *group.requests));
    return opening;
  }

  double weight_of(uint32_t unit) const {
    const Unit& known = room_.units[unit];
    return static_cast<double>(known.pods.size()) * known.reluctance * (dice_ != nullptr ? 1 + dice_->fraction() : 1);
  }

  const Room& room_;
  const std::vector<Amounts>& before_;
  Dice* dice_;
  std::map<uint32_t, Amounts> changed_;
};

Room::Room(const Survey& survey, std::span<const uint32_t> targets, std::vector<Amounts> free)
    : unit_of(survey.pods.size(), none),
      units_on(free.size()),
      survey_(survey),
      free_(std::move(free)),
      targets_(groups_of(targets)) {
  const auto runs = [&](uint32_t pod) { return survey.pods[pod].node != none; };
  const auto add_unit = [&](std::vector<uint32_t> pods) {
    std::erase_if(pods, std::not_fn(runs));
    const auto stays = [&](uint32_t pod) { return !survey.pods[pod].why_it_stays.empty(); };
    if (pods.empty() || std::ranges::any_of(pods, stays)) return;
    const auto number = static_cast<uint32_t>(units.size());
    Unit& unit = units.emplace_back(Unit{std::move(pods)});
    for (const uint32_t pod : unit.pods) {
      unit.size += survey.size(pod);
      unit_of[pod] = number;
      Units& on_node = units_on[survey.pods[pod].node];
      if (on_node.empty() || on_node.back() != number) on_node.push_back(number);
    }
  };
  for (uint32_t pod = 0; pod < survey.pods.size(); ++pod) {
    if (survey.pods[pod].is_work && survey.pods[pod].gang == none) add_unit({pod});
  }
  for (const std::vector<uint32_t>& gang : survey.gangs) add_unit(gang);

  for (Group& group : targets_) {
    group.lacking = group.count;
    group.open->view().for_each([&](NodeId node) { group.lacking -= slots(free_[index(node)], *group.requests); });
  }
}

/// The largest pods come first.
std::vector<Room::Group> Room::groups_of(std::span<const uint32_t> given) const {
  std::vector<uint32_t> pods(given.begin(), given.end());
  std::ranges::stable_sort(pods, std::greater{}, [this](uint32_t pod) { return survey_.size(pod); });
  std::map<std::pair<const Amounts*, uint32_t>, size_t> numbers;
  std::vector<Group> groups;
  for (const uint32_t pod : pods) {
    const Survey::Pod& known = survey_.pods[pod];
    const auto [entry, is_new] = numbers.try_emplace({known.requests, known.open}, groups.size());
    if (is_new) groups.push_back({known.requests, &survey_.open_sets[known.open]});
    ++groups[entry->second].count;
  }
  return groups;
}

size_t Room::moves(const Units& chosen) const {
  size_t sum = 0;
  for (const uint32_t unit : chosen) sum += units[unit].pods.size();
  return sum;
}

double Room::size(const Units& chosen) const {
  double sum = 0;
  for (const uint32_t unit : chosen) sum += units[unit].size;
  return sum;
}

/// As if each resource could be freed by its own largest pods.
std::vector<size_t> Room::moves_for_slots(const Group& group, uint32_t node) const {
  std::vector<Amounts> steps;
  for (const uint32_t pod : survey_.pods_on[node]) {
    if (unit_of[pod] != none) steps.push_back(*survey_.pods[pod].requests);
  }
  for (size_t r = 0; r < survey_.resources.size(); ++r) {
    std::vector<double> amounts;
    for (const Amounts& step : steps) amounts.push_back(step[r]);
    std::ranges::sort(amounts, std::greater{});
    for (size_t i = 0; i < steps.size(); ++i) steps[i][r] = amounts[i];
  }
  std::vector<size_t> result;
  Amounts free = free_[node];
  const double before = slots(free, *group.requests);
  for (size_t i = 0; i < steps.size(); ++i) {
    add(free, steps[i]);
    result.resize(static_cast<size_t>(std::min(group.lacking, slots(free, *group.requests) - before)), i + 1);
  }
  return result;
}

std::optional<size_t> Room::least_moves() const {
  size_t least = 0;
  for (const Group& group : targets_) {
    if (group.lacking <= 0) continue;
    // By a number of slots: the fewest moves that free so many on the nodes so far.
    std::vector<size_t> fewest(static_cast<size_t>(group.lacking) + 1, none);
    fewest[0] = 0;
    group.open->view().for_each([&](NodeId node) {
      const std::vector<size_t> here = moves_for_slots(group, index(node));
      for (size_t total = fewest.size() - 1; total > 0; --total) {
        for (size_t k = 1; k <= std::min(total, here.size()); ++k)
          fewest[total] = std::min(fewest[total], fewest[total - k] + here[k - 1]);
      }
    });
    if (fewest.back() >= none) return std::nullopt;
    least = std::max(least, fewest.back());
  }
  return least;
}

Value Room::lacking_resource() const {
  for (size_t r = 0; r < survey_.resources.size(); ++r) {
    double left = 0;
    for (const Amounts& on_node : free_) left += std::max(0.0, on_node[r]);
    for (const Group& group : targets_) left -= group.count * (*group.requests)[r];
    if (left < 0) return survey_.resources[r];
  }
  return {};
}

bool Room::may_suffice(const Units& chosen) const {
  std::map<uint32_t, Amounts> freed;
  for (const uint32_t unit : chosen) {
    for (const uint32_t pod : units[unit].pods) {
      const Survey::Pod& known = survey_.pods[pod];
      add(freed.try_emplace(known.node, free_[known.node]).first->second, *known.requests);
    }
  }
  return std::ranges::all_of(targets_, [&](const Group& group) {
    double lacking = group.lacking;
    for (const auto& [node, after] : freed) {
      if (group.open->contains(NodeId(node)))
        lacking -= slots(after, *group.requests) - slots(free_[node], *group.requests);
    }
    return lacking <= 0;
  });
}

std::optional<Units> Room::relieve(std::span<const uint32_t> pods, std::span<const uint32_t> nodes,
                                   const std::vector<Amounts>& free, Units chosen, Dice* dice) const {
  Relief relief(*this, free, std::move(chosen), dice);
  for (const Group& group : groups_of(pods)) {
    if (!relief.seat(group, nodes)) return std::nullopt;
  }
  return std::move(relief.chosen);
}

}  // namespace hoist::offline::planning
