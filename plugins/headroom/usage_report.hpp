#pragma once

#include <hoist/measures.hpp>

#include "tree.hpp"

namespace hoist::headroom {

/// Reports each queue's usage, guarantee and max, with parents before their children.
class UsageReport {
 public:
  /// `with_held` adds "held": the part of "used" that is for nominated pods. No pod is nominated where no time passes.
  UsageReport(Measures measures, const ResourceNames& names, bool with_held)
      : measures_(measures), names_(names), with_held_(with_held) {}

  /// Root's max is the cluster's capacity, unless Volcano's root Queue has a lower capability. Root's guarantee is the
  /// sum of the guarantees below it.
  void write(const Queue& root, const Totals& capacity) const {
    for (uint32_t resource = 0; resource < names_.size(); ++resource) {
      const Total promised = guaranteed_within(root, resource);
      if (promised == 0 && !is_worth_a_row(root, resource)) continue;
      add(root, "used", resource, root.quota.used[resource]);
      add(root, "guaranteed", resource, promised);
      const Amount* max = find(root.quota.max, resource);
      const bool is_of_devices = capacity[resource] == 0 && root.quota.used[resource] > 0;  // no node lists those
      if (!is_of_devices) {
        add(root, "max", resource, std::min<Total>(capacity[resource], max != nullptr ? max->amount : max_amount));
      }
      if (with_held_) add(root, "held", resource, root.nominated[resource]);
    }
    write_rest(root);
  }

 private:
  void write_rest(const Queue& queue) const {
    if (queue.quota.max_applications > 0) {
      measures_.add("queue", queue.path, "used", "applications", queue.quota.applications);
      measures_.add("queue", queue.path, "max", "applications", queue.quota.max_applications);
    }
    for (const Queue* child : queue.children) {
      if (child->config == nullptr && is_unused(*child)) continue;
      write_resources(*child);
      write_rest(*child);
    }
  }

  void write_resources(const Queue& queue) const {
    for (uint32_t resource = 0; resource < names_.size(); ++resource) {
      const Amount* guaranteed = find(queue.guaranteed, resource);
      const Amount* max = find(queue.quota.max, resource);
      if (guaranteed == nullptr && max == nullptr && !is_worth_a_row(queue, resource)) continue;
      add(queue, "used", resource, queue.quota.used[resource]);
      if (guaranteed != nullptr) add(queue, "guaranteed", resource, guaranteed->amount);
      if (max != nullptr) add(queue, "max", resource, max->amount);
      if (with_held_) add(queue, "held", resource, queue.nominated[resource]);
    }
  }

  /// Every queue has a row for cpu, so that an idle one shows too.
  bool is_worth_a_row(const Queue& queue, uint32_t resource) const {
    return names_[resource] == "cpu" || (queue.quota.used[resource] > 0 && names_[resource] != "pods");
  }

  static bool is_unused(const Queue& queue) {
    for (uint32_t resource = 0; resource < queue.quota.used.size(); ++resource) {
      if (queue.quota.used[resource] > 0) return false;
    }
    return queue.quota.refused.empty();
  }

  static Total guaranteed_within(const Queue& queue, uint32_t resource) {
    if (const Amount* own = find(queue.guaranteed, resource)) return own->amount;
    Total sum = 0;
    for (const Queue* child : queue.children) sum += guaranteed_within(*child, resource);
    return sum;
  }

  void add(const Queue& queue, std::string_view quantity, uint32_t resource, Total amount) const {
    measures_.add("queue", queue.path, quantity, names_[resource].text(), clamped(amount));
  }

  Measures measures_;
  const ResourceNames& names_;
  bool with_held_;
};

}  // namespace hoist::headroom
