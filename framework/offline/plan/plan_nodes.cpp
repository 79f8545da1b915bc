#include <numeric>

#include "model/cluster.hpp"
#include "offline/drain.hpp"
#include "offline/plan/interest.hpp"
#include "offline/plan/plan.hpp"
#include "offline/plan/search.hpp"
#include "offline/plan/why_unmet.hpp"

namespace hoist::offline::planning {
namespace {

/// By offer: a pod that finds no other node even if only this offer's nodes go.
std::map<uint32_t, engine::Unschedulable> find_stuck(const Problem& problem, Trials& trials) {
  constexpr size_t most_spare_nodes = 1000;
  std::vector<uint32_t> offers(problem.offers.size() - problem.types.size());
  std::iota(offers.begin(), offers.end(), problem.types.size());
  std::map<uint32_t, engine::Unschedulable> stuck;
  const auto keep_the_stuck = [&](const Counts& counts) {
    stuck.clear();
    if (offers.empty()) return;
    std::vector<engine::Unschedulable> pods = trials.drain_each(offers, counts);
    for (size_t i = 0; i < offers.size(); ++i) {
      if (pods[i].pod.name) stuck.emplace(offers[i], std::move(pods[i]));
    }
    std::erase_if(offers, [&](uint32_t offer) { return !stuck.contains(offer); });
  };
  Counts counts = problem.unchanged();
  keep_the_stuck(counts);
  if (problem.types.empty()) return stuck;

  size_t spare = 1;
  for (const uint32_t offer : offers) spare = std::max(spare, problem.offers[offer].pods.size());
  spare = std::min(spare, 1 + most_spare_nodes / problem.types.size());
  for (size_t type = 0; type < problem.types.size(); ++type)
    counts[type] = std::min(problem.offers[type].most, static_cast<uint32_t>(spare));
  keep_the_stuck(counts);
  return stuck;
}

void list_additions(Problem& problem, const Counts& counts, Plan& plan) {
  for (size_t i = 0; i < problem.types.size(); ++i) {
    if (counts[i] == 0) continue;
    const NodeType& type = problem.types[i];
    Plan::Addition& addition = plan.add.emplace_back(
        Plan::Addition{type.node.name, type.siblings.empty() ? Value() : type.siblings.front(), type.price, {}});
    for (size_t number = 0; number < counts[i]; ++number)
      addition.nodes.push_back(problem.new_node(i, number).spec.name);
  }
}

void list_removals(const Problem& problem, const Counts& counts, std::span<const Price> prices,
                   const std::map<uint32_t, engine::Unschedulable>& stuck, Plan& plan) {
  plan.kept = problem.kept;
  for (size_t node = 0; node < prices.size(); ++node) {
    const Value name = problem.input.snapshot.nodes[node].name;
    const uint32_t offer = problem.places[node].offer;
    plan.cost_before += prices[node];
    if (offer == none) {
      plan.cost += prices[node];
      plan.lower_bound += prices[node];
    } else if (counts[offer] == 0) {
      const auto moves = std::ranges::count_if(problem.survey.pods_on[node],
                                               [&](uint32_t pod) { return problem.survey.pods[pod].is_work; });
      plan.remove.push_back({name, prices[node], static_cast<size_t>(moves)});
    } else if (const auto found = stuck.find(offer); found != stuck.end()) {
      plan.kept.push_back({name, found->second.pod.text() + " fits no other node: " + found->second.message});
    }
  }
  for (const engine::Placement& placement : plan.result.placements) {
    const Value from = problem.input.snapshot.pods[problem.survey.find(placement.pod)].node;
    plan.moves.push_back({placement.pod, from, placement.node});
  }
}

std::string estimate_warning(size_t estimated, size_t nodes) {
  const std::string start = " no annotation " + std::string(price_key) + ", so ";
  if (estimated == nodes) {
    return "the nodes have" + start + "their prices are estimates from their cpu, memory and GPUs";
  }
  return std::to_string(estimated) + " of the nodes " + (estimated == 1 ? "has" : "have") + start +
         "those prices are estimates from the other prices";
}

/// New nodes get copies only of the ResourceSlices that have a `nodeName`.
void warn_of_selected_slices(std::span<const model::ObjectSpec> objects, Plan& plan) {
  const auto slice = std::ranges::find_if(objects, [](const model::ObjectSpec& object) {
    const Value spec = object.body["spec"];
    return object.kind == "ResourceSlice" && (spec["nodeSelector"] || spec["perDeviceNodeSelection"].is_true());
  });
  if (slice == objects.end()) return;
  plan.warnings.push_back("new nodes bring no copy of a ResourceSlice without a nodeName, such as " +
                          std::string(slice->name.text()) +
                          ", so the plan counts on no more of its devices than the cluster has now");
}

}  // namespace

Plan plan_nodes(const Context& context, manifest::Input input, NodeRequest request) {
  Plan plan{request.shrink ? Plan::Goal::shrink : Plan::Goal::add, request.survive};
  if (request.shrink) plan.left_out = take_pending(input);
  const bool has_types = request.types.has_value();
  std::vector<NodeType> types = std::move(request.types).value_or(std::vector<NodeType>());
  const bool prices_matter = request.shrink || !has_types;
  const NodePrices priced = prices_matter ? price_nodes(input.snapshot.nodes, types) : NodePrices{};
  if (!request.shrink && !has_types)
    types = pools_of(context.pool, input.snapshot.nodes, input.snapshot.objects, priced.prices);

  Problem problem(context, std::move(input), request, std::move(types), priced.prices);
  Trials trials(problem);
  const auto stuck = find_stuck(problem, trials);
  Counts least;
  for (uint32_t j = 0; j < problem.offers.size(); ++j) least.push_back(stuck.contains(j) ? 1 : problem.offers[j].least);
  const Choice choice = search(problem, trials, std::move(least));

  Run run = trials.play(choice.counts, Trials::Way::joined);
  trials.play_outages_with_volumes(run, choice.counts);
  plan.nodes = run.input.snapshot.nodes;
  plan.cluster = run.scheduler->snapshot();
  plan.result = run.result;
  plan.result.unschedulable = why_unmet(problem, trials, choice.counts, run);
  if (!request.shrink) add_refused(plan.result, problem.input.refused);
  plan.cost = problem.cost(choice.counts).price;
  plan.lower_bound = choice.bound;
  plan.is_optimal = choice.is_optimal;
  plan.trials = trials.count();
  list_additions(problem, choice.counts, plan);
  if (request.shrink) list_removals(problem, choice.counts, priced.prices, stuck, plan);
  if (!plan.moves.empty() && plan.result.unschedulable.empty())
    plan.cordoned = trials.play(choice.counts, Trials::Way::joined, false, Loss::cordoned).result;

  plan.warnings = problem.warnings;
  if (!problem.types.empty()) warn_of_selected_slices(problem.input.snapshot.objects, plan);
  if (priced.estimated > 0 && (request.shrink || !plan.add.empty()))
    plan.warnings.push_back(estimate_warning(priced.estimated, priced.prices.size()));
  return plan;
}

}  // namespace hoist::offline::planning
