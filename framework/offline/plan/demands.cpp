#include "offline/plan/demands.hpp"

namespace hoist::offline::planning {
namespace {

/// The pods of one group that need a place.
struct Demand {
  const Amounts* requests;
  uint32_t open;
  NodeSet places;
  double count = 0;
  double size = 0;  ///< of one pod
  /// For each pod that is no part of its node's room: that node's offer, which holds the pod for as long as it stays.
  std::vector<uint32_t> holders{};
};

bool is_within(const NodeSet& part, const NodeSet& whole) {
  const NodeSet rest(part.view());
  rest.view().remove(whole);
  return rest.view().empty();
}

/// Writes the rows for one moment: the cluster as a plan leaves it, or during one outage.
class RowWriter {
 public:
  RowWriter(const Problem& problem, Covering& covering, bool counts_given)
      : problem_(problem), covering_(covering), counts_given_(counts_given) {}

  /// A pod that has no place at all is beyond help, and is left out.
  void write(std::span<const uint32_t> pods, Value lost, size_t most_sets) {
    NodeSet gone;
    for (size_t i = 0; lost && i < problem_.places.size(); ++i) {
      const Place& place = problem_.places[i];
      if (place.domain == lost && !(place.is_own_domain && i >= problem_.place_of_type(0))) gone.add(NodeId(i));
    }
    std::map<uint32_t, Demand> by_group;
    for (const uint32_t pod : pods) {
      const Survey::Pod& known = problem_.survey.pods[pod];
      const auto [entry, is_new] = by_group.try_emplace(problem_.group_of(pod));
      if (is_new) entry->second = {known.requests, known.open, problem_.places_of(pod), 0, problem_.survey.size(pod)};
      ++entry->second.count;
      if (counts_given_ && problem_.is_misplaced(pod) && !gone.contains(NodeId(known.node)))
        entry->second.holders.push_back(problem_.places[known.node].offer);
    }
    demands_.clear();
    for (auto& [group, demand] : by_group) {
      demand.places.view().remove(gone);
      if (!demand.places.view().empty()) demands_.push_back(std::move(demand));
    }
    for (const NodeSet& places : heaviest_sets(most_sets)) write_sums(places);
    write_counts(most_sets / 2);
  }

 private:
  /// All places that any pod can use, and then the narrower sets that most of the pods are confined to.
  std::vector<NodeSet> heaviest_sets(size_t most) const {
    std::map<std::pair<uint32_t, std::vector<bool>>, std::pair<double, NodeSet>> by_confinement;
    NodeSet all;
    for (const Demand& demand : demands_) {
      std::vector<bool> types;
      for (size_t i = 0; i < problem_.types.size(); ++i)
        types.push_back(demand.places.contains(NodeId(problem_.place_of_type(i))));
      auto& [weight, places] = by_confinement[{demand.open, std::move(types)}];
      weight += demand.count * demand.size;
      places.add(demand.places);
      all.add(demand.places);
    }
    std::multimap<double, NodeSet, std::greater<>> ranked;
    for (auto& [key, set] : by_confinement) {
      if (!is_within(all, set.second)) ranked.insert(std::move(set));
    }
    std::vector<NodeSet> sets{all};
    for (auto each = ranked.begin(); each != ranked.end() && sets.size() < most; ++each) sets.push_back(each->second);
    return sets;
  }

  /// The pods that can go nowhere else.
  std::vector<const Demand*> confined_to(const NodeSet& places) const {
    std::vector<const Demand*> confined;
    for (const Demand& demand : demands_) {
      if (is_within(demand.places, places)) confined.push_back(&demand);
    }
    return confined;
  }

  void write_sums(const NodeSet& places) {
    const std::vector<const Demand*> confined = confined_to(places);
    for (size_t r = 0; r < problem_.survey.resources.size(); ++r)
      write_row(places, confined, [r](const Amounts& amounts) { return amounts[r]; });
  }

  /// A node takes only whole pods, which matters for large ones. A still larger pod takes at least one such slot.
  void write_counts(size_t most) {
    std::ranges::stable_sort(demands_, std::greater{},
                             [](const Demand& each) { return each.count * each.size * each.size; });
    for (const Demand& unit : std::span(demands_).first(std::min(most, demands_.size()))) {
      write_row(unit.places, confined_to(unit.places),
                [&unit](const Amounts& amounts) { return slots(amounts, *unit.requests); });
    }
  }

  /// By this `measure`, the places must have as much room as the pods request.
  template <class Measure>
  void write_row(const NodeSet& places, std::span<const Demand* const> confined, const Measure& measure) {
    constexpr double ample = 2;
    double total = 0;
    for (const Demand* demand : confined) total += demand->count * measure(*demand->requests);
    if (total <= 0) return;
    Covering::Row row{std::vector<double>(problem_.offers.size())};
    places.view().for_each([&](NodeId id) {
      const Place& place = problem_.places[index(id)];
      if (place.offer == none && !counts_given_) return;
      (place.offer == none ? row.given : row.supply[place.offer]) += std::max(0.0, measure(place.room)) / total;
    });
    for (const Demand* demand : confined) {
      for (const uint32_t offer : demand->holders) row.supply[offer] += measure(*demand->requests) / total;
    }
    if (row.given < ample) covering_.add(std::move(row));
  }

  const Problem& problem_;
  Covering& covering_;
  bool counts_given_;
  std::vector<Demand> demands_;
};

void write_rows(RowWriter writer, std::span<const Need> needs) {
  constexpr size_t most_moments = 8;
  constexpr size_t usual_sets = 24;
  constexpr size_t outage_sets = 4;
  std::map<Value, size_t> numbers;
  std::vector<std::pair<Value, std::vector<uint32_t>>> moments;
  for (const Need& need : needs) {
    const auto [entry, is_new] = numbers.try_emplace(need.lost, moments.size());
    if (is_new) moments.push_back({need.lost, {}});
    moments[entry->second].second.push_back(need.pod);
  }
  moments.resize(std::min(moments.size(), most_moments));
  for (const auto& [lost, pods] : moments) writer.write(pods, lost, lost ? outage_sets : usual_sets);
}

}  // namespace

Covering demands_of(const Problem& problem, std::span<const Need> needs) {
  Counts least;
  Counts most;
  for (const Offer& offer : problem.offers) {
    least.push_back(offer.least);
    most.push_back(offer.most);
  }
  Covering covering(std::move(least), std::move(most));
  write_rows({problem, covering, true}, needs);
  return covering;
}

Covering further_demands_of(const Problem& problem, std::span<const Need> needs, const Counts& counts) {
  Counts most;
  for (size_t j = 0; j < counts.size(); ++j) most.push_back(problem.offers[j].most - counts[j]);
  Covering covering(Counts(counts.size()), std::move(most));
  write_rows({problem, covering, false}, needs);
  return covering;
}

}  // namespace hoist::offline::planning
