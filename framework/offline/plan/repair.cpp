#include "offline/plan/repair.hpp"

#include "offline/plan/demands.hpp"

namespace hoist::offline::planning {

std::vector<double> prices_of(const Problem& problem) {
  std::vector<double> prices;
  for (const Offer& offer : problem.offers) prices.push_back(static_cast<double>(offer.price));
  return prices;
}

Counts with_homes_of(const Problem& problem, Counts counts, std::span<const Need> unmet) {
  for (const Need& need : unmet) {
    const uint32_t node = problem.survey.pods[need.pod].node;
    if (node != none && !need.lost && problem.places[node].offer != none) counts[problem.places[node].offer] = 1;
  }
  return counts;
}

Counts with_room_for(const Problem& problem, const Counts& counts, std::span<const Need> unmet, double factor) {
  Counts result = counts;
  const Covering covering = further_demands_of(problem, unmet, counts);
  Counts further = covering.cover(prices_of(problem), covering.least(), factor);
  share_among_twins(problem, covering, further);
  std::ranges::transform(result, further, result.begin(), std::plus());
  return result;
}

Counts with_every_type(const Problem& problem, const Counts& counts, std::span<const Need> unmet, size_t count) {
  NodeSet usable;
  for (const Need& need : unmet) usable.add(problem.places_of(need.pod));
  Counts result = counts;
  for (size_t type = 0; type < problem.types.size(); ++type) {
    if (!unmet.empty() && !usable.contains(NodeId(problem.place_of_type(type)))) continue;
    result[type] = static_cast<uint32_t>(std::min<size_t>(problem.offers[type].most, result[type] + count));
  }
  return result;
}

Counts between(const Counts& first, const Counts& second) {
  Counts result;
  uint32_t carry = 0;
  for (size_t j = 0; j < first.size(); ++j) {
    const uint32_t sum = first[j] + second[j] + carry;
    result.push_back(sum / 2);
    carry = sum % 2;
  }
  return result;
}

void share_among_twins(const Problem& problem, const Covering& covering, Counts& counts) {
  std::map<std::pair<Price, std::vector<double>>, std::vector<size_t>> twins;
  for (size_t type = 0; type < problem.types.size(); ++type) {
    std::vector<double> column;
    for (const Covering::Row& row : covering.rows()) column.push_back(row.supply[type]);
    twins[{problem.offers[type].price, std::move(column)}].push_back(type);
  }
  for (const auto& [key, types] : twins) {
    uint32_t left = 0;
    for (const size_t type : types) left += std::exchange(counts[type], 0);
    for (size_t turn = 0; left > 0; ++turn) {
      const size_t type = types[turn % types.size()];
      if (counts[type] == covering.most()[type]) continue;
      ++counts[type];
      --left;
    }
  }
}

}  // namespace hoist::offline::planning
