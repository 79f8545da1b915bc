#pragma once

#include <hoist/plugin.hpp>
#include <map>
#include <numeric>

#include "draft.hpp"
#include "tags.hpp"

namespace hoist::placement {

/// YARN's default algorithm. It takes no notice of scores.
class GreedyPlacement {
 public:
  static constexpr auto description = "Plans a batch as YARN does: each request in turn, on the next node that fits.";

  explicit GreedyPlacement(Setup& setup)
      : cluster_(setup.cluster()),
        attempts_(read_attempts(setup)),
        popular_first_(
            setup.argument("order", "SERIAL, the default, or POPULAR_TAGS.").choice({"SERIAL", "POPULAR_TAGS"}) == 1) {
    // The second tells apart requests whose pods are otherwise alike.
    setup.declare_pod_fields({tags_path, "metadata.annotations[hoist.dev/request]"});
  }

  std::vector<Value> compile(Pod pod) const {
    return split_tags(cluster_, pod["metadata"]["annotations"][tags_key].text());
  }

  void plan(Planner planner) const {
    planner.set_attempts(attempts_);
    std::vector<uint32_t> order(planner.size());
    std::iota(order.begin(), order.end(), 0);
    if (popular_first_) sort_by_popularity(planner, order);

    Draft draft(planner);
    for (int pass = 0; pass < 2 && !draft.complete(); ++pass) {
      walk(draft, order);
      draft.drop_broken();
    }
  }

 private:
  /// Goes round the nodes. A request starts where the last one ended, and puts one pod on a node for each visit.
  static void walk(Draft& draft, const std::vector<uint32_t>& order) {
    const Planner planner = draft.planner();
    uint32_t stuck = HOIST_NONE;
    uint32_t last_replica_group = HOIST_NONE;
    uint32_t last_node = 0;
    for (const uint32_t request : order) {
      const uint32_t replica_group = planner.kind(request);
      if (draft.has(request) || replica_group == stuck) continue;
      const NodeId node = next_fit(planner, request, last_node + (replica_group == last_replica_group ? 1 : 0));
      stuck = node == no_node ? replica_group : HOIST_NONE;
      if (node == no_node) continue;
      draft.push({request, node});
      last_replica_group = replica_group;
      last_node = index(node);
    }
  }

  static NodeId next_fit(Planner planner, uint32_t request, size_t start) {
    const Nodes nodes = planner.candidates(request);
    const size_t end = nodes.empty() ? 0 : nodes.column_end();
    for (size_t step = 0; step < end; ++step) {
      const auto node = NodeId((std::min(start, end) + step) % end);
      if (nodes.contains(node) && planner.fits(request, node)) return node;
    }
    return no_node;
  }

  /// What YARN calls a request is a whole replica group. A group's popularity is that of its most popular tag: the
  /// number of groups that have the tag.
  void sort_by_popularity(Planner planner, std::vector<uint32_t>& order) const {
    std::map<uint32_t, const std::vector<Value>*> tags_by_replica_group;
    for (const uint32_t request : order) {
      if (const auto* tags = cluster_.shape<std::vector<Value>>(planner.pod(request)))
        tags_by_replica_group[planner.kind(request)] = tags;
    }
    std::map<Value, uint32_t> requests_with;
    for (const auto& [replica_group, tags] : tags_by_replica_group) {
      for (const Value tag : *tags) ++requests_with[tag];
    }
    std::vector<uint32_t> popularity(planner.size());
    for (const auto& [replica_group, tags] : tags_by_replica_group) {
      for (const Value tag : *tags) popularity[replica_group] = std::max(popularity[replica_group], requests_with[tag]);
    }
    std::ranges::stable_sort(order, std::greater(),
                             [&](uint32_t request) { return popularity[planner.kind(request)]; });
  }

  Cluster cluster_;
  uint32_t attempts_;
  bool popular_first_;
};

}  // namespace hoist::placement
