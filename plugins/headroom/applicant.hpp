#pragma once

#include <hoist/placement.hpp>

#include "quota_usage.hpp"

namespace hoist::headroom {

/// What asks for quota in one PostFilter call: a single pod, or the members that a gang needs.
struct Applicant {
  Applicant(PodState its_pod, const Shape& its_shape)
      : pod(its_pod), shape(its_shape), pods{its_pod.id()}, requests(its_shape.requests) {}

  /// `its_pod` stands for the gang, and decides its queue.
  Applicant(Cluster cluster, PodState its_pod, const Shape& its_shape, Planner its_planner)
      : pod(its_pod), shape(its_shape), planner(its_planner) {
    Totals sum;
    for (uint32_t request = 0; request < its_planner.size(); ++request) {
      pods.push_back(its_planner.pod(request));
      if (const Shape* member = cluster.shape<Shape>(pods.back())) sum.add(member->requests, 1);
    }
    for (uint32_t resource = 0; resource < sum.size(); ++resource) {
      if (sum[resource] > 0) requests.push_back({resource, clamped(sum[resource])});
    }
  }

  /// By how much the applicant would exceed one quota in one resource.
  struct Deficit {
    Quota* quota;
    uint32_t resource;
    Total amount;
  };

  std::vector<Deficit> deficits() const {
    return QuotaUsage::without(pod, shape, [this] {
      std::vector<Deficit> found;
      for (const auto [quota, unused] : shape.assignment.charges) {
        for (const auto [resource, most] : quota->max) {
          const Amount* asked = find(requests, resource);
          const Total excess = asked != nullptr ? quota->used[resource] + asked->amount - most : 0;
          if (excess > 0) found.push_back({quota, resource, excess});
        }
      }
      return found;
    });
  }

  PodState pod;
  const Shape& shape;
  std::optional<Planner> planner{};  ///< for a gang
  std::vector<PodId> pods{};
  Amounts requests{};  ///< of all of `pods`
};

}  // namespace hoist::headroom
