#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>
#include <map>

#include "hyper_nodes.hpp"
#include "level.hpp"
#include "topology_rule.hpp"

namespace hoist::gang {

/// The cluster's topologies, from node labels, Topology objects and HyperNodes.
class Network {
 public:
  explicit Network(Setup& setup) : cluster_(setup.cluster()), hyper_nodes_(setup) {
    for (const auto api : {"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1", kai_api}) {
      setup.declare_object_fields(api, "Topology", {"spec.levels.nodeLabel"});
    }
  }

  /// For a Topology or a HyperNode.
  void on_object(const ObjectEvent& object) {
    ++objects_version_;
    if (object.kind == "HyperNode") return hyper_nodes_.on_object(object);
    auto& topologies = object.api_version == kai_api ? kai_ : kueue_;
    const std::pair key(object.name.text(), object.api_version.text());
    topologies.erase(key);
    for (const Value level : object.fields["spec"]["levels"].items()) {
      if (level["nodeLabel"].is_string()) topologies[key].push_back(level["nodeLabel"]);
    }
  }

  /// Changes when `resolve` might give another answer, or a level's domains change.
  uint64_t version() const { return objects_version_ + cluster_.nodes_version(); }

  Hierarchy resolve(const TopologyRule& rule) {
    if (rule.source == TopologyRule::Source::hyper_nodes) return resolve_tiers(rule);
    const Keys* topology = find_topology(rule);
    if (topology == nullptr && rule.source == TopologyRule::Source::kai && rule.topology) {
      for (const auto& [key, levels] : kai_) {
        if (key.first == rule.topology.text())
          return {.fault = "the Topology " + std::string(key.first) + " lacks a level that the PodGroup names"};
      }
    }
    Keys keys = topology != nullptr ? *topology : Keys();
    for (const Value key : {rule.required, rule.preferred}) {
      if (key && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    Hierarchy hierarchy;
    for (size_t depth = 0; depth < keys.size(); ++depth) {
      // As in Kueue, a node is part of a Topology only if it has the label of every level.
      const Keys needed(keys.begin(),
                        topology != nullptr ? keys.end() : keys.begin() + static_cast<ptrdiff_t>(depth) + 1);
      hierarchy.levels.push_back(&label_level(needed, depth));
      if (keys[depth] == rule.required) hierarchy.required = static_cast<int>(depth);
      if (keys[depth] == rule.preferred) hierarchy.preferred = static_cast<int>(depth);
    }
    return hierarchy;
  }

 private:
  using Keys = std::vector<Value>;
  using Topologies = std::map<std::pair<std::string_view, std::string_view>, Keys>;  ///< by name and API version

  static constexpr const char* kai_api = "kai.scheduler/v1alpha1";

  /// Null if the keys are plain labels.
  const Keys* find_topology(const TopologyRule& rule) const {
    if (rule.source == TopologyRule::Source::label) return nullptr;
    for (const auto& [key, levels] : rule.source == TopologyRule::Source::kai ? kai_ : kueue_) {
      const auto has = [&list = levels](Value level) { return !level || std::ranges::count(list, level) > 0; };
      if ((!rule.topology || key.first == rule.topology.text()) && has(rule.required) && has(rule.preferred))
        return &levels;
    }
    return nullptr;
  }

  Hierarchy resolve_tiers(const TopologyRule& rule) {
    const int64_t highest =
        rule.highest_tier_name ? hyper_nodes_.tier_named(rule.highest_tier_name) : rule.highest_tier;
    if (highest < 0) return {.fault = "no HyperNode has the tierName " + std::string(rule.highest_tier_name.text())};
    const bool is_hard = rule.highest_tier_name || rule.highest_tier > 0;
    Hierarchy hierarchy;
    for (const int64_t tier : hyper_nodes_.tiers()) {
      Level& level = tiers_[tier];
      level.title = "HyperNode of tier " + std::to_string(tier);
      if (std::exchange(level.version, version()) != version()) hyper_nodes_.fill(level, tier);
      hierarchy.preferred = static_cast<int>(hierarchy.levels.size());
      if (is_hard && tier <= highest && hierarchy.required == Hierarchy::none) hierarchy.required = hierarchy.preferred;
      hierarchy.levels.push_back(&level);
    }
    if (is_hard && hierarchy.required == Hierarchy::none) {
      return {.fault = "no HyperNode has a tier of at most " + std::to_string(highest)};
    }
    return hierarchy;
  }

  /// A domain is a path of label values down to `depth`, so that racks of one name in two blocks are two racks. A node
  /// that lacks any label of `keys` is in none.
  Level& label_level(const Keys& keys, size_t depth) {
    Level& level = labels_[{keys, depth}];
    if (std::exchange(level.version, version()) == version()) return level;
    level.title = "domain of " + std::string(keys[depth].text());

    std::vector<uint32_t> domains(cluster_.capacity());
    if (depth > 0) {
      std::copy_n(label_level(keys, depth - 1).domains(), domains.size(), domains.begin());
    } else {
      cluster_.nodes().for_each([&](NodeId node) { domains[index(node)] = 1; });
      for (const Value key : keys) {
        const uint32_t* values = cluster_.label(key).domains();
        for (size_t node = 0; node < domains.size(); ++node) domains[node] = values[node] != 0 ? domains[node] : 0;
      }
    }
    std::vector<Value> names = split(domains, cluster_.label(keys[depth]));
    if (names.size() == 1 && cluster_.node_count() > 0 && warned_.insert(keys[depth]).second) {
      cluster_.warn("no node is in any " + level.title + ", which a gang asks for");
    }
    level.assign(std::move(domains), std::move(names));
    return level;
  }

  /// Splits each domain by a label, and returns the names of the new domains.
  static std::vector<Value> split(std::vector<uint32_t>& domains, Label label) {
    using Path = std::pair<uint32_t, uint32_t>;  // the old domain, and the label's value
    const auto path_of = [&](size_t node) { return Path(domains[node], label.domain(NodeId(node))); };
    std::vector<Path> paths;
    for (size_t node = 0; node < domains.size(); ++node) {
      const Path path = path_of(node);
      if (path.first != 0 && path.second != 0 && (paths.empty() || paths.back() != path)) paths.push_back(path);
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());

    std::vector<uint32_t> by_name(paths.size());
    std::iota(by_name.begin(), by_name.end(), 0);
    // Shorter names go first, so that rack-9 comes before rack-10.
    std::ranges::sort(by_name, {}, [&](uint32_t i) {
      const std::string_view text = label.value(paths[i].second).text();
      return std::tuple(paths[i].first, text.size(), text);
    });
    std::vector<uint32_t> numbers(paths.size());
    std::vector<Value> names(1);
    for (const uint32_t i : by_name) {
      numbers[i] = static_cast<uint32_t>(names.size());
      names.push_back(label.value(paths[i].second));
    }
    auto found = paths.end();
    for (size_t node = 0; node < domains.size(); ++node) {
      const Path path = path_of(node);
      if (found == paths.end() || *found != path) found = std::ranges::lower_bound(paths, path);
      domains[node] = found != paths.end() && *found == path ? numbers[found - paths.begin()] : 0;
    }
    return names;
  }

  Cluster cluster_;
  HyperNodes hyper_nodes_;
  Topologies kueue_;
  Topologies kai_;
  std::map<std::pair<Keys, size_t>, Level> labels_;
  std::map<int64_t, Level> tiers_;
  std::set<Value> warned_;
  uint64_t objects_version_ = 1;
};

}  // namespace hoist::gang
