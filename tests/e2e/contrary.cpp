#include <hoist/plugin.hpp>

/// Filters that break the assumptions that a careless shortcut would make.
namespace {

/// Passes a large pod where it refuses a small one, and may refuse a pod after an eviction where it passed before.
struct Parity {
  static constexpr auto depends = hoist::Depends::node_and_pods;

  explicit Parity(hoist::Setup& setup) : cluster(setup.cluster()) { setup.declare_pod_fields({"requests[cpu]"}); }

  hoist::Verdict filter(hoist::Pod pod, hoist::Node node) const {
    const int64_t sum = pod["requests"]["cpu"].integer().value_or(0) / 100 + std::ssize(cluster.pods_on(node));
    return sum % 3 != 0 ? hoist::pass : hoist::reject("node(s) had an unlucky count", hoist::Eviction::may_help);
  }

  hoist::Cluster cluster;
};

/// Depends on a node's pods, but declares only the node and reports the rest through `invalidate`.
struct Crowding {
  static constexpr auto depends = hoist::Depends::node;

  explicit Crowding(hoist::Setup& setup) : cluster(setup.cluster()) {}

  void on_pod(const hoist::PodEvent& event, hoist::Pod /*pod*/) const { cluster.invalidate(nullptr, event.node); }
  hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node node) const {
    return cluster.pods_on(node).size() < 4 ? hoist::pass
                                            : hoist::reject("node(s) were crowded", hoist::Eviction::may_help);
  }

  hoist::Cluster cluster;
};

}  // namespace

HOIST_PLUGINS(Parity, Crowding)
