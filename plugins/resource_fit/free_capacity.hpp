#pragma once

#include <hoist/cluster.hpp>
#include <vector>

namespace hoist::resource_fit {

/// Finds the nodes with enough of one resource. It knows the least and the most that any node of each block has free,
/// so a small request passes a whole block with one comparison, and a large one fails it.
class FreeCapacity {
 public:
  explicit FreeCapacity(Resource resource) : resource_(resource) {}

  Resource resource() const { return resource_; }

  /// Call it whenever a node, or what its pods request, changes.
  void note_change(NodeId node) {
    if (const size_t block = index(node) / block_size; block < ranges_.size()) ranges_[block] = {};
  }

  void keep_with(int64_t amount, Nodes nodes) {
    if (ranges_.size() < nodes.raw().end) ranges_.resize(nodes.raw().end);
    const auto free = [totals = resource_.allocatable(), uses = resource_.requested()](size_t n) {
      return totals[n] - uses[n];
    };
    nodes.for_each_block(
        [=, ranges = ranges_.data()](size_t base, uint64_t& members) {
          int64_t least = ranges[base / block_size].least;
          int64_t most = ranges[base / block_size].most;
          if (least > most) {
            for (size_t i = 0; i < block_size; ++i) {
              least = std::min(least, free(base + i));
              most = std::max(most, free(base + i));
            }
            ranges[base / block_size] = {least, most};
          }
          if (amount > most) {
            members = 0;
          } else if (amount > least) {
            members &= detail::test_block(base, [=](size_t n) { return amount <= free(n); });
          }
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
  };

  Resource resource_;
  std::vector<Range> ranges_;
};

}  // namespace hoist::resource_fit
