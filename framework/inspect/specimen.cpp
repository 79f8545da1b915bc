#include "inspect/specimen.hpp"

#include <algorithm>
#include <array>

namespace hoist::inspect {
namespace {

constexpr size_t most_samples = 24;
constexpr size_t generated_nodes = 80;  // more than one block of 64

/// Gives a node's or a pod's body values under the names that a plugin reads.
class Sprinkler {
 public:
  Sprinkler(model::ValuePool& pool, unsigned seed) : pool_(pool), dice_(seed), booleans_(seed % 3 == 2) {}

  /// `amounts` is the member with the resources, and those that are made up are below `amount_end`.
  Value sprinkle(Value body, std::vector<std::string> paths, const std::vector<std::string>& resources,
                 const std::string& amounts, size_t amount_end) {
    for (const std::string& name : resources) paths.push_back(amounts + "[" + name + "]");
    for (const std::string& text : paths) {
      const std::vector<std::string_view> path = model::split_path(text);
      Value present = body;
      for (const std::string_view key : path) present = present[key];
      if (present || dice_.below(4) == 0) continue;
      if (path.size() == 3 && path[0] == "metadata" && (path[1] == "labels" || path[1] == "annotations")) {
        body = pool_.with(body, path, pool_.string(booleans_ ? dice_.one_of(truths) : dice_.one_of(numbers)));
      } else if (path.size() == 2 && path[0] == amounts) {
        body = pool_.with(body, path, pool_.number(static_cast<int64_t>(1 + dice_.below(amount_end - 1))));
      }
    }
    return body;
  }

 private:
  static constexpr std::array numbers{"0", "1", "2", "5", "50", "100"};
  static constexpr std::array truths{"true", "false"};

  model::ValuePool& pool_;
  Dice dice_;
  bool booleans_;
};

}  // namespace

model::NodeSpec copy_node(model::ValuePool& pool, const model::NodeSpec& pattern, const std::string& name) {
  const Value text = pool.string(name);
  return {text, pool.with(pattern.body, {"metadata", "labels", "kubernetes.io/hostname"}, text)};
}

Specimen take_specimen(const model::Snapshot& input, unsigned seed) {
  Specimen specimen{input, {}, seed};
  std::erase_if(specimen.cluster.pods, [](const model::PodSpec& pod) { return !pod.node; });

  Dice dice(seed);
  std::vector<model::PodSpec> pods = input.pods;
  for (size_t left = pods.size(); left > 1; --left) std::swap(pods[left - 1], pods[dice.below(left)]);
  std::ranges::stable_partition(pods, [](const model::PodSpec& pod) { return !pod.node; });
  std::set<Value> bodies;
  for (const model::PodSpec& pod : pods) {
    if (specimen.samples.size() == most_samples || !bodies.insert(pod.body).second) continue;
    specimen.samples.push_back({.space = pod.space, .name = pod.name, .body = pod.body, .priority = pod.priority});
  }
  return specimen;
}

Specimen generate_specimen(model::ValuePool& pool, const model::Snapshot& patterns, const Survey& plugin,
                           unsigned seed) {
  Specimen specimen{{.objects = patterns.objects}, {}, seed};
  Sprinkler sprinkler(pool, seed);
  for (size_t i = 0; i < most_samples; ++i) {
    model::PodSpec& pod = specimen.samples.emplace_back(patterns.pods.at(i % patterns.pods.size()));
    pod.body = sprinkler.sprinkle(pod.body, plugin.interest.pod.paths(), plugin.resources, "requests", 3);
  }

  std::vector<std::string> node_paths = plugin.interest.node.paths();
  for (const std::string& key : plugin.labels) node_paths.push_back("metadata.labels[" + key + "]");
  Dice dice(seed);
  for (size_t i = 0; i < generated_nodes; ++i) {
    model::NodeSpec node = copy_node(pool, dice.one_of(patterns.nodes), "node-" + std::to_string(i));
    node.body = sprinkler.sprinkle(node.body, node_paths, plugin.resources, "allocatable", 9);
    specimen.cluster.nodes.push_back(node);

    model::PodSpec& resident = specimen.cluster.pods.emplace_back(dice.one_of(specimen.samples));
    resident.name = pool.string("resident-" + std::to_string(i));
    resident.node = node.name;
  }
  return specimen;
}

}  // namespace hoist::inspect
