#include "offline/compare.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <set>

#include "model/cluster.hpp"
#include "offline/node_bound.hpp"

namespace hoist::offline {
namespace {

using Demand = std::vector<std::pair<const model::ResourceColumn*, int64_t>>;

int64_t free_on(const model::ResourceColumn& resource, NodeId node) {
  return std::max<int64_t>(0, resource.allocatable[index(node)] - resource.requested[index(node)]);
}

/// The distinct requests of the input's pending pods that ask for `resource`.
std::vector<Demand> demands_for(std::string_view resource, const model::Cluster& cluster,
                                const manifest::Input& input) {
  std::set<Value> distinct;
  for (size_t i = 0; i < input.facts.size(); ++i) {
    const model::PodSpec& pod = input.snapshot.pods[i];
    const Value requests = pod.body["requests"];
    if (!pod.node && !is_node_bound(input.facts[i]) && requests[resource]) distinct.insert(requests);
  }
  std::vector<Demand> demands;
  for (const Value requests : distinct) {
    Demand& demand = demands.emplace_back();
    for (const auto [name, amount] : requests.members()) {
      demand.emplace_back(&cluster.resources().at(name), amount.integer().value_or(0));
    }
  }
  return demands;
}

/// The smallest request for `resource` among the pods that stay pending, or 0 if none asks for it.
int64_t least_awaited(std::string_view resource, const engine::Scheduler& scheduler, const manifest::Input& input) {
  int64_t least = 0;
  for (const PodId pod : scheduler.pending()) {
    if (index(pod) < input.facts.size() && is_node_bound(input.facts[index(pod)])) continue;
    const int64_t asked = scheduler.cluster().spec(pod).body["requests"][resource].integer().value_or(0);
    if (asked > 0 && (least == 0 || asked < least)) least = asked;
  }
  return least;
}

int64_t stranded(std::string_view resource, const engine::Scheduler& scheduler, const manifest::Input& input) {
  const model::Cluster& cluster = scheduler.cluster();
  const std::vector<Demand> demands = demands_for(resource, cluster, input);
  if (demands.empty()) return 0;
  const int64_t awaited = least_awaited(resource, scheduler, input);
  const auto is_it = [resource](const auto& entry) { return entry.first == resource; };
  const model::ResourceColumn& column = std::ranges::find_if(cluster.resources(), is_it)->second;
  int64_t sum = 0;
  cluster.nodes().for_each([&](NodeId node) {
    const auto fits = [node](const Demand& demand) {
      return std::ranges::all_of(demand,
                                 [node](const auto& need) { return need.second <= free_on(*need.first, node); });
    };
    const int64_t free = free_on(column, node);
    if (free < awaited || std::ranges::none_of(demands, fits)) sum = saturating_add(sum, free);
  });
  return sum;
}

}  // namespace

Showing try_profile(std::string profile, engine::Scheduler& scheduler, const manifest::Input& input,
                    const OnProgress& progress) {
  scheduler.load(input.snapshot);
  Showing showing{std::move(profile), schedule(scheduler, progress)};
  add_refused(showing.result, input.refused);
  const model::Cluster& cluster = scheduler.cluster();
  for (size_t i = 0; i < input.facts.size(); ++i) showing.evicted += cluster.has(PodId(i)) ? 0 : 1;
  cluster.nodes().for_each([&](NodeId node) {
    const auto is_work = [&](PodId pod) { return !is_node_bound(input.facts[index(pod)]); };
    showing.nodes_used += std::ranges::any_of(cluster.pods_on(node), is_work) ? 1 : 0;
  });
  for (const engine::ResourceUse& use : showing.result.resources) {
    showing.stranded.push_back(stranded(use.resource, scheduler, input));
  }
  showing.occupancy = occupancy(scheduler, input.snapshot.nodes, showing.result.placements);
  return showing;
}

}  // namespace hoist::offline
