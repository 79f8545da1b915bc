#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace hoist::headroom {

/// Sort keys, the weightiest first. The lowest rank goes first.
using Rank = std::array<double, 4>;

inline constexpr uint32_t unranked = UINT32_MAX;

/// A binary heap whose members know their place in it, so that one can move or leave in O(log n).
template <class Member, uint32_t Member::*place>
class Standings {
 public:
  bool empty() const { return entries_.empty(); }
  Member& first() const { return *entries_.front().member; }

  /// Adds or moves it.
  void set(Member& member, const Rank& rank) {
    if (member.*place == unranked) {
      member.*place = static_cast<uint32_t>(entries_.size());
      entries_.emplace_back();
    }
    settle(member.*place, {rank, &member});
  }

  void remove(Member& member) {
    const uint32_t hole = member.*place;
    if (hole == unranked) return;
    member.*place = unranked;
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
    entry.member->*place = static_cast<uint32_t>(at);
  }

  std::vector<Entry> entries_;
};

}  // namespace hoist::headroom
