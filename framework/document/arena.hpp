#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace hoist::document {

/// Memory that is given back in the reverse order of taking, and then used again.
class Arena {
 public:
  struct Mark {
    size_t block = 0;
    size_t used = 0;
  };

  /// Aligned for pointers.
  void* allocate(size_t bytes) {
    const size_t words = (bytes + sizeof(void*) - 1) / sizeof(void*);
    if (top_.used + words > block_.size()) start_block(words);
    return block_.data() + std::exchange(top_.used, top_.used + words);
  }

  Mark mark() const { return top_; }
  void rewind(Mark to) {
    top_ = to;
    if (to.block < blocks_.size()) block_ = blocks_[to.block];
  }

 private:
  [[gnu::noinline]] void start_block(size_t words) {
    constexpr size_t usual_words = 2048;
    top_ = {top_.used == 0 ? top_.block : top_.block + 1, 0};
    blocks_.resize(top_.block + 1 < blocks_.size() && words <= usual_words ? blocks_.size() : top_.block + 1);
    if (blocks_[top_.block].size() < words) blocks_[top_.block].resize(std::max(words, usual_words));
    block_ = blocks_[top_.block];
  }

  std::vector<std::vector<void*>> blocks_;
  Mark top_;
  std::span<void*> block_;  ///< the one that `top_` is in
};

}  // namespace hoist::document
