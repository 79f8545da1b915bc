#include "offline/plan/covering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "offline/plan/simplex.hpp"

namespace hoist::offline::planning {
namespace {

template <class Amounts>
double supplied(const std::vector<double>& supply, const Amounts& amounts) {
  return std::inner_product(supply.begin(), supply.end(), amounts.begin(), 0.0);
}

/// What is left to buy beyond `least`. Offers come whole, so one that supplies more than a row needs counts only as
/// much as the row needs. That keeps a sliver of a large node from looking cheap.
LinearProgram remainder(const Covering& covering, std::span<const double> prices, const Counts& least, double scale) {
  LinearProgram program{{prices.begin(), prices.end()}};
  for (size_t j = 0; j < least.size(); ++j) program.most.push_back(covering.most()[j] - least[j]);
  for (const Covering::Row& row : covering.rows()) {
    const double need = std::min(scale - row.given - supplied(row.supply, least), supplied(row.supply, program.most));
    if (need <= Covering::tolerance) continue;
    for (double& amount : program.rows.emplace_back(row.supply)) amount = std::min(amount, need);
    program.needs.push_back(need - Covering::tolerance / 2);
  }
  return program;
}

/// Whole amounts for a linear program.
class Rounding {
 public:
  Rounding(const LinearProgram& program, const std::vector<double>& amounts)
      : program_(program), counts_(amounts.size()), lacking_(program.needs) {
    constexpr double nearly_whole = 1e-6;
    for (size_t j = 0; j < amounts.size(); ++j) add(j, static_cast<int64_t>(amounts[j] + nearly_whole));
    while (add_most_helpful()) {
    }
    drop_surplus();
  }

  const Counts& counts() const { return counts_; }

 private:
  void add(size_t offer, int64_t count) {
    counts_[offer] = static_cast<uint32_t>(counts_[offer] + count);
    for (size_t i = 0; i < lacking_.size(); ++i) lacking_[i] -= program_.rows[i][offer] * static_cast<double>(count);
  }

  bool add_most_helpful() {
    std::vector<double> help(counts_.size());
    for (size_t i = 0; i < lacking_.size(); ++i) {
      if (lacking_[i] <= Covering::tolerance) continue;
      for (size_t j = 0; j < help.size(); ++j) help[j] += std::min(1.0, program_.rows[i][j] / lacking_[i]);
    }
    for (size_t j = 0; j < help.size(); ++j)
      help[j] *= counts_[j] < program_.most[j] ? 1 / (program_.prices[j] + 1) : 0;
    const auto best = std::ranges::max_element(help);
    if (best == help.end() || *best <= 0) return false;
    add(best - help.begin(), 1);
    return true;
  }

  void drop_surplus() {
    std::vector<size_t> order(counts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [this](size_t j) { return program_.prices[j]; });
    for (const size_t j : order) {
      double spare = counts_[j];
      for (size_t i = 0; i < lacking_.size() && spare >= 1; ++i) {
        if (program_.rows[i][j] > 0) spare = std::min(spare, -lacking_[i] / program_.rows[i][j]);
      }
      if (spare >= 1) add(j, -static_cast<int64_t>(spare));
    }
  }

  const LinearProgram& program_;
  Counts counts_;
  std::vector<double> lacking_;
};

}  // namespace

void Covering::add(Row row) {
  row.given = std::max(row.given, 1 - supplied(row.supply, most_));
  rows_.push_back(std::move(row));
}

std::vector<double> Covering::surplus(const Counts& counts) const {
  std::vector<double> surplus;
  for (const Row& row : rows_) surplus.push_back(row.given + supplied(row.supply, counts) - 1);
  return surplus;
}

bool Covering::is_met_by(const Counts& counts) const {
  return std::ranges::all_of(surplus(counts), [](double amount) { return amount >= -tolerance; });
}

double Covering::bound(std::span<const double> prices) const {
  return std::inner_product(prices.begin(), prices.end(), least_.begin(),
                            solve(remainder(*this, prices, least_, 1)).bound);
}

Counts Covering::cover(std::span<const double> prices, const Counts& least, double scale) const {
  const LinearProgram program = remainder(*this, prices, least, scale);
  Counts counts = Rounding(program, solve(program).amounts).counts();
  std::ranges::transform(counts, least, counts.begin(), std::plus());
  return counts;
}

}  // namespace hoist::offline::planning
