#include <hoist/plugin.hpp>

/// A PostFilter that evicts the first pod of the first node, and places nothing.
struct Evictor {
  explicit Evictor(hoist::Setup& setup)
      : cluster(setup.cluster()),
        unconditional(setup.argument("unconditional", "Evict along with a step that is refused.").boolean(false)) {}

  void post_filter(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Trial /*trial*/, hoist::Proposal& proposal) const {
    const hoist::NodeId node{0};
    if (cluster.pods_on(node).empty()) return;
    proposal.evict(cluster.pods_on(node).front(), node, unconditional ? HOIST_RELEASE_UNCONDITIONAL : 0);
    if (unconditional) proposal.place(pod.id(), node);
  }

  hoist::Cluster cluster;
  bool unconditional;
};

HOIST_PLUGINS(Evictor)
