#include "offline/plan/search.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "offline/plan/demands.hpp"
#include "offline/plan/enumerate.hpp"
#include "offline/plan/repair.hpp"
#include "offline/plan/variation.hpp"

namespace hoist::offline::planning {
namespace {

/// The budget is the work of so many schedules of the input, and for a small input a few seconds. Outages double it.
constexpr double schedules_in_budget = 36;
constexpr double least_budget = 5e6;
/// The search also ends after so many tries in a row that found nothing better.
constexpr double most_idle_trials = 1000;
constexpr size_t most_idle_variations = 2000;

class Search {
 public:
  Search(Problem& problem, Trials& trials, Counts least)
      : problem_(problem),
        trials_(trials),
        least_(std::move(least)),
        dice_(problem.context.seed),
        budget_(problem.context.effort * (problem.survives ? 2 : 1) *
                std::max(least_budget, schedules_in_budget * trials.work_of_a_schedule())),
        covering_(demands_of(problem, problem.needs())),
        blame_(least_.size()) {}

  Choice run() {
    attempt(problem_.unchanged());
    if (failures_ != Failures{}) place_all_that_can_be();
    polish();
    bound_ = find_bound();
    approach_bound();
    prune_types();
    while (!is_settled() && !try_all_cheaper() && vary()) {
    }
    return {best_, std::min(bound_, cost_.price), is_proved_ || cost_.price <= bound_};
  }

 private:
  bool has_budget() const { return trials_.work() < budget_; }
  bool is_settled() const { return cost_ <= Cost{bound_, 0}; }

  const Outcome& attempt(const Counts& counts) {
    const bool is_new = !trials_.has_tried(counts);
    const Outcome& outcome = trials_.outcome_of(counts);
    const Cost cost = problem_.cost(counts);
    // Of two plans that cost the same, one may lack a node that is free of charge.
    const auto rank = [](Failures failures, Cost price, const Counts& all) {
      return std::tuple(failures, price, std::accumulate(all.begin(), all.end(), size_t{0}));
    };
    if (rank(outcome.failures, cost, counts) < rank(failures_, cost_, best_)) {
      std::tie(best_, failures_, cost_) = std::tie(counts, outcome.failures, cost);
      last_gain_ = trials_.count();
    } else if (is_new && outcome.failures > failures_) {
      learn_from(counts, outcome);
    }
    return outcome;
  }

  /// A failed plan is a good parent if it is cheap and lacked little. A node whose pods found no place is hard to
  /// empty.
  void learn_from(const Counts& counts, const Outcome& outcome) {
    constexpr size_t most_near_misses = 6;
    double lacking = 0;
    for (const Need& need : outcome.unmet) {
      lacking += problem_.survey.size(need.pod);
      const uint32_t node = problem_.survey.pods[need.pod].node;
      if (node != none && !need.lost && problem_.places[node].offer != none)
        blame_[problem_.places[node].offer] += 1 / static_cast<double>(outcome.unmet.size());
    }
    const auto price = static_cast<double>(problem_.cost(counts).price);
    near_misses_.emplace(price + 2 * lacking * price / nodes_in(counts), counts);
    if (near_misses_.size() > most_near_misses) near_misses_.erase(std::prev(near_misses_.end()));
  }

  static double nodes_in(const Counts& counts) {
    return std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0));
  }

  /// Adds nodes for as long as that places more pods, whatever it costs. Then gives up the pods that are left, so that
  /// nothing is bought for them.
  void place_all_that_can_be() {
    if (problem_.types.empty()) return give_up_unmet();
    grow(problem_.shrinks ? best_ : fluid_plan(1, 0));
    // More nodes do not always help: a pod's partner may go to a small node, where the pod cannot follow.
    constexpr size_t fresh_starts = 48;
    const double until = budget_ / 4;
    for (size_t i = 0; i < fresh_starts && may_place_more() && trials_.work() < until; ++i) attempt(fresh_start(i));
    give_up_unmet();
  }

  /// New nodes change where other pods go, so a step may place the pods that it was for and leave others out. A few
  /// such setbacks are allowed, and after the first ones the steps grow wider.
  void grow(Counts counts) {
    constexpr double most_factor = 64;
    constexpr unsigned mild_setbacks = 2;
    constexpr unsigned most_setbacks = 8;
    unsigned setbacks = 0;
    for (double factor = 1; attempt(counts).failures != Failures{} && setbacks < most_setbacks;) {
      const Outcome& outcome = attempt(counts);
      std::optional<Counts> next = with_room_for(problem_, counts, outcome.unmet, factor);
      if (setbacks > mild_setbacks || !helps(outcome, attempt(*next)))
        next = widen(counts, outcome, size_t{1} << (std::max(setbacks, mild_setbacks) - mild_setbacks));
      if (!next) return;
      polish();
      const Failures failures = attempt(*next).failures;
      if (failures == Failures{}) return narrow(counts, *next);
      if (failures >= outcome.failures) ++setbacks;
      factor = std::min(2 * factor, most_factor);
      counts = std::move(*next);
    }
  }

  static bool helps(const Outcome& before, const Outcome& after) {
    if (after.failures < before.failures) return true;
    std::set<std::pair<uint32_t, bool>> left;
    for (const Need& need : after.unmet) left.emplace(need.pod, need.lost);
    const bool has_outages = after.failures.pending <= before.failures.pending;  // else they may not have been played
    return std::ranges::any_of(before.unmet, [&](const Need& need) {
      return (!need.lost || has_outages) && !left.contains({need.pod, static_cast<bool>(need.lost)});
    });
  }

  /// Adds ever more nodes of every type that the unmet pods could use, until that helps, or until each of those types
  /// has nodes to spare, enough for the largest gang.
  std::optional<Counts> widen(const Counts& counts, const Outcome& outcome, size_t first) {
    constexpr size_t most_nodes_at_once = 20'000;
    size_t spare = 1;
    for (const Need& need : outcome.unmet) {
      if (const uint32_t gang = problem_.survey.pods[need.pod].gang; gang != none)
        spare = std::max(spare, problem_.survey.gangs[gang].size());
    }
    Counts last = counts;
    for (size_t count = first; count == first || count * problem_.types.size() <= most_nodes_at_once; count *= 4) {
      Counts next = with_every_type(problem_, counts, outcome.unmet, count);
      if (next == last) break;
      const Outcome& wider = attempt(next);
      if (helps(outcome, wider)) return next;
      bool has_spares = true;
      for (size_t type = 0; type < problem_.types.size(); ++type)
        has_spares &= next[type] == last[type] || next[type] - wider.trimmed[type] >= spare;
      if (has_spares) break;
      last = std::move(next);
    }
    return std::nullopt;
  }

  bool may_place_more() {
    const auto has_place = [this](const Need& need) { return !problem_.places_of(need.pod).view().empty(); };
    return failures_.in_check > 0 || std::ranges::any_of(attempt(best_).unmet, has_place);
  }

  /// First plenty of each type alone, and then random mixes.
  Counts fresh_start(size_t number) {
    Counts counts = problem_.unchanged();
    const size_t types = problem_.types.size();
    const size_t plenty = 2 * std::accumulate(best_.begin(), best_.begin() + std::ssize(problem_.types), size_t{2});
    for (size_t type = 0; type < types; ++type) {
      const size_t mixed = dice_.one_in(2) ? dice_.size_up_to(plenty) : 0;
      const size_t wanted = number >= types ? mixed : plenty * static_cast<size_t>(type == number);
      counts[type] = static_cast<uint32_t>(std::min<size_t>(wanted, problem_.offers[type].most));
    }
    return counts;
  }

  void give_up_unmet() {
    std::set<uint32_t> unplaced;
    std::set<uint32_t> exposed;
    for (const Need& need : attempt(best_).unmet) (need.lost ? exposed : unplaced).insert(need.pod);
    std::vector<Need> needs = problem_.needs();
    std::erase_if(needs,
                  [&](Need need) { return unplaced.contains(need.pod) || (need.lost && exposed.contains(need.pod)); });
    covering_ = demands_of(problem_, needs);
    near_misses_.clear();
  }

  /// Every plan's price is a multiple of the offers' greatest common divisor.
  Price find_bound() const {
    Price step = 0;
    for (const Offer& offer : problem_.offers) step = std::gcd(step, offer.price);
    if (step == 0) return 0;
    const double steps = covering_.bound(prices_of(problem_)) / static_cast<double>(step);
    return static_cast<Price>(std::ceil(steps * (1 - 1e-7))) * step;
  }

  /// How hard each offer's nodes are to empty, as a rank from 0 to 1. A high `power` weighs large pods most, and 0
  /// counts pods. A large pod is hardest to place if its turn comes late, when only small gaps are left.
  std::vector<double> burdens(double power) const {
    std::vector<double> result;
    for (const Offer& offer : problem_.offers) {
      double sum = 0;
      for (const uint32_t pod : offer.pods) {
        const double lateness = power > 1 ? 0.3 + problem_.survey.pods[pod].turn : 1;
        sum += std::pow(problem_.survey.size(pod), power) * lateness * lateness;
      }
      result.push_back(sum * (1 + blame_[result.size()]) / static_cast<double>(offer.price + 1));
    }
    std::vector<double> sorted = result;
    std::ranges::sort(sorted);
    for (double& burden : result)
      burden = static_cast<double>(std::ranges::lower_bound(sorted, burden) - sorted.begin()) /
               static_cast<double>(sorted.size());
    return result;
  }

  /// The cheapest plan if pods were a fluid and `scale` times their size. Of nodes that cost about the same, it keeps
  /// those that are hardest to empty.
  Counts fluid_plan(double scale, double power) {
    constexpr double discount = 0.08;
    std::vector<double> prices = prices_of(problem_);
    const std::vector<double> burden = burdens(power);
    for (size_t j = 0; j < prices.size(); ++j) prices[j] *= 1 - discount * burden[j];
    Counts counts = covering_.cover(prices, least_, scale);
    share_among_twins(problem_, covering_, counts);
    const auto rows = static_cast<double>(covering_.rows().size());
    trials_.charge(static_cast<double>(counts.size()) * rows * rows / 500);
    return counts;
  }

  /// Looks for the least slack over the bound that lets the pods fit.
  void approach_bound() {
    constexpr int halvings = 7;
    constexpr double by_size = 2;
    double too_little = 0;
    double enough = 1;
    for (int i = 0; i < halvings && !is_settled() && has_budget(); ++i) {
      const double slack = too_little + (enough - too_little) / (too_little > 0 ? 2 : 4);
      const Counts counts = fluid_plan(1 + slack, by_size);
      const bool is_too_little = problem_.cost(counts) < cost_ && attempt(counts).failures > failures_;
      (is_too_little ? too_little : enough) = slack;
    }
    polish();
    // Which nodes are best kept depends on the rules, so two ways to weigh them take turns.
    for (const double slack : {too_little, too_little / 2, too_little / 4, 0.0}) {
      for (const double power : {1.0, by_size}) {
        if (has_budget()) pursue(fluid_plan(1 + slack, power));
      }
    }
    if (has_budget() && problem_.shrinks) pursue(fluid_plan(1 + enough, 0));
  }

  /// Tries a plan, and repairs it for as long as it would still be the best. Returns whether it became the best.
  bool pursue(Counts counts) {
    constexpr int most_repairs = 4;
    for (int repair = 0; repair < most_repairs && problem_.cost(counts) < cost_; ++repair) {
      const Outcome& outcome = attempt(counts);
      if (counts == best_) {
        polish();
        return true;
      }
      const std::vector<Need> unmet = newly_unmet(outcome);
      const Counts homes = with_homes_of(problem_, counts, unmet);
      const Counts room = with_room_for(problem_, counts, unmet, 1 << (homes == counts ? repair : 2 * repair + 1));
      const bool is_room_better =
          repair + 2 < most_repairs && room != counts && problem_.cost(room) < problem_.cost(homes);
      counts = homes == counts || is_room_better ? room : homes;
    }
    return false;
  }

  /// Without the needs that the best plan leaves unmet too.
  std::vector<Need> newly_unmet(const Outcome& outcome) {
    std::set<std::pair<uint32_t, bool>> given_up;
    for (const Need& need : attempt(best_).unmet) given_up.emplace(need.pod, need.lost);
    std::vector<Need> unmet = outcome.unmet;
    std::erase_if(unmet, [&](const Need& need) { return given_up.contains({need.pod, static_cast<bool>(need.lost)}); });
    return unmet;
  }

  void polish() {
    for (Counts before; before != best_;) {
      before = best_;
      const Outcome& outcome = attempt(before);
      for (const Counts* leaner : {&outcome.resized, &outcome.trimmed}) {
        if (problem_.cost(*leaner) <= cost_) attempt(*leaner);
      }
    }
  }

  /// Takes away as many nodes of each type as can go, the dearest type first. This is for rules that the bound does not
  /// see, which leave the plans near the bound far from working.
  void prune_types() {
    std::vector<size_t> types(problem_.types.size());
    std::iota(types.begin(), types.end(), 0);
    std::ranges::stable_sort(types, std::greater{},
                             [this](size_t type) { return problem_.offers[type].price * best_[type]; });
    for (const size_t type : types) {
      for (uint32_t step = 1; step > 0 && best_[type] > 0 && !is_settled() && has_budget();) {
        Counts fewer = best_;
        fewer[type] -= std::min(step, fewer[type]);
        step = covering_.is_met_by(fewer) && pursue(fewer) ? 2 * step : step / 4;
      }
    }
  }

  /// Bisects between a plan that fails and one that does not.
  void narrow(Counts failing, Counts passing) {
    for (Counts middle = between(failing, passing); middle != failing && middle != passing && has_budget();
         middle = between(failing, passing)) {
      (attempt(middle).failures <= failures_ ? passing : failing) = middle;
    }
  }

  /// Returns false if the budget does not allow it.
  bool try_all_cheaper() {
    const double affordable = (budget_ - trials_.work()) / (trials_.work() / static_cast<double>(trials_.count()));
    const auto all = all_cheaper(problem_, covering_, cost_, static_cast<size_t>(std::max(0.0, affordable)));
    if (!all) return false;
    for (const Counts& counts : *all) {
      if (problem_.cost(counts) >= cost_) break;
      attempt(counts);
    }
    polish();
    return is_proved_ = true;
  }

  /// Tries random plans near the best ones. Returns true as soon as one is better.
  bool vary() {
    // At the bound, only the number of moves can still fall.
    const double patience = problem_.context.effort * most_idle_trials / (cost_.price <= bound_ ? 10 : 1);
    const std::array burden{burdens(0), burdens(2), burdens(3)};
    const double gap = static_cast<double>(cost_.price - bound_) / static_cast<double>(cost_.price + 1);
    const auto reach = static_cast<size_t>(4 + gap * nodes_in(best_));
    for (size_t idle = 0; idle < most_idle_variations && has_budget(); ++idle) {
      if (static_cast<double>(trials_.count() - last_gain_) > patience) break;
      const bool from_best = near_misses_.empty() || dice_.one_in(2);
      const Counts& parent =
          from_best ? best_
                    : std::next(near_misses_.begin(), static_cast<int>(dice_.below(near_misses_.size())))->second;
      const Variation variation{problem_, covering_, least_, burden.at(dice_.below(burden.size())), cost_, reach};
      const std::optional<Counts> counts = variation.of(parent, dice_);
      trials_.charge(1 + static_cast<double>(best_.size() * covering_.rows().size()) / 500);
      if (!counts || trials_.has_tried(*counts)) continue;
      if (pursue(*counts)) return true;
      idle = 0;
    }
    return false;
  }

  Problem& problem_;
  Trials& trials_;
  Counts least_;
  Dice dice_;
  double budget_;
  Covering covering_;
  Price bound_ = 0;
  bool is_proved_ = false;

  Counts best_;
  Failures failures_{SIZE_MAX};
  Cost cost_;
  size_t last_gain_ = 0;  ///< the number of the trial that found `best_`
  std::multimap<double, Counts> near_misses_;
  std::vector<double> blame_;  ///< by offer
};

}  // namespace

Choice search(Problem& problem, Trials& trials, Counts least) {
  return Search(problem, trials, std::move(least)).run();
}

}  // namespace hoist::offline::planning
