#pragma once

#include <cmath>
#include <hoist/column.hpp>
#include <hoist/traits.hpp>

#include "constraints.hpp"

namespace hoist::topology_spread {

/// The raw score of ScheduleAnyway constraints: the more peers in a node's domains, the higher, and the worse.
class Scorer {
 public:
  explicit Scorer(Cluster cluster) : cluster_(cluster) {}

  void score(const Shape& shape, Nodes feasible, int32_t* scores) {
    const size_t capacity = cluster_.capacity();
    scored_.assign(feasible);
    for (const Constraint& each : shape.soft) {
      if (shape.needs_all_keys) each.topology->keep_labelled(scored_);
    }
    sums_.resize(capacity);
    for (const Constraint& each : shape.soft) {
      std::fill_n(scores, capacity, 0);
      each.tally->counts().add_to(scores, 1);
      add_term(each, scores, &each == shape.soft.data(), &each == &shape.soft.back());
    }

    ignored_.assign(feasible);
    ignored_.view().remove(scored_);
    ignored_.view().for_each([=](NodeId node) { scores[index(node)] = HOIST_NO_SCORE; });
  }

 private:
  /// `column` has the constraint's counts. After the last it has the rounded sums.
  void add_term(const Constraint& constraint, int32_t* column, bool is_first, bool is_last) {
    // A peer weighs more where there are many domains to choose from.
    const size_t domains = constraint.per_node ? scored_.view().count() : constraint.topology->count_domains(scored_);
    const double weight = std::log(static_cast<double>(domains + 2));
    const double slack = constraint.max_skew - 1;
    simd::run([=, sums = sums_.data(), labels = constraint.topology->domains(), begin = scored_.view().column_begin(),
               end = scored_.view().column_end()] {
      const auto term = [=](size_t n) { return (column[n] * weight + slack) * static_cast<int32_t>(labels[n] != 0); };
      // A sum that is not negative rounds half away from zero when the double just below a half is added.
      const auto round = [](double sum) { return static_cast<int32_t>(sum + 0.49999999999999994); };
      if (is_first && is_last) {
        for (size_t n = begin; n < end; ++n) column[n] = round(term(n));
      } else if (is_first) {
        for (size_t n = begin; n < end; ++n) sums[n] = term(n);
      } else if (is_last) {
        for (size_t n = begin; n < end; ++n) column[n] = round(sums[n] + term(n));
      } else {
        for (size_t n = begin; n < end; ++n) sums[n] += term(n);
      }
    });
  }

  Cluster cluster_;
  NodeSet scored_;
  NodeSet ignored_;
  Column<double> sums_;
};

}  // namespace hoist::topology_spread
