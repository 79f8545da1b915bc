#include "offline/plan/enumerate.hpp"

namespace hoist::offline::planning {
namespace {

class Enumerator {
 public:
  Enumerator(const Problem& problem, const Covering& covering, Cost limit, size_t most)
      : problem_(problem), covering_(covering), limit_(limit), most_(most), counts_(covering.least()) {
    prospects_.resize(counts_.size() + 1, std::vector<Prospect>(covering.rows().size()));
    for (size_t j = counts_.size(); j-- > 0;) {
      for (size_t i = 0; i < covering.rows().size(); ++i) {
        const double supply = covering.most()[j] > counts_[j] ? covering.rows()[i].supply[j] : 0;
        Prospect& prospect = prospects_[j][i] = prospects_[j + 1][i];
        prospect.all += supply * (covering.most()[j] - counts_[j]);
        prospect.per_price =
            std::max(prospect.per_price, supply / (static_cast<double>(problem.offers[j].price) + 1e-6));
      }
    }
  }

  /// Returns false if it gives up.
  bool run() { return descend(0, problem_.cost(counts_).price, covering_.surplus(counts_)); }

  std::vector<Counts> found;

 private:
  /// The most that the offers from some index on could add to a row.
  struct Prospect {
    double all = 0;
    double per_price = 0;
  };

  bool may_be_met(size_t next, Price price, const std::vector<double>& surplus) const {
    const double money = static_cast<double>(limit_.price - price) + 1;
    for (size_t i = 0; i < surplus.size(); ++i) {
      const Prospect& prospect = prospects_[next][i];
      if (surplus[i] + std::min(prospect.all, prospect.per_price * money) < -Covering::tolerance) return false;
    }
    return true;
  }

  bool descend(size_t offer, Price price, std::vector<double> surplus) {
    if (offer == counts_.size()) {
      if (problem_.cost(counts_) < limit_) found.push_back(counts_);
      return found.size() <= most_;
    }
    for (uint32_t& count = counts_[offer]; count <= covering_.most()[offer] && price <= limit_.price; ++count) {
      if (--steps_left_ < 0) return false;
      if (may_be_met(offer + 1, price, surplus) && !descend(offer + 1, price, surplus)) return false;
      price += problem_.offers[offer].price;
      for (size_t i = 0; i < surplus.size(); ++i) surplus[i] += covering_.rows()[i].supply[offer];
    }
    counts_[offer] = covering_.least()[offer];
    return true;
  }

  const Problem& problem_;
  const Covering& covering_;
  Cost limit_;
  size_t most_;
  Counts counts_;
  std::vector<std::vector<Prospect>> prospects_;
  int64_t steps_left_ = 200'000;
};

}  // namespace

std::optional<std::vector<Counts>> all_cheaper(const Problem& problem, const Covering& covering, Cost limit,
                                               size_t most) {
  constexpr size_t most_offers = 64;
  if (problem.offers.size() > most_offers) return std::nullopt;
  Enumerator enumerator(problem, covering, limit, most);
  if (!enumerator.run()) return std::nullopt;
  std::ranges::stable_sort(enumerator.found, {}, [&problem](const Counts& counts) { return problem.cost(counts); });
  return std::move(enumerator.found);
}

}  // namespace hoist::offline::planning
