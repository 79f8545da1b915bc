#pragma once

#include <hoist/cluster.hpp>
#include <vector>

namespace hoist::resource_fit {

/// Finds the nodes with enough of one resource. It knows the least that any node of each block has free, so a small
/// request passes a whole block with one comparison.
class FreeCapacity {
 public:
  explicit FreeCapacity(Resource resource) : resource_(resource) {}

  Resource resource() const { return resource_; }

  /// Call it whenever a node, or what its pods request, changes.
  void note_change(NodeId node) {
    if (const size_t block = index(node) / block_size; block < least_free_.size()) least_free_[block] = unknown;
  }

  void keep_with(int64_t amount, Nodes nodes) {
    if (least_free_.size() < nodes.raw().end) least_free_.resize(nodes.raw().end, unknown);
    const auto free = [totals = resource_.allocatable(), uses = resource_.requested()](size_t n) {
      return totals[n] - uses[n];
    };
    nodes.for_each_block(
        [=, leasts = least_free_.data()](size_t base, uint64_t& members) {
          int64_t least = leasts[base / block_size];
          if (least == unknown) {
            least = INT64_MAX;
            for (size_t i = 0; i < block_size; ++i) least = std::min(least, free(base + i));
            leasts[base / block_size] = least;
          }
          if (amount > least) members &= detail::test_block(base, [=](size_t n) { return amount <= free(n); });
        },
        [=](NodeId node) {
          if (amount > free(index(node))) nodes.remove(node);
        });
  }

 private:
  static constexpr int64_t unknown = INT64_MIN;

  Resource resource_;
  std::vector<int64_t> least_free_;
};

}  // namespace hoist::resource_fit
