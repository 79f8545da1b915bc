#include "inspect/test_profiles.hpp"

#include <hoist/plugin.hpp>

namespace hoist::inspect {
namespace {

struct ResourceFit {
  using Requests = std::vector<std::pair<Resource, int64_t>>;

  explicit ResourceFit(Setup& setup) : cluster(setup.cluster()) { setup.declare_pod_fields({"requests"}); }

  Requests compile(Pod pod) const {
    Requests requests;
    for (const auto [name, amount] : pod["requests"].members()) {
      requests.emplace_back(cluster.resource(name), amount.integer().value_or(0));
    }
    return requests;
  }

  static Verdict filter(const Requests& requests, Node node) {
    for (const auto& [resource, amount] : requests) {
      if (amount > resource.free(node)) return reject("node(s) had no room", Eviction::may_help);
    }
    return pass;
  }

  Cluster cluster;
};

struct TrialsOnly {
  explicit TrialsOnly(Setup& setup) : cluster(setup.cluster()) {}

  static Admission pre_filter(PodState /*state*/, Pod /*pod*/) { return Admission::refuse("", Eviction::may_help); }

  /// Moves each node's pods to the node before it, and back.
  void post_filter(PodState /*state*/, Pod /*pod*/, Trial trial, Proposal& /*proposal*/) const {
    NodeId before = no_node;
    cluster.nodes().for_each([&](NodeId node) {
      const Trial::Point start = trial.mark();
      while (!cluster.pods_on(node).empty()) {
        const PodId pod = cluster.pods_on(node).front();
        trial.remove(pod);
        if (before != no_node) trial.add(pod, before);
      }
      trial.roll_back(start);
      before = node;
    });
  }

  Cluster cluster;
};

struct OneByOne {
  static void plan(Planner planner) {
    for (uint32_t request = 0; request < planner.size(); ++request) {
      const NodeId node = planner.best(request, planner.candidates(request));
      if (node != no_node) planner.place(request, node);
    }
  }
};

struct OneBatch {
  static std::string batch(Pod /*pod*/) { return "all pods"; }
};

template <class Plugin>
loader::PluginConfig built_in(const char* name) {
  return {name, {}, std::make_shared<hoist_plugin>(detail::describe<Plugin>(name))};
}

}  // namespace

loader::PluginConfig fallback_algorithm() { return built_in<OneByOne>("(algorithm)"); }

std::vector<loader::Profile> test_profiles(const loader::PluginConfig& plugin, bool plans_batches) {
  return {
      {"check",
       "hoist-check",
       {},
       {plugin, built_in<ResourceFit>("(room)"), plans_batches ? built_in<OneBatch>("(batch)") : fallback_algorithm()}},
      {"rehearsal", trials_scheduler, {}, {built_in<TrialsOnly>("(rehearsal)")}}};
}

}  // namespace hoist::inspect
