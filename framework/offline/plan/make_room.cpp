#include <set>

#include "offline/plan/move_search.hpp"
#include "offline/plan/plan.hpp"
#include "offline/select_pods.hpp"

namespace hoist::offline::planning {
namespace {

/// Takes the pending pods out of the input, but for those that are named and the rest of their gangs.
void keep_targets(const Context& context, manifest::Input& input, std::span<const std::string> names, Plan& plan) {
  const auto scheduler = load(context, input.snapshot);
  const Selection named = select_pending(*scheduler, input, names);
  add_refused(plan.result, named.refused);
  const auto gang_of = [&](PodId pod) {
    const Value job = scheduler->job_name(pod);
    return std::pair(input.snapshot.pods[index(pod)].space, job ? job : input.facts[index(pod)].gang);
  };
  std::set<PodId> targets(named.pending.begin(), named.pending.end());
  std::set<std::pair<Value, Value>> gangs;
  for (const PodId pod : named.pending) gangs.insert(gang_of(pod));
  for (const PodId pod : scheduler->pending()) {
    if (gang_of(pod).second && gangs.contains(gang_of(pod))) targets.insert(pod);
  }

  manifest::Input kept{{input.snapshot.nodes, {}, input.snapshot.objects}};
  for (uint32_t i = 0; i < input.facts.size(); ++i) {
    if (input.snapshot.pods[i].node || targets.contains(PodId(i))) {
      kept.snapshot.pods.push_back(input.snapshot.pods[i]);
      kept.facts.push_back(input.facts[i]);
    } else {
      plan.left_out.push_back({input.snapshot.pods[i], input.facts[i]});
    }
  }
  input = std::move(kept);
}

/// Names a pod that must not move, on a node that the target may use.
std::string pinned_example(const manifest::Input& input, const Survey& survey, uint32_t target) {
  const NodeSet& open = survey.open_sets[survey.pods[target].open];
  for (uint32_t pod = 0; pod < survey.pods.size(); ++pod) {
    const Survey::Pod& known = survey.pods[pod];
    if (!known.is_work || known.why_it_stays.empty() || !open.contains(NodeId(known.node))) continue;
    const model::PodSpec& spec = input.snapshot.pods[pod];
    return " Not every pod may move: " + engine::PodName{no_pod, spec.space, spec.name}.text() + ' ' +
           known.why_it_stays + '.';
  }
  return "";
}

}  // namespace

Plan make_room(const Context& context, manifest::Input input, std::span<const std::string> names) {
  Plan plan{Plan::Goal::make_room};
  keep_targets(context, input, names, plan);
  const std::vector<engine::Unschedulable> refused = plan.result.unschedulable;
  plan.nodes = input.snapshot.nodes;
  const Survey survey(context, input, plan.nodes);
  std::vector<uint32_t> targets;
  for (uint32_t pod = 0; pod < survey.pods.size(); ++pod) {
    if (!input.snapshot.pods[pod].node) targets.push_back(pod);
  }

  MoveTrials trials(context, input, survey, targets);
  Room room(survey, targets, trials.free_now());
  // A profile may not check every resource, so whether the pods fit as things are is not left to arithmetic.
  const bool fits = trials.run(room, {}, MoveTrials::Detail::targets_only).targets_fit;
  const std::optional<size_t> bound = fits ? 0 : room.least_moves();
  const Value lacking = fits ? Value() : room.lacking_resource();
  MoveChoice choice{std::nullopt, true};
  if (bound && !lacking) choice = search_moves(context, plan.nodes, targets, room, trials, *bound);

  plan.moves = choice.moves.value_or(std::vector<Plan::Move>());
  plan.least_moves = std::min(plan.moves.size(), std::max<size_t>(1, bound.value_or(0)));
  plan.is_optimal = choice.is_exhaustive;
  plan.trials = trials.count;
  plan.cluster = trials.check(plan.moves, plan.result)->snapshot();
  const std::string pinned = plan.result.unschedulable.empty() ? "" : pinned_example(input, survey, targets.front());
  for (engine::Unschedulable& pod : plan.result.unschedulable) {
    if (!pod.message.ends_with('.')) pod.message += '.';
    if (lacking) {
      pod.message += " No moves can help: the whole cluster has too little free " + std::string(lacking.text()) + '.';
      continue;
    }
    pod.message += choice.is_exhaustive ? " No moves make room, with every moved pod placed again."
                                        : " The search found no moves that make room; a higher --effort might.";
    pod.message += pinned;
  }
  plan.result.unschedulable.insert(plan.result.unschedulable.end(), refused.begin(), refused.end());
  return plan;
}

}  // namespace hoist::offline::planning
