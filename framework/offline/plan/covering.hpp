#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hoist::offline::planning {

/// How many of each offer a plan has.
using Counts = std::vector<uint32_t>;

/// Conditions of the form "the offers together supply at least this much", which every plan that works must meet. They
/// treat pods as a fluid, so a plan that meets them may still fail. They cost almost nothing to check, and the cheapest
/// way to meet them is a lower bound.
class Covering {
 public:
  /// Amounts are shares of the row's demand, which is therefore 1.
  struct Row {
    std::vector<double> supply;  ///< by one of each offer
    double given = 0;            ///< by the nodes that every plan has
  };

  /// Each count lies between its `least` and its `most`.
  Covering(Counts least, Counts most) : least_(std::move(least)), most_(std::move(most)) {}

  /// A row that no counts can meet asks only for all that there is.
  void add(Row row);

  const Counts& least() const { return least_; }
  const Counts& most() const { return most_; }
  std::span<const Row> rows() const { return rows_; }
  /// By row: what the counts supply beyond the demand. A row is met if that is at least `-tolerance`.
  std::vector<double> surplus(const Counts& counts) const;
  static constexpr double tolerance = 1e-9;
  bool is_met_by(const Counts& counts) const;

  /// No counts that meet the rows cost less.
  double bound(std::span<const double> prices) const;
  /// Cheap counts, none below `least`, that meet `scale` times each row's demand as far as any can.
  Counts cover(std::span<const double> prices, const Counts& least, double scale) const;

 private:
  Counts least_;
  Counts most_;
  std::vector<Row> rows_;
};

}  // namespace hoist::offline::planning
