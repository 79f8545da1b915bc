#pragma once

#include <hoist/abi/cluster.h>

#include <algorithm>
#include <array>
#include <bit>
#include <hoist/ids.hpp>
#include <hoist/simd.hpp>
#include <vector>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace hoist {

/// Nodes are grouped into blocks of 64, one block for each word of a set. Columns are padded to whole blocks.
inline constexpr size_t block_size = 64;

namespace detail {

/// Whether the word has so few nodes that visiting each is faster than computing the whole block.
constexpr bool is_sparse(uint64_t word) {
  for (int i = 0; i < 4; ++i) word &= word - 1;
  return word == 0;
}

/// Bit i is `test(base + i)`.
template <class Test>
uint64_t test_block(size_t base, const Test& test) {
  uint64_t word = 0;
#if defined(__SSE2__)
  alignas(64) std::array<int8_t, block_size> flags;
  for (size_t i = 0; i < block_size; ++i) flags[i] = test(base + i) ? -1 : 0;
  for (size_t i = 0; i < block_size; i += 16) {
    word |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_load_si128(reinterpret_cast<__m128i*>(&flags[i])))) << i;
  }
#else
  for (size_t i = 0; i < block_size; ++i) word |= uint64_t{test(base + i) ? 1U : 0U} << i;
#endif
  return word;
}

}  // namespace detail

class NodeSet;

/// A view of a set of nodes that someone else owns. As with std::span, a const view can still change the set.
class Nodes {
 public:
  explicit Nodes(const hoist_nodes& raw) : raw_(raw) {}

  const hoist_nodes& raw() const { return raw_; }
  /// The range of column entries that the set's blocks cover.
  size_t column_begin() const { return raw_.first * block_size; }
  size_t column_end() const { return raw_.end * block_size; }
  /// Whether the set covers at most one block, as it does in a trial or at commit.
  bool narrow() const { return raw_.end - raw_.first <= 1; }

  bool contains(NodeId node) const { return covers(node) && (word(node) & bit(node)) != 0; }
  bool empty() const {
    return std::all_of(raw_.words + raw_.first, raw_.words + raw_.end, [](uint64_t word) { return word == 0; });
  }
  size_t count() const {
    return simd::run([set = raw_] {
      size_t sum = 0;
      for (size_t w = set.first; w < set.end; ++w) sum += std::popcount(set.words[w]);
      return sum;
    });
  }
  /// The members of one block, as bits.
  uint64_t block(size_t number) const { return number >= raw_.first && number < raw_.end ? raw_.words[number] : 0; }
  /// The lowest member, or no_node.
  NodeId first() const { return first_also_in(*this); }
  NodeId first_also_in(Nodes other) const {
    for (size_t w = std::max(raw_.first, other.raw_.first); w < std::min(raw_.end, other.raw_.end); ++w) {
      if (const uint64_t both = raw_.words[w] & other.raw_.words[w]; both != 0) return lowest(w, both);
    }
    return no_node;
  }
  bool intersects(Nodes other) const { return first_also_in(other) != no_node; }

  void remove(NodeId node) const {
    if (covers(node)) word(node) &= ~bit(node);
  }
  void remove(Nodes other) const {
    const size_t end = std::min(raw_.end, other.raw_.end);
    for (size_t w = std::max(raw_.first, other.raw_.first); w < end; ++w) raw_.words[w] &= ~other.raw_.words[w];
  }
  void keep(Nodes other) const {
    const size_t first = std::clamp(other.raw_.first, raw_.first, raw_.end);
    const size_t end = std::clamp(other.raw_.end, raw_.first, raw_.end);
    std::fill(raw_.words + raw_.first, raw_.words + first, 0);
    for (size_t w = first; w < end; ++w) raw_.words[w] &= other.raw_.words[w];
    std::fill(raw_.words + end, raw_.words + raw_.end, 0);
  }
  void clear() const { std::fill(raw_.words + raw_.first, raw_.words + raw_.end, 0); }

  /// In ascending order. `visit` may remove the node that it is given.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (size_t w = raw_.first; w < raw_.end; ++w) {
      for (uint64_t rest = raw_.words[w]; rest != 0; rest &= rest - 1) visit(lowest(w, rest));
    }
  }

  /// Keeps the nodes for which `test(NodeId)` is true. `test` is called only for members of the set.
  template <class Test>
  void keep_if(const Test& test) const {
    for (size_t w = raw_.first; w < raw_.end; ++w) {
      uint64_t& word = raw_.words[w];
      if (word == ~uint64_t{0}) {
        // The mask changes nothing, but shows the compiler that ids do not wrap around within the block.
        const size_t base = w * block_size & INT32_MAX;
        word = detail::test_block(base, [&](size_t n) { return test(NodeId(n)); });
      } else if (word != 0) {
        word = test_members(w, test);
      }
    }
  }

  /// Like `keep_if`, but vectorised. `test(size_t)` must only read columns, because it is also called for the other
  /// nodes of a member's block, which may not exist.
  template <class Test>
  void keep_where(const Test& test) const {
    for_each_block([=](size_t base, uint64_t& word) { word &= detail::test_block(base, test); },
                   [=, words = raw_.words](NodeId node) {
                     if (!test(index(node))) words[index(node) / block_size] &= ~bit(node);
                   });
  }

  /// Calls `whole(base, word)`, vectorised, for each block with many members, and `single(NodeId)` for other members.
  template <class Whole, class Single>
  void for_each_block(const Whole& whole, const Single& single) const {
    if (raw_.end - raw_.first == 1 && detail::is_sparse(raw_.words[raw_.first])) return for_each(single);
    simd::run([=, set = raw_] {
      for (size_t w = set.first; w < set.end; ++w) {
        if (set.words[w] == 0) continue;
        if (detail::is_sparse(set.words[w])) {
          for (uint64_t rest = set.words[w]; rest != 0; rest &= rest - 1) single(lowest(w, rest));
        } else {
          whole(w * block_size, set.words[w]);
        }
      }
    });
  }

 private:
  friend class NodeSet;

  static uint64_t bit(NodeId node) { return uint64_t{1} << index(node) % block_size; }
  static NodeId lowest(size_t w, uint64_t word) { return NodeId(w * block_size + std::countr_zero(word)); }
  bool covers(NodeId node) const { return index(node) >= column_begin() && index(node) < column_end(); }
  uint64_t& word(NodeId node) const { return raw_.words[index(node) / block_size]; }

  template <class Test>
  uint64_t test_members(size_t w, const Test& test) const {
    uint64_t kept = 0;
    for (uint64_t rest = raw_.words[w]; rest != 0; rest &= rest - 1) {
      kept |= uint64_t{test(lowest(w, rest)) ? 1U : 0U} << std::countr_zero(rest);
    }
    return kept;
  }

  hoist_nodes raw_;
};

/// A set of nodes that owns its words, and grows as needed.
class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(Nodes nodes) { assign(nodes); }

  /// The view is valid until the set next grows.
  Nodes view() const {
    return Nodes({const_cast<uint64_t*>(words_.data()), first_, end_});  // NOLINT(*-const-cast): one view type
  }
  operator Nodes() const { return view(); }  // NOLINT(*-explicit-*): as a string is to its view

  bool contains(NodeId node) const { return view().contains(node); }
  void remove(NodeId node) { view().remove(node); }
  void clear() { first_ = end_ = 0; }

  void add(NodeId node) {
    const auto w = static_cast<uint32_t>(index(node) / block_size);
    widen(w, w + 1);
    words_[w] |= Nodes::bit(node);
  }
  void add(Nodes nodes) {
    const hoist_nodes other = nodes.raw();
    widen(other.first, other.end);
    for (size_t w = other.first; w < other.end; ++w) words_[w] |= other.words[w];
  }
  void assign(NodeId node) {
    clear();
    add(node);
  }
  void assign(Nodes nodes) {
    const hoist_nodes other = nodes.raw();
    if (words_.size() < other.end) words_.resize(other.end);
    first_ = other.first;
    end_ = other.end;
    std::copy(other.words + first_, other.words + end_, words_.begin() + first_);
  }

 private:
  /// Extends the range of words, and zeroes the words that enter it. Words outside the range may contain anything,
  /// which is why `clear` costs nothing.
  void widen(uint32_t first, uint32_t end) {
    if (words_.size() < end) words_.resize(end);
    if (first_ == end_) first_ = end_ = first;
    while (first_ > first) words_[--first_] = 0;
    while (end_ < end) words_[end_++] = 0;
  }

  std::vector<uint64_t> words_;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
};

}  // namespace hoist
