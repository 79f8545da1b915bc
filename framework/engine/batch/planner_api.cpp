#include "engine/batch/planner_api.hpp"

#include <exception>

namespace hoist::engine {
namespace {

/// One call of an algorithm.
struct Call {
  void require(bool holds, const char* fault) const {
    if (!holds) throw PluginFailure("plugin " + algorithm.name() + " failed: while planning, it " + fault);
  }
  Request& request(uint32_t number, bool placed) const {
    require(number < offered.size(), "named a request that does not exist");
    require(offered[number]->placed() == placed,
            placed ? "took a request for placed that is not" : "took a request for unplaced that is placed");
    return *offered[number];
  }
  NodeId node(hoist_node_id id) const {
    require(plan.runner().view().cluster().has(NodeId(id)), "named a node that does not exist");
    return NodeId(id);
  }

  Instance& algorithm;
  Plan& plan;
  std::vector<Request*> offered{};
  hoist_nodes candidates{};
  std::exception_ptr failure{};
};

/// Runs `body(call)`. A failure is kept for when the plugin returns, and until then no body runs.
template <class Body>
void within(void* context, const Body& body) noexcept {
  Call& call = *static_cast<Call*>(context);
  if (call.failure) return;
  try {
    body(call);
  } catch (...) {
    call.failure = std::current_exception();
  }
}

hoist_nodes* planner_candidates(void* context, uint32_t request) {
  hoist_nodes& nodes = static_cast<Call*>(context)->candidates = {};
  within(context, [&](Call& call) { nodes = call.plan.candidates(call.request(request, false)).raw(); });
  return &nodes;
}

hoist_node_id planner_best(void* context, uint32_t request, hoist_nodes* among) {
  NodeId best = no_node;
  within(context, [&](Call& call) { best = call.plan.best(call.request(request, false), Nodes(*among)); });
  return index(best);
}

uint32_t planner_fits(void* context, uint32_t request, hoist_node_id node) {
  bool fits = false;
  within(context, [&](Call& call) { fits = call.plan.fits(call.request(request, false), call.node(node)); });
  return fits ? 1 : 0;
}

uint32_t planner_exhausted(void* context, uint32_t request) {
  bool exhausted = true;
  within(context, [&](Call& call) { exhausted = call.plan.is_exhausted(call.request(request, false)); });
  return exhausted ? 1 : 0;
}

void planner_place(void* context, uint32_t request, hoist_node_id node) {
  within(context, [&](Call& call) { call.plan.place(call.request(request, false), call.node(node)); });
}

void planner_remove(void* context, uint32_t request) {
  within(context, [&](Call& call) { call.plan.remove(call.request(request, true)); });
}

uint32_t planner_holds(void* context, uint32_t number) {
  bool holds = false;
  within(context, [&](Call& call) {
    const Request& request = call.request(number, true);
    const auto commits = [](const Participant& plugin) { return plugin.runs(Point::commit); };
    holds = std::ranges::none_of(request.attempt->participants, commits);
    if (holds) return;
    Trial& trial = call.plan.runner().trial();
    const Trial::Guard guard(trial);
    trial.remove(request.pod);
    holds = !call.plan.is_vetoed(request, request.node);
  });
  return holds ? 1 : 0;
}

}  // namespace

uint32_t run_algorithm(Instance& algorithm, Plan& plan) {
  Call call{algorithm, plan};
  std::vector<hoist_request> requests;
  std::vector<uint32_t> dense(plan.replica_groups(), HOIST_NONE);
  uint32_t groups = 0;
  for (Request& request : plan.requests()) {
    if (request.placed() || !request.admitted()) continue;
    if (dense[request.replica_group] == HOIST_NONE) dense[request.replica_group] = groups++;
    requests.push_back({index(request.pod), dense[request.replica_group]});
    call.offered.push_back(&request);
  }
  if (requests.empty()) return default_most_plans;

  hoist_planner planner{.size = sizeof planner,
                        .count = static_cast<uint32_t>(requests.size()),
                        .requests = requests.data(),
                        .least = static_cast<uint32_t>(std::min(plan.shortfall(), requests.size())),
                        .attempts = default_most_plans,
                        .context = &call,
                        .candidates = planner_candidates,
                        .best = planner_best,
                        .fits = planner_fits,
                        .exhausted = planner_exhausted,
                        .place = planner_place,
                        .remove = planner_remove,
                        .holds = planner_holds};
  algorithm.call(algorithm.tables().placement.plan, &planner);
  if (call.failure) std::rethrow_exception(call.failure);
  return planner.attempts;
}

}  // namespace hoist::engine
