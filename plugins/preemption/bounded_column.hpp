#pragma once

#include <hoist/column.hpp>
#include <hoist/nodes.hpp>
#include <vector>

namespace hoist::preemption {

/// An amount for each node, with the least and the most of each block, so that most blocks take one comparison.
class BoundedColumn {
 public:
  void resize(size_t capacity) {
    amounts_.resize(capacity);
    ranges_.resize(capacity / block_size);
  }

  int64_t operator[](NodeId node) const { return amounts_[index(node)]; }
  void set(NodeId node, int64_t amount) {
    amounts_[index(node)] = amount;
    ranges_[index(node) / block_size].is_known = false;
  }

  /// Removes the nodes that have less than `wanted`.
  void keep_at_least(int64_t wanted, Nodes nodes) {
    nodes.for_each_block(
        [=, amounts = amounts_.data(), ranges = ranges_.data()](size_t base, uint64_t& members) {
          Range& range = ranges[base / block_size];
          if (!range.is_known) range = range_of(amounts + base);
          if (wanted > range.most) {
            members = 0;
          } else if (wanted > range.least) {
            members &= detail::test_block(base, [=](size_t n) { return amounts[n] >= wanted; });
          }
        },
        [&](NodeId node) {
          if ((*this)[node] < wanted) nodes.remove(node);
        });
  }

 private:
  struct Range {
    int64_t least = 0;
    int64_t most = 0;
    bool is_known = false;
  };

  static Range range_of(const int64_t* block) {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < block_size; ++i) {
      least = std::min(least, block[i]);
      most = std::max(most, block[i]);
    }
    return {least, most, true};
  }

  Column<int64_t> amounts_;
  std::vector<Range> ranges_;
};

}  // namespace hoist::preemption
