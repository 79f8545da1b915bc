#pragma once

#include "offline/plan/problem.hpp"

/// From a plan that failed some pods to a larger one that may not.
namespace hoist::offline::planning {

/// Keeps the nodes whose pods found no other. That is the surest repair of a shrink, but may keep a large node for one
/// small pod.
Counts with_homes_of(const Problem& problem, Counts counts, std::span<const Need> unmet);

/// Adds or keeps the cheapest nodes that have `factor` times what the unmet pods request.
Counts with_room_for(const Problem& problem, const Counts& counts, std::span<const Need> unmet, double factor);

/// Adds `count` nodes of every type that an unmet pod could use. This is for pods that lack something other than
/// resources, such as a node in another zone.
Counts with_every_type(const Problem& problem, const Counts& counts, std::span<const Need> unmet, size_t count);

/// Halfway between two plans.
Counts between(const Counts& first, const Counts& second);

/// Shares the nodes evenly among types that differ in nothing that the covering sees, such as one pool's zones.
void share_among_twins(const Problem& problem, const Covering& covering, Counts& counts);

std::vector<double> prices_of(const Problem& problem);

}  // namespace hoist::offline::planning
