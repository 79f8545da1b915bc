#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "mix.hpp"

namespace hoist::packing {

/// What it costs to put one pod on each node, in units of the pod's own worth. The cost has three parts.
///
/// Stranding. If pods of one appetite filled the node, one resource would run out and leave the others stranded. So a
/// node is worth the pods of each appetite that it can still take, and a placement costs the worth that it takes away.
/// That is least where the pod uses what the mix could not have used.
///
/// Filling. The same for pods that have the node's own proportions, which is all there is to go by while the mix is
/// small. The first share of a node costs more than the last, so that whole nodes stay free.
///
/// Devices. A node with a free device that the pod does not ask for comes after all other nodes.
class Cost {
 public:
  /// `supplies` are in a fixed order, since sums of floats depend on it.
  void prepare(std::span<const Ask> asks, std::span<const Supply* const> supplies, const Mix& mix) {
    price_resources(asks, supplies);
    choose_appetites(mix);
  }

  /// Sets the costs of `Count` nodes, from `base` on. The cost of a node that the pod does not fit means nothing.
  template <size_t Count>
  void of_nodes(size_t base, float* costs) const {
    std::array<float, Count> sum = filling<Count>(base);
    for (const Term& term : terms_) {
      const std::span limits = std::span(limits_).subspan(term.first_limit, term.appetite->parts.size());
      const auto worth = static_cast<float>(term.worth);
      limits.size() == 3 ? add_stranding(limits[0], limits[1], limits[2], worth, base, sum)
                         : add_stranding(limits, worth, base, sum);
    }
    for (const Supply* device : unwanted_devices_) {
      const float* free = device->free() + base;
      for (size_t i = 0; i < Count; ++i) sum[i] += free[i] > 0 ? device_cost : 0;
    }
    std::copy(sum.begin(), sum.end(), costs + base);
  }

 private:
  // tests/bench/plans.py measures the effect of these.
  static constexpr size_t most_appetites = 12;
  static constexpr float filling_weight = 0.5F;
  static constexpr float opening_weight = 0.18F;
  static constexpr float device_cost = 100;

  struct Priced {
    const Supply* supply;
    float asked;
    double price;  ///< of one unit
  };
  /// An appetite's hold on one resource.
  struct Limit {
    const float* free;
    float pods_per_unit;
    float pods_displaced;  ///< by the pod that is being placed
  };
  struct Term {
    const Appetite* appetite;
    double importance = 0;
    double worth = 0;  ///< of room for one more of its pods
    size_t first_limit = 0;
  };

  /// A resource is worth more the less the cluster has of it, and the more of that is in use.
  void price_resources(std::span<const Ask> asks, std::span<const Supply* const> supplies) {
    resources_.clear();
    unwanted_devices_.clear();
    double own_worth = 0;
    for (const Supply* supply : supplies) {
      const double room = supply->total_room();
      if (room <= 0) continue;
      const auto ask = std::ranges::find(asks, supply, &Ask::supply);
      const double asked = ask != asks.end() ? static_cast<double>(ask->amount) : 0;
      if (asked == 0 && supply->is_device()) unwanted_devices_.push_back(supply);
      if (asked + supply->total_used() <= 0) continue;
      const double price = std::min(1.0, (asked + supply->total_used()) / room) / room;
      resources_.push_back({supply, static_cast<float>(asked), price});
      own_worth += price * asked;
    }
    for (Priced& resource : resources_) resource.price = own_worth > 0 ? resource.price / own_worth : 0;
  }

  Priced priced(const Supply* supply) const {
    const auto found = std::ranges::find(resources_, supply, &Priced::supply);
    return found != resources_.end() ? *found : Priced{supply, 0, 0};
  }

  /// An appetite counts, in each resource, by its share of that resource's use. The most important stand for all.
  void choose_appetites(const Mix& mix) {
    terms_.clear();
    double all = 0;
    for (const auto& [proportions, appetite] : mix.appetites()) {
      if (appetite.pods == 0) continue;
      Term term{&appetite};
      for (const auto& [supply, sum] : appetite.parts) {
        const double price = priced(supply).price * static_cast<double>(sum) / supply->total_used();
        term.importance += price * supply->total_room();
        term.worth += price * static_cast<double>(sum) / static_cast<double>(appetite.pods);
      }
      all += term.importance;
      const auto place = std::ranges::upper_bound(terms_, term.importance, std::greater{}, &Term::importance);
      if (term.importance > 0) terms_.insert(place, term);
      if (terms_.size() > most_appetites) terms_.pop_back();
    }

    double chosen = 0;
    for (const Term& term : terms_) chosen += term.importance;
    limits_.clear();
    for (Term& term : terms_) {
      term.worth *= all / chosen;
      term.first_limit = limits_.size();
      for (const auto& [supply, sum] : term.appetite->parts) {
        const auto per_unit = static_cast<float>(static_cast<double>(term.appetite->pods) / static_cast<double>(sum));
        limits_.push_back({supply->free(), per_unit, priced(supply).asked * per_unit});
      }
    }
  }

  template <size_t Count>
  static void add_stranding(std::span<const Limit> limits, float worth, size_t base, std::array<float, Count>& sum) {
    std::array<float, Count> before;
    std::array<float, Count> after;
    before.fill(std::numeric_limits<float>::max());
    after.fill(std::numeric_limits<float>::max());
    for (const Limit limit : limits) {
      for (size_t i = 0; i < Count; ++i) {
        const float pods = limit.free[base + i] * limit.pods_per_unit;
        before[i] = smaller(before[i], pods);
        after[i] = smaller(after[i], pods - limit.pods_displaced);
      }
    }
    for (size_t i = 0; i < Count; ++i) sum[i] += worth * (before[i] - after[i]);
  }

  /// The same in one pass, for the usual pod, which takes cpu, memory and one of the node's pods.
  template <size_t Count>
  static void add_stranding(Limit a, Limit b, Limit c, float worth, size_t base, std::array<float, Count>& sum) {
    for (size_t i = 0; i < Count; ++i) {
      const float by_a = a.free[base + i] * a.pods_per_unit;
      const float by_b = b.free[base + i] * b.pods_per_unit;
      const float by_c = c.free[base + i] * c.pods_per_unit;
      const float after = smaller(smaller(by_a - a.pods_displaced, by_b - b.pods_displaced), by_c - c.pods_displaced);
      sum[i] += worth * (smaller(smaller(by_a, by_b), by_c) - after);
    }
  }

  template <size_t Count>
  std::array<float, Count> filling(size_t base) const {
    std::array<float, Count> before{};
    std::array<float, Count> after{};
    std::array<float, Count> worth{};
    for (const Priced resource : resources_) {
      const float* used = resource.supply->used_share() + base;
      const float* per_room = resource.supply->per_room() + base;
      const float* room = resource.supply->room() + base;
      const auto price = static_cast<float>(resource.price);
      for (size_t i = 0; i < Count; ++i) {
        before[i] = larger(before[i], used[i]);
        after[i] = larger(after[i], used[i] + resource.asked * per_room[i]);
        worth[i] += price * room[i];
      }
    }
    for (size_t i = 0; i < Count; ++i) {
      worth[i] *=
          filling_weight * (after[i] - before[i]) + opening_weight * (std::sqrt(after[i]) - std::sqrt(before[i]));
    }
    return worth;
  }

  /// By value, unlike std::min and std::max, so that each becomes one instruction.
  static float smaller(float a, float b) { return a < b ? a : b; }
  static float larger(float a, float b) { return a > b ? a : b; }

  std::vector<Priced> resources_;
  std::vector<const Supply*> unwanted_devices_;
  std::vector<Term> terms_;
  std::vector<Limit> limits_;
};

}  // namespace hoist::packing
