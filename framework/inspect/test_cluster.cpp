#include "inspect/test_cluster.hpp"

#include <algorithm>
#include <array>

namespace hoist::inspect {
namespace {

constexpr size_t most_samples = 24;
constexpr size_t generated_nodes = 80;  // more than one block of 64

/// Makes up values for the labels, annotations and resources that a plugin reads.
class ValueFiller {
 public:
  ValueFiller(model::ValuePool& pool, unsigned seed) : pool_(pool), random_(seed), booleans_(seed % 3 == 2) {}

  /// `amounts` names the member of `body` that holds the resources. Made-up amounts are below `amount_end`.
  Value fill(Value body, std::vector<std::string> paths, const std::vector<std::string>& resources,
             const std::string& amounts, size_t amount_end) {
    for (const std::string& name : resources) paths.push_back(amounts + "[" + name + "]");
    for (const std::string& text : paths) {
      const std::vector<std::string_view> path = model::split_path(text);
      Value present = body;
      for (const std::string_view key : path) present = present[key];
      if (present || random_.below(4) == 0) continue;
      if (path.size() == 3 && path[0] == "metadata" && (path[1] == "labels" || path[1] == "annotations")) {
        body = pool_.with(body, path, pool_.string(booleans_ ? random_.one_of(truths) : random_.one_of(numbers)));
      } else if (path.size() == 2 && path[0] == amounts) {
        body = pool_.with(body, path, pool_.number(static_cast<int64_t>(1 + random_.below(amount_end - 1))));
      }
    }
    return body;
  }

 private:
  static constexpr std::array numbers{"0", "1", "2", "5", "50", "100"};
  static constexpr std::array truths{"true", "false"};

  model::ValuePool& pool_;
  Random random_;
  bool booleans_;
};

}  // namespace

model::NodeSpec copy_node(model::ValuePool& pool, const model::NodeSpec& pattern, const std::string& name) {
  const Value text = pool.string(name);
  return {text, pool.with(pattern.body, {"metadata", "labels", "kubernetes.io/hostname"}, text)};
}

TestCluster test_cluster_from(const model::Snapshot& input, unsigned seed) {
  TestCluster test_cluster{input, {}, seed};
  std::erase_if(test_cluster.snapshot.pods, [](const model::PodSpec& pod) { return !pod.node; });

  Random random(seed);
  std::vector<model::PodSpec> pods = input.pods;
  for (size_t left = pods.size(); left > 1; --left) std::swap(pods[left - 1], pods[random.below(left)]);
  std::ranges::stable_partition(pods, [](const model::PodSpec& pod) { return !pod.node; });
  std::set<Value> bodies;
  for (const model::PodSpec& pod : pods) {
    if (test_cluster.samples.size() == most_samples || !bodies.insert(pod.body).second) continue;
    test_cluster.samples.push_back({.space = pod.space, .name = pod.name, .body = pod.body, .priority = pod.priority});
  }
  return test_cluster;
}

TestCluster generate_test_cluster(model::ValuePool& pool, const model::Snapshot& patterns, const PluginInfo& plugin,
                                  unsigned seed) {
  TestCluster test_cluster{{.objects = patterns.objects}, {}, seed};
  ValueFiller filler(pool, seed);
  for (size_t i = 0; i < most_samples; ++i) {
    model::PodSpec& pod = test_cluster.samples.emplace_back(patterns.pods.at(i % patterns.pods.size()));
    pod.body = filler.fill(pod.body, plugin.interest.pod.paths(), plugin.resources, "requests", 3);
  }

  std::vector<std::string> node_paths = plugin.interest.node.paths();
  for (const std::string& key : plugin.labels) node_paths.push_back("metadata.labels[" + key + "]");
  Random random(seed);
  for (size_t i = 0; i < generated_nodes; ++i) {
    model::NodeSpec node = copy_node(pool, random.one_of(patterns.nodes), "node-" + std::to_string(i));
    node.body = filler.fill(node.body, node_paths, plugin.resources, "allocatable", 9);
    test_cluster.snapshot.nodes.push_back(node);

    model::PodSpec& running = test_cluster.snapshot.pods.emplace_back(random.one_of(test_cluster.samples));
    running.name = pool.string("resident-" + std::to_string(i));
    running.node = node.name;
  }
  return test_cluster;
}

}  // namespace hoist::inspect
