#include "offline/plan/variation.hpp"

namespace hoist::offline::planning {
namespace {

/// Counts that are being changed, one node at a time.
class Draft {
 public:
  Draft(const Variation& terms, const Counts& parent, Dice& dice)
      : counts(parent),
        cost(terms.problem.cost(parent)),
        terms_(terms),
        dice_(dice),
        surplus_(terms.covering.surplus(parent)),
        added_(parent.size()) {}

  void add(size_t count) {
    const uint32_t type = pick_type([this](uint32_t offer) { return may_add(offer); });
    for (; count > 0; --count) {
      const uint32_t offer = type != none ? type : pick_nodes([this](uint32_t each) { return may_add(each); }, 1);
      if (offer == none || !may_add(offer)) return;
      change(offer, 1);
      added_[offer] = true;
    }
  }

  /// Keeps to one type while it can, so that large steps change the mix of types.
  bool drop() {
    const auto may = [this](uint32_t offer) { return may_drop(offer); };
    if (dropping_ == none || !may_drop(dropping_)) dropping_ = pick_type(may);
    const uint32_t offer = dropping_ != none ? dropping_ : pick_nodes(may, -1);
    if (offer != none) change(offer, -1);
    return offer != none;
  }

  bool meets_covering() const {
    return std::ranges::all_of(surplus_, [](double surplus) { return surplus >= -Covering::tolerance; });
  }

  Counts counts;
  Cost cost;

 private:
  static constexpr size_t most_picks = 64;

  bool may_add(uint32_t offer) const { return counts[offer] < terms_.covering.most()[offer]; }
  bool may_drop(uint32_t offer) const {
    if (counts[offer] <= terms_.least[offer] || added_[offer]) return false;
    for (size_t i = 0; i < surplus_.size(); ++i) {
      const double supply = terms_.covering.rows()[i].supply[offer];
      if (supply > 0 && surplus_[i] - supply < -Covering::tolerance) return false;
    }
    return true;
  }

  void change(uint32_t offer, int delta) {
    const Offer& changed = terms_.problem.offers[offer];
    counts[offer] += delta;
    cost.price += delta * changed.price;
    cost.moves -= delta * std::ssize(changed.pods);
    for (size_t i = 0; i < surplus_.size(); ++i) surplus_[i] += delta * terms_.covering.rows()[i].supply[offer];
  }

  /// Half of the time there is none, if the cluster's nodes are on offer too.
  template <class May>
  uint32_t pick_type(const May& may) {
    const size_t types = terms_.problem.types.size();
    if (types == 0 || (counts.size() > types && dice_.one_in(2))) return none;
    std::vector<uint32_t> possible;
    for (uint32_t type = 0; type < types; ++type) {
      if (may(type)) possible.push_back(type);
    }
    return possible.empty() ? none : possible[dice_.below(possible.size())];
  }

  /// Of a few random offers, the one with the most burden, or for a negative `sign` the least.
  template <class May>
  uint32_t pick_nodes(const May& may, double sign) {
    const size_t types = terms_.problem.types.size();
    uint32_t best = none;
    size_t rivals = dice_.size_up_to(most_picks / 2);
    for (size_t picks = 0; counts.size() > types && picks < most_picks && rivals > 0; ++picks) {
      const auto offer = static_cast<uint32_t>(types + dice_.below(counts.size() - types));
      if (!may(offer)) continue;
      --rivals;
      if (best == none || sign * terms_.burdens[offer] > sign * terms_.burdens[best]) best = offer;
    }
    return best;
  }

  const Variation& terms_;
  Dice& dice_;
  std::vector<double> surplus_;
  std::vector<bool> added_;
  uint32_t dropping_ = none;
};

}  // namespace

std::optional<Counts> Variation::of(const Counts& parent, Dice& dice) const {
  Draft draft(*this, parent, dice);
  const size_t size = dice.size_up_to(reach);
  if (!dice.one_in(3)) draft.add(size);
  for (size_t wanted = dice.one_in(2) ? size : 0; wanted > 0 && draft.drop();) --wanted;
  while (draft.cost >= limit) {
    if (!draft.drop()) return std::nullopt;
  }
  if (!draft.meets_covering()) return std::nullopt;
  return std::move(draft.counts);
}

}  // namespace hoist::offline::planning
