#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hoist::detail {

/// A map from keys to counts that stores no zeros. Unlike in a standard map, the entries are contiguous and an update
/// usually allocates nothing. That matters because trials make millions of updates.
class SparseCounts {
 public:
  struct Entry {
    uint32_t key;
    int32_t count;
  };

  std::span<const Entry> entries() const { return entries_; }

  int32_t at(uint32_t key) const {
    if (entries_.empty()) return 0;
    const uint32_t position = slots_[find(key)];
    return position == vacant ? 0 : entries_[position].count;
  }

  /// Returns the new count.
  int32_t add(uint32_t key, int32_t amount) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const size_t slot = find(key);
    if (slots_[slot] == vacant) {
      slots_[slot] = static_cast<uint32_t>(entries_.size());
      entries_.push_back({key, 0});
    }
    const int32_t count = entries_[slots_[slot]].count += amount;
    if (count == 0) erase(slot);
    return count;
  }

 private:
  static constexpr uint32_t vacant = UINT32_MAX;

  size_t mask() const { return slots_.size() - 1; }
  size_t home(uint32_t key) const { return (key * uint64_t{0x9E3779B97F4A7C15}) >> 32 & mask(); }

  /// The slot that has `key`, or the vacant one where it would go.
  size_t find(uint32_t key) const {
    size_t slot = home(key);
    while (slots_[slot] != vacant && entries_[slots_[slot]].key != key) slot = (slot + 1) & mask();
    return slot;
  }

  void erase(size_t hole) {
    const uint32_t position = slots_[hole];
    slots_[find(entries_.back().key)] = position;
    entries_[position] = entries_.back();
    entries_.pop_back();
    // Close the gap, so that no search stops short of its key.
    for (size_t slot = (hole + 1) & mask(); slots_[slot] != vacant; slot = (slot + 1) & mask()) {
      const size_t displaced_by = (slot - home(entries_[slots_[slot]].key)) & mask();
      if (displaced_by >= ((slot - hole) & mask())) {
        slots_[hole] = slots_[slot];
        hole = slot;
      }
    }
    slots_[hole] = vacant;
  }

  void grow() {
    slots_.assign(std::max<size_t>(8, 2 * slots_.size()), vacant);
    for (uint32_t position = 0; position < entries_.size(); ++position) slots_[find(entries_[position].key)] = position;
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;
};

}  // namespace hoist::detail
