#pragma once

#include <random>
#include <vector>

#include "inspect/plugin_info.hpp"
#include "model/snapshot.hpp"

namespace hoist::inspect {

/// Gives the same random numbers on every system, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  size_t below(size_t end) { return engine_() % end; }
  const auto& one_of(const auto& items) { return items[below(items.size())]; }

 private:
  std::mt19937 engine_;
};

/// A cluster to try a plugin on.
struct TestCluster {
  model::Snapshot snapshot;             ///< with running pods only
  std::vector<model::PodSpec> samples;  ///< a few pending pods that differ, to ask about and to copy
  unsigned seed = 0;
};

/// The user's cluster as it is, with a choice of its pods as samples. Pending ones come first.
TestCluster test_cluster_from(const model::Snapshot& input, unsigned seed);

/// Copies of the nodes and pods of `patterns`, with made-up values for the labels, annotations and resources that the
/// plugin reads by name. Those are whole numbers, or for every third seed true and false.
TestCluster generate_test_cluster(model::ValuePool& pool, const model::Snapshot& patterns, const PluginInfo& plugin,
                                  unsigned seed);

/// A node like `pattern` under another name.
model::NodeSpec copy_node(model::ValuePool& pool, const model::NodeSpec& pattern, const std::string& name);

}  // namespace hoist::inspect
