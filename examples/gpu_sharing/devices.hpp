#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <hoist/value.hpp>
#include <span>
#include <string>
#include <vector>

namespace gpu_sharing {

/// Shares are in thousandths of a device.
inline constexpr int whole = 1000;
inline constexpr int most_devices = 64;

/// Some of a node's devices, a bit for each.
using DeviceSet = uint64_t;

/// What a pod asks for.
struct Demand {
  int total() const { return count * share; }

  int count = 0;
  int share = 0;  ///< of each device
  int64_t cpu = 0;
  int64_t memory = 0;
};

/// The GPUs of one node.
class Devices {
 public:
  explicit Devices(int count = 0) : free_(count, whole), total_free_(count * whole), idle_(count) {}

  int count() const { return static_cast<int>(free_.size()); }
  std::span<const int> free() const { return free_; }
  int total_free() const { return total_free_; }
  int idle() const { return idle_; }

  bool has_room(const Demand& demand) const {
    return std::count_if(free_.begin(), free_.end(), [&](int free) { return free >= demand.share; }) >= demand.count;
  }
  bool includes(DeviceSet set) const { return static_cast<int>(std::bit_width(set)) <= count(); }

  /// A negative share gives it back. Pods that others placed can take a device below zero.
  void take(DeviceSet set, int share) {
    for (; set != 0; set &= set - 1) {
      int& free = free_[std::countr_zero(set)];
      const int left = free - share;
      total_free_ += std::max(left, 0) - std::max(free, 0);
      idle_ += int{left == whole} - int{free == whole};
      free = left;
    }
  }

 private:
  std::vector<int> free_;
  int total_free_;
  int idle_;
};

/// The parts of `text` between separators, without spaces around them. Empty ones are left out.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    const std::string_view part = text.substr(start, end - start);
    const size_t first = part.find_first_not_of(' ');
    if (first != std::string_view::npos) parts.push_back(part.substr(first, part.find_last_not_of(' ') + 1 - first));
  }
  return parts;
}

/// Such as "0,3".
inline std::string format_devices(DeviceSet set) {
  std::string text;
  for (; set != 0; set &= set - 1) text.append(text.empty() ? "" : ",").append(std::to_string(std::countr_zero(set)));
  return text;
}

/// No devices if `text` is malformed.
inline DeviceSet parse_devices(std::string_view text) {
  DeviceSet set = 0;
  for (const std::string_view part : split(text, ',')) {
    const auto device = hoist::parse_number<int>(part);
    if (!device || *device < 0 || *device >= most_devices) return 0;
    set |= DeviceSet{1} << *device;
  }
  return set;
}

}  // namespace gpu_sharing
