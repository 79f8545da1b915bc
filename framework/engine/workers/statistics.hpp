#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/outcome.hpp"
#include "engine/workers/worker.hpp"

/// Figures about the cluster, the plugins' own state and the work done.
namespace hoist::engine {

std::vector<ResourceUse> sum_resources(const model::Cluster& cluster);
std::vector<Measure> collect_measures(const View& view);
std::string account_of(View& view, PodId pod);
Stats sum_stats(std::span<const std::unique_ptr<Worker>> workers);

}  // namespace hoist::engine
