#include "offline/plan/leaner.hpp"

#include "offline/plan/node_labels.hpp"

namespace hoist::offline::planning {
namespace {

/// The pods that each node must hold: its own, and those that any outage would send to it.
std::unordered_map<Value, std::vector<uint32_t>> loads_of(const Problem& problem, const Run& run) {
  std::unordered_map<Value, std::vector<uint32_t>> loads;
  for (uint32_t pod = 0; pod < problem.survey.pods.size(); ++pod) {
    const Value node = problem.input.snapshot.pods[pod].node;
    if (node && problem.survey.pods[pod].is_work) loads[node].push_back(pod);
  }
  const auto add = [&](const ScheduleResult& result) {
    for (const engine::Placement& placement : result.placements) {
      if (const uint32_t pod = problem.survey.find(placement.pod); pod != none) loads[placement.node].push_back(pod);
    }
  };
  add(run.result);
  for (const auto& [domain, result] : run.outages) add(result);
  return loads;
}

/// The cheapest type below `price` that holds these pods, by arithmetic, or `none`. It is in the node's zone, since the
/// pods may be there to spread.
uint32_t cheaper_type(const Problem& problem, const Counts& counts, const model::NodeSpec& node, Price price,
                      std::span<const uint32_t> pods) {
  Amounts sum(problem.survey.resources.size());
  for (const uint32_t pod : pods)
    std::ranges::transform(sum, *problem.survey.pods[pod].requests, sum.begin(), std::plus());
  uint32_t best = none;
  for (uint32_t type = 0; type < problem.types.size(); ++type) {
    const Offer& offer = problem.offers[type];
    if (offer.price >= price || counts[type] >= offer.most || zone_of(offer.type->node) != zone_of(node)) continue;
    const auto is_allowed = [&](uint32_t pod) { return problem.places_of(pod).contains(NodeId(offer.places[0])); };
    if (slots(problem.places[offer.places[0]].room, sum) < 1 || !std::ranges::all_of(pods, is_allowed)) continue;
    best = type;
    price = offer.price;
  }
  return best;
}

}  // namespace

void find_leaner(Problem& problem, const Counts& counts, const Run& run, Outcome& outcome) {
  Counts& trimmed = outcome.trimmed = counts;
  Counts& resized = outcome.resized = counts;
  if (problem.types.empty()) return;
  auto loads = loads_of(problem, run);
  for (size_t j = 0; j < counts.size(); ++j) {
    const Offer& offer = problem.offers[j];
    for (size_t number = 0; number < counts[j] && offer.places.size() == 1; ++number) {
      const model::NodeSpec& node =
          offer.type != nullptr ? problem.new_node(j, number).spec : problem.input.snapshot.nodes[offer.places[0]];
      const std::vector<uint32_t>& pods = loads[node.name];
      if (pods.empty()) {
        --trimmed[j];
        --resized[j];
      } else if (const uint32_t type = cheaper_type(problem, resized, node, offer.price, pods); type != none) {
        --resized[j];
        ++resized[type];
      }
    }
  }
}

}  // namespace hoist::offline::planning
