#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace hoist::headroom {

/// Sort keys, the most significant first. The lowest rank goes first.
using Rank = std::array<double, 4>;

inline constexpr uint32_t unranked = UINT32_MAX;

/// A binary heap whose members store their position in it, so that a member can be moved or removed in O(log n).
template <class Member, uint32_t Member::*position>
class IndexedHeap {
 public:
  bool empty() const { return entries_.empty(); }
  Member& first() const { return *entries_.front().member; }

  /// Adds the member, or moves it to its new rank.
  void set(Member& member, const Rank& rank) {
    if (member.*position == unranked) {
      member.*position = static_cast<uint32_t>(entries_.size());
      entries_.emplace_back();
    }
    settle(member.*position, {rank, &member});
  }

  void remove(Member& member) {
    const uint32_t hole = member.*position;
    if (hole == unranked) return;
    member.*position = unranked;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (hole < entries_.size()) settle(hole, last);
  }

 private:
  struct Entry {
    bool operator<(const Entry& other) const {
      for (size_t key = 0; key + 1 < rank.size(); ++key) {
        if (rank[key] != other.rank[key]) return rank[key] < other.rank[key];
      }
      return rank.back() < other.rank.back();
    }

    Rank rank;
    Member* member;
  };

  void settle(size_t hole, const Entry& entry) {
    while (hole > 0 && entry < entries_[(hole - 1) / 2]) hole = fill(hole, (hole - 1) / 2);
    for (size_t child = 2 * hole + 1; child < entries_.size(); child = 2 * hole + 1) {
      if (child + 1 < entries_.size() && entries_[child + 1] < entries_[child]) ++child;
      if (!(entries_[child] < entry)) break;
      hole = fill(hole, child);
    }
    put(hole, entry);
  }

  size_t fill(size_t hole, size_t from) {
    put(hole, entries_[from]);
    return from;
  }

  void put(size_t at, const Entry& entry) {
    entries_[at] = entry;
    entry.member->*position = static_cast<uint32_t>(at);
  }

  std::vector<Entry> entries_;
};

}  // namespace hoist::headroom
