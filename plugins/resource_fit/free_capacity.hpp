#pragma once

#include <bit>
#include <hoist/cluster.hpp>
#include <hoist/column.hpp>
#include <vector>

namespace hoist::resource_fit {

/// Finds the nodes with enough of one resource. It knows the least and the most that any node of each block has free,
/// so a small request passes a whole block with one comparison, and a large one fails it. A request in between is
/// compared with each node's place in that range, which takes an eighth of the memory of the host's two columns.
class FreeCapacity {
 public:
  explicit FreeCapacity(Resource resource) : resource_(resource) {}

  Resource resource() const { return resource_; }

  /// No node has a smaller allocatable amount.
  int64_t smallest_total() const { return smallest_total_; }

  void on_node(NodeId node, bool exists) {
    if (!exists) return forget_range(node);
    note_change(node);
    smallest_total_ = std::min(smallest_total_, resource_.allocatable(node));
  }
  /// Call it whenever what a node's pods request changes.
  void note_change(NodeId node) {
    forget_range(node);
    least_ever_free_ = std::min(least_ever_free_, resource_.free(node));
  }

  void keep_with(int64_t amount, Nodes nodes) {
    if (amount <= least_ever_free_) return;
    if (ranges_.size() < nodes.raw().end) {
      ranges_.resize(nodes.raw().end);
      steps_.resize(nodes.column_end());
    }
    const auto free = [totals = resource_.allocatable(), uses = resource_.requested()](size_t n) {
      return totals[n] - uses[n];
    };
    nodes.for_each_block(
        [=, ranges = ranges_.data(), steps = steps_.data()](size_t base, uint64_t& members) {
          Range& range = ranges[base / block_size];
          if (range.least > range.most) range = range_of(base, free);
          if (amount <= range.least) return;
          members &= amount > range.most ? 0 : compare_steps(amount, range, steps + base, base, free);
        },
        [=](NodeId node) {
          if (amount > free(index(node))) nodes.remove(node);
        });
  }

 private:
  /// Unknown while `least` is above `most`.
  struct Range {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    int shift = -1;  ///< a step is 2 to this power; -1 while the block's steps are unknown
  };

  void forget_range(NodeId node) {
    if (const size_t block = index(node) / block_size; block < ranges_.size()) ranges_[block] = {};
  }

  template <class Free>
  static Range range_of(size_t base, const Free& free) {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < block_size; ++i) {
      least = std::min(least, free(base + i));
      most = std::max(most, free(base + i));
    }
    return {least, most};
  }

  /// The nodes of a block that have `amount` free, which lies within the block's range.
  template <class Free>
  static uint64_t compare_steps(int64_t amount, Range& range, uint16_t* steps, size_t base, const Free& free) {
    const auto above_least = [least = static_cast<uint64_t>(range.least)](int64_t each) {
      return static_cast<uint64_t>(each) - least;
    };
    if (range.shift < 0) {
      const int shift = range.shift = std::max(0, static_cast<int>(std::bit_width(above_least(range.most))) - 16);
      for (size_t i = 0; i < block_size; ++i) steps[i] = static_cast<uint16_t>(above_least(free(base + i)) >> shift);
    }
    const auto step = static_cast<uint16_t>(above_least(amount) >> range.shift);
    uint64_t enough = detail::test_block(0, [=](size_t i) { return steps[i] >= step; });
    if (range.shift == 0) return enough;
    for (uint64_t doubt = detail::test_block(0, [=](size_t i) { return steps[i] == step; }); doubt != 0;
         doubt &= doubt - 1) {
      if (amount > free(base + std::countr_zero(doubt))) enough &= ~(doubt & -doubt);
    }
    return enough;
  }

  Resource resource_;
  int64_t smallest_total_ = INT64_MAX;
  int64_t least_ever_free_ = INT64_MAX;  ///< on any node; a resource that never ran short needs no look at the blocks
  std::vector<Range> ranges_;
  Column<uint16_t> steps_;  ///< by node: how many whole steps it has free above its block's least
};

}  // namespace hoist::resource_fit
