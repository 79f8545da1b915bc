#pragma once

#include <bit>
#include <bitset>
#include <hoist/argument.hpp>
#include <hoist/cluster.hpp>
#include <hoist/column.hpp>
#include <hoist/quantity.hpp>
#include <vector>

namespace hoist::resource_fit {

/// A resource that only some pods ask for, such as a GPU or huge pages.
inline bool is_scalar(std::string_view name) {
  return name.find('/') != std::string_view::npos || name.starts_with("hugepages-") ||
         name.starts_with("attachable-volumes-");
}

inline bool is_standard(std::string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage";
}

/// How much of one scored resource each node has and uses: exactly, and rounded for the vectorised loops.
class Usage {
 public:
  /// Below this, a double holds a hundred times an amount, and a half more, exactly.
  static constexpr int64_t exact_limit = int64_t{1} << 43;
  /// The floats count in points, so many to a percent.
  static constexpr int32_t percent_points = 1 << 13;
  /// The 16-bit columns count in coarse points, 256 to a percent.
  static constexpr uint16_t coarse_full = 100 << 8;

  Usage(Cluster cluster, std::string_view name, int32_t weight)
      : cluster_(cluster), name_(cluster.string(name)), resource_(cluster.resource(name_)), weight_(weight) {}

  Value name() const { return name_; }
  int32_t weight() const { return weight_; }
  /// It has no part in the score of a pod that asks for this much.
  bool omitted(int64_t asked) const { return !is_standard(name_.text()) && (asked == 0 || !is_scalar(name_.text())); }

  void on_node(NodeId node, bool exists) {
    const size_t n = index(node);
    if (used_.size() <= n) {
      used_.resize(cluster_.capacity());
      weights_.resize(cluster_.capacity());
      for (auto* column : {&rounded_free_, &rounded_total_, &reciprocal_}) column->resize(cluster_.capacity());
      for (auto* column : {&free_points_, &unit_points_}) column->resize(cluster_.capacity());
      coarse_free_.resize(cluster_.capacity());
      coarse_unit_.resize(cluster_.capacity());
      lacking_.resize(cluster_.capacity() / block_size);
    }
    huge_nodes_ -= rounded_total_[n] >= exact_limit ? 1 : 0;
    rounded_total_[n] = static_cast<double>(total(node));
    huge_nodes_ += rounded_total_[n] >= exact_limit ? 1 : 0;
    reciprocal_[n] = total(node) > 0 ? 1 / rounded_total_[n] : 0;
    weights_[n] = total(node) > 0 ? weight_ : 0;
    unit_points_[n] = static_cast<float>(100 * percent_points * reciprocal_[n]);
    lacking_nodes_ -= lacking_[n / block_size][n % block_size] ? 1 : 0;
    lacking_[n / block_size][n % block_size] = exists && total(node) <= 0;
    lacking_nodes_ += lacking_[n / block_size][n % block_size] ? 1 : 0;
    if (total(node) > 0 && total(node) < coarse_base_) {
      coarse_base_ = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(total(node))));
      for (size_t other = 0; other < coarse_unit_.size(); ++other) set_coarse_unit(other);
    }
    set_coarse_unit(n);
    add(node, 0);
  }
  void add(NodeId node, int64_t amount) {
    const size_t n = index(node);
    used_[n] += amount;
    rounded_free_[n] = static_cast<double>(total(node) - used(node, 0));
    free_points_[n] = static_cast<float>(100 * percent_points * reciprocal_[n] * rounded_free_[n]);
    constexpr double above_rounding = 1e-6;  // so that a whole number of points is not rounded down to the one below
    const double points = coarse_full * reciprocal_[n] * rounded_free_[n] + above_rounding;
    coarse_free_[n] = static_cast<uint16_t>(std::clamp<double>(points, 0, coarse_full));
  }

  int64_t total(NodeId node) const { return resource_.allocatable(node); }
  /// With a pod that asks for `asked`.
  int64_t used(NodeId node, int64_t asked) const {
    return static_cast<int64_t>(std::min<Milli>(used_[index(node)] + asked, max_amount));
  }

  /// Whether the columns of doubles give exact results. Only a free amount far below zero is then rounded.
  bool doubles_are_exact() const { return huge_nodes_ == 0; }
  const double* totals() const { return rounded_total_.data(); }
  const double* frees() const { return rounded_free_.data(); }
  /// These two are 0 where the total is.
  const int32_t* weights() const { return weights_.data(); }
  const double* reciprocals() const { return reciprocal_.data(); }

  /// Whether every node of the block that starts at `base` has some, as the floats need.
  bool is_on_all(size_t base) const { return lacking_[base / block_size].none(); }
  bool is_on_all() const { return lacking_nodes_ == 0; }
  /// What is free, and what one unit is, as shares of the total.
  const float* free_points() const { return free_points_.data(); }
  const float* unit_points() const { return unit_points_.data(); }

  /// No node that has the resource has less than this.
  int64_t coarse_base() const { return coarse_base_; }
  const uint16_t* coarse_frees() const { return coarse_free_.data(); }
  /// What share of each node's total the base is, in 65,536ths, rounded down.
  const uint16_t* coarse_units() const { return coarse_unit_.data(); }

 private:
  void set_coarse_unit(size_t n) {
    coarse_unit_[n] =
        static_cast<uint16_t>(std::min(65536.0 * static_cast<double>(coarse_base_) * reciprocal_[n], 65535.0));
  }

  Cluster cluster_;
  Value name_;
  Resource resource_;
  int32_t weight_;
  std::vector<Milli> used_;
  Column<double> rounded_free_;
  Column<double> rounded_total_;
  Column<double> reciprocal_;
  Column<int32_t> weights_;
  Column<float> free_points_;
  Column<float> unit_points_;
  Column<uint16_t> coarse_free_;
  Column<uint16_t> coarse_unit_;
  int64_t coarse_base_ = INT64_MAX;
  std::vector<std::bitset<block_size>> lacking_;
  size_t lacking_nodes_ = 0;
  size_t huge_nodes_ = 0;
};

/// From a list of {name, weight}; cpu and memory if it is absent.
inline std::vector<Usage> scored_resources(Cluster cluster, const Argument& list) {
  std::vector<Usage> usages;
  for (const Argument& entry : list.items()) {
    const std::string_view name = entry.only({"name", "weight"})["name"].required().string();
    usages.emplace_back(cluster, name, std::max<int32_t>(1, static_cast<int32_t>(entry["weight"].integer(1, 0, 100))));
  }
  if (usages.empty()) usages = {Usage(cluster, "cpu", 1), Usage(cluster, "memory", 1)};
  return usages;
}

/// What a pod asks of one scored resource.
struct Ask {
  const Usage* usage;
  int64_t amount;
};

inline bool doubles_are_exact(std::span<const Ask> asks) {
  return std::all_of(asks.begin(), asks.end(), [](const Ask& ask) { return ask.usage->doubles_are_exact(); });
}

}  // namespace hoist::resource_fit
