#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <string>

#include "catch.hpp"
#include "rig/rig.hpp"

namespace hoist::rig {

/// Makes random nodes and pods, remembers what each asks for, and checks a rig against that without the engine's help.
class RandomCluster {
 public:
  explicit RandomCluster(unsigned seed) : random_(seed) {}

  size_t below(size_t end) { return random_() % end; }

  /// A node keeps its size and zone for good, so that replacing it never breaks a rule.
  Object make_node(size_t number) {
    const std::string name = "n" + std::to_string(number);
    Object made = node(name).cpu(std::to_string(cpus_of(number))).zone(zone_of(number));
    made.label("pool", below(2) == 0 ? "red" : "blue");
    if (below(8) == 0)
      made.set("spec.taints",
               below(2) == 0 ? "[{key: k, effect: NoSchedule}]" : "[{key: k, effect: PreferNoSchedule}]");
    if (below(8) == 0) made.set("status.images", "[{names: ['app:1'], sizeBytes: 4000000000}]");
    return made;
  }

  Object make_pod() {
    const std::string name = "p" + std::to_string(pods_.size());
    const Wish wish{1 + below(3), below(apps.size())};
    pods_[name] = wish;
    const std::string app = apps[wish.app];
    Object made = pod(name).cpu(std::to_string(wish.cpus)).label("app", app).priority(static_cast<int>(below(3)));
    if (app == "alone") made.anti_affine(app, host_key);
    if (app == "rare") made.anti_affine(app, zone_key);
    if (app == "even") made.spread(app, zone_key);
    if (app == "loose") made.spread(app, host_key, 1, false);
    if (app == "clingy") made.affine("alone", zone_key);
    if (app == "picky") made.set("spec.nodeSelector", "{pool: red}");
    if (app == "port") made.set("container.ports", "[{containerPort: 80, hostPort: 80}]");
    if (app == "shy") {
      made.set("spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution",
               "[{weight: 50, podAffinityTerm: {topologyKey: pool, labelSelector: {matchLabels: {app: shy}}}}]");
    }
    return made;
  }

  std::string any_pod() { return "p" + std::to_string(below(pods_.size())); }

  /// No node is overcommitted, and no anti-affinity or host port is violated.
  void check(const Rig& cluster) const {
    std::map<size_t, size_t> used;
    std::map<std::pair<std::string, std::string>, int> exclusive;
    for (const auto& [name, wish] : pods_) {
      const std::string host = cluster.node_of(name);
      if (host.empty()) continue;
      const size_t number = std::stoul(host.substr(1));
      const std::string app = apps[wish.app];
      used[number] += wish.cpus;
      if (app == "alone" || app == "port") ++exclusive[{app, host}];
      if (app == "rare") ++exclusive[{app, zone_of(number)}];
    }
    REQUIRE(std::all_of(used.begin(), used.end(), [](auto use) { return use.second <= cpus_of(use.first); }));
    REQUIRE(std::all_of(exclusive.begin(), exclusive.end(), [](const auto& count) { return count.second == 1; }));
  }

 private:
  struct Wish {
    size_t cpus;
    size_t app;
  };

  static constexpr std::array apps{"plain", "alone", "rare", "even", "loose", "clingy", "picky", "port", "shy"};
  static size_t cpus_of(size_t number) { return 2 + number % 5; }
  static std::string zone_of(size_t number) { return "z" + std::to_string(number % 4); }

  std::mt19937 random_;
  std::map<std::string, Wish> pods_;
};

}  // namespace hoist::rig
