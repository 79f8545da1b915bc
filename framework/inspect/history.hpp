#pragma once

#include <optional>

#include "inspect/test_cluster.hpp"
#include "inspect/transcript.hpp"

namespace hoist::inspect {

/// A plugin under test.
struct PluginUnderTest {
  model::ValuePool& pool;
  loader::PluginConfig plugin;
  engine::Options options;  ///< with the inputs that it reads
  bool plans_batches = false;
};

/// How a run differs from the plain run. A correct plugin gives the same answers in every variation.
enum class Variation {
  none,
  undone_events,  ///< pods, nominations and nodes are also added and removed at once, and trials are run
  cache,          ///< the host caches the results that the plugin declares cacheable
};

/// Loads the test cluster into a new scheduler, makes changes that follow from its seed, and asks about each sample pod
/// between them.
Transcript play_history(const PluginUnderTest& tested, const TestCluster& test_cluster, Variation variation);

struct Cost {
  size_t nodes = 0;
  double median_ns = 0;  ///< for each node, over the samples that needed its Filter or Score
  double most_ns = 0;
};

/// The plugin's time in an attempt without caches, on a cluster that is grown if it is small. Returns nullopt if no
/// sample pod needed the plugin's Filter or Score.
std::optional<Cost> measure_cost(const PluginUnderTest& tested, TestCluster test_cluster);

}  // namespace hoist::inspect
