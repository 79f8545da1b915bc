#pragma once

#include <cmath>
#include <hoist/score_shape.hpp>
#include <span>

#include "usage.hpp"

namespace hoist::resource_fit {

/// NodeResourcesFit's score: how a node's fullness with the pod maps to 0 to 100.
class Strategy {
 public:
  enum class Type { least_allocated, most_allocated, by_shape };

  explicit Strategy(const Argument& argument)
      : type_(Type(argument["type"].choice({"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"}))) {
    if (type_ == Type::by_shape)
      by_percent_ = read_score_shape(argument["requestedToCapacityRatio"].only({"shape"})["shape"]);
  }

  Type type() const { return type_; }

  /// The rule. vector_scores.hpp has a faster way to the same result.
  int32_t score(std::span<const Ask> asks, NodeId node) const {
    int64_t sum = 0;
    int64_t weights = 0;
    for (const auto [usage, amount] : asks) {
      const int64_t total = usage->total(node);
      if (total == 0) continue;
      const int64_t used = std::min(usage->used(node, amount), total);
      const int64_t share = percent(type_ == Type::least_allocated ? total - used : used, total);
      const int64_t points = type_ == Type::by_shape ? by_percent_[share] : share;
      if (type_ == Type::by_shape && points == 0) continue;
      sum += points * usage->weight();
      weights += usage->weight();
    }
    if (weights == 0) return 0;
    return static_cast<int32_t>(type_ == Type::by_shape ? (2 * sum + weights) / (2 * weights) : sum / weights);
  }

 private:
  static int64_t percent(int64_t part, int64_t whole) {
    return part < max_amount / 100 ? 100 * part / whole : static_cast<int64_t>(100 * Milli{part} / whole);
  }

  Type type_;
  ScoreShape by_percent_{};
};

/// NodeResourcesBalancedAllocation's score: 100 less the standard deviation of the resources' fullness, in percent.
inline int32_t balance(std::span<const Ask> asks, NodeId node) {
  const auto for_each_fraction = [&](const auto& visit) {
    for (const auto [usage, amount] : asks) {
      const auto total = static_cast<double>(usage->total(node));
      if (total > 0) visit(std::min(1.0, static_cast<double>(usage->used(node, amount)) / total));
    }
  };
  double count = 0;
  double sum = 0;
  double difference = 0;
  for_each_fraction([&](double fraction) {
    ++count;
    sum += fraction;
    difference = fraction - difference;
  });
  double deviation = count == 2 ? std::abs(difference / 2) : 0;
  if (count > 2) {
    double squares = 0;
    for_each_fraction([&, mean = sum / count](double fraction) { squares += (fraction - mean) * (fraction - mean); });
    deviation = std::sqrt(squares / count);
  }
  return static_cast<int32_t>((1 - deviation) * 100.0);
}

}  // namespace hoist::resource_fit
