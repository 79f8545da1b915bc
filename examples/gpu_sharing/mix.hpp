#pragma once

#include <array>

#include "devices.hpp"

/// The mix of GPU pods that run in the cluster, as histograms. They hold whole numbers, so removing a pod undoes adding
/// it exactly, and the order in which pods came leaves no trace. After a change, `refresh` comes before any question.
namespace gpu_sharing {

/// How many pods need each amount of something, from 0 to Most. Any more counts as Most.
template <int Most>
class Needs {
 public:
  void add(int amount, int pods) { pods_[std::min(amount, Most)] += pods; }

  void refresh() {
    int64_t above = 0;
    for (int amount = Most; amount >= 0; --amount) {
      above_[amount] = static_cast<double>(above);
      above += pods_[amount];
    }
    per_pod_ = above > 0 ? 1 / static_cast<double>(above) : 0;
  }

  /// The fraction of pods that need more than `amount`.
  double above(int amount) const { return above_[amount] * per_pod_; }

 private:
  std::array<int64_t, Most + 1> pods_{};
  std::array<double, Most + 1> above_{};
  double per_pod_ = 0;
};

/// How much of another resource, such as cpu, pods use for each thousandth of a GPU. A pod counts by its share of GPUs.
class Appetites {
 public:
  void add(int64_t amount, int gpu, int pods) {
    if (gpu > 0) gpu_[bucket(static_cast<double>(amount) / gpu)] += int64_t{gpu} * pods;
  }

  void refresh() {
    Tail tail;
    for (int at = buckets - 1; at >= 0; --at) {
      hungrier_[at] = tail;
      if (gpu_[at] == 0) continue;
      tail.gpu += static_cast<double>(gpu_[at]);
      tail.fed_per_unit += static_cast<double>(gpu_[at]) / appetite(at);
    }
    per_gpu_ = tail.gpu > 0 ? 1 / tail.gpu : 0;
  }

  /// How much of `gpu` stays idle if pods of one appetite use `amount` up: the mean of max(0, gpu - amount / appetite).
  double stranded(int gpu, int64_t amount) const {
    if (gpu <= 0) return 0;
    const auto left = static_cast<double>(std::max<int64_t>(amount, 0));
    const Tail& tail = hungrier_[bucket(left / gpu)];
    return (gpu * tail.gpu - left * tail.fed_per_unit) * per_gpu_;
  }

 private:
  struct Tail {
    double gpu = 0;
    double fed_per_unit = 0;
  };

  /// A double's exponent and the three bits after it make eight buckets to a doubling. They run from 2^-12 to 2^52.
  static constexpr int buckets = 512;
  static constexpr int dropped_bits = 49;
  static constexpr int64_t first = std::bit_cast<int64_t>(0x1p-12) >> dropped_bits;

  static int64_t bucket(double appetite) {
    return std::clamp<int64_t>((std::bit_cast<int64_t>(appetite) >> dropped_bits) - first, 0, buckets - 1);
  }
  static double appetite(int64_t bucket) { return std::bit_cast<double>((first + bucket) << dropped_bits); }

  std::array<int64_t, buckets> gpu_{};
  std::array<Tail, buckets> hungrier_{};  ///< sums over the buckets above each
  double per_gpu_ = 0;
};

struct Mix {
  void add(const Demand& demand, int pods) {
    share.add(demand.share, pods);
    idle_devices.add(demand.count > 1 ? demand.count : 0, pods);
    cpu.add(demand.cpu, demand.total(), pods);
    memory.add(demand.memory, demand.total(), pods);
    stale = true;
  }

  const Mix& refresh() {
    if (!stale) return *this;
    share.refresh();
    idle_devices.refresh();
    cpu.refresh();
    memory.refresh();
    stale = false;
    return *this;
  }

  Needs<whole> share;
  Needs<most_devices> idle_devices;  ///< a pod of one device needs none: `share` speaks for it
  Appetites cpu;
  Appetites memory;
  bool stale = false;
};

}  // namespace gpu_sharing
