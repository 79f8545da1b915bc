#pragma once

#include <string_view>

#include "model/field_set.hpp"

namespace hoist::offline::planning {

inline constexpr std::string_view price_key = "hoist.dev/price";
inline constexpr std::string_view most_key = "hoist.dev/max-nodes";
inline constexpr std::string_view do_not_disrupt_key = "karpenter.sh/do-not-disrupt";
inline constexpr std::string_view do_not_evict_key = "karpenter.sh/do-not-evict";
inline constexpr std::string_view scale_down_disabled_key = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
inline constexpr std::string_view safe_to_evict_key = "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr std::string_view safe_volumes_key = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

/// What a plan reads of the input.
model::Interest interest();
/// The same for a file that a later plan may read. The volumes' names are left out, because each pod of a dump has a
/// volume with a name of its own, and so replicas would share nothing.
model::Interest saved_interest();

}  // namespace hoist::offline::planning
