#include "engine/batch/planner_api.hpp"

#include <algorithm>
#include <type_traits>
#include <unordered_map>

#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

/// Plugins call these, so nothing may be thrown out of them.
struct PlannerApi {
  using Caller = PlannerCall::Caller;

  /// Runs `body(call, plan)`. A failure is kept for when the plugin returns, and until then every call gives
  /// `fallback`.
  template <class Result, class Body>
  static Result within(void* context, Result fallback, const Body& body) noexcept {
    PlannerCall& call = *static_cast<PlannerCall*>(context);
    if (call.failure_) return fallback;
    try {
      return body(call, call.planners_.plan());
    } catch (...) {
      call.failure_ = std::current_exception();
      return fallback;
    }
  }
  template <class Body>
  static void within(void* context, const Body& body) noexcept {
    within(context, true, [&](PlannerCall& call, Plan& plan) { return body(call, plan), true; });
  }

  static void require(const PlannerCall& call, bool holds, const char* fault) {
    if (!holds) throw PluginFailure("plugin " + call.plugin_.name() + " failed: while planning, it " + fault);
  }
  static const model::Cluster& cluster(const PlannerCall& call) { return call.plugin_.view().cluster(); }
  static Request& any_request(const PlannerCall& call, uint32_t number) {
    require(call, number < call.requests_.size(), "named a request that does not exist");
    Request& request = *call.requests_[number];
    require(call, cluster(call).pod(request.pod).node() == request.node, "moved a request in a trial");
    return request;
  }
  static Request& unplaced(const PlannerCall& call, uint32_t number) {
    Request& request = any_request(call, number);
    require(call, !request.placed(), "took a request for unplaced that is placed");
    return request;
  }
  static Request& placed(const PlannerCall& call, uint32_t number) {
    Request& request = any_request(call, number);
    require(call, request.placed(), "took a request for placed that is not");
    return request;
  }
  static NodeId existing(const PlannerCall& call, hoist_node_id node) {
    require(call, cluster(call).has(NodeId(node)), "named a node that does not exist");
    return NodeId(node);
  }

  static hoist_nodes* candidates(void* context, uint32_t request) {
    hoist_nodes& nodes = static_cast<PlannerCall*>(context)->candidates_ = {};
    within(context, [&](PlannerCall& call, Plan& plan) { nodes = plan.candidates(unplaced(call, request)).raw(); });
    return &nodes;
  }
  static hoist_node_id best(void* context, uint32_t request, hoist_nodes* among) {
    return index(within(context, no_node, [&](PlannerCall& call, Plan& plan) {
      return plan.best(unplaced(call, request), Nodes(*among));
    }));
  }
  static uint32_t fits(void* context, uint32_t request, hoist_node_id node) {
    return within(context, false, [&](PlannerCall& call, Plan& plan) {
      return plan.fits(unplaced(call, request), existing(call, node));
    });
  }
  static uint32_t exhausted(void* context, uint32_t request) {
    return within(context, true,
                  [&](PlannerCall& call, Plan& plan) { return plan.is_exhausted(unplaced(call, request)); });
  }

  static void place(void* context, uint32_t number, hoist_node_id node) {
    within(context, [&](PlannerCall& call, Plan& plan) {
      Request& request = unplaced(call, number);
      plan.place(request, existing(call, node));
      if (call.caller_ != Caller::post_filter) request.planned_node = request.node;
    });
  }
  static void remove(void* context, uint32_t request) {
    // A PostFilter plugin holds marks of the trial, which must stay valid.
    within(context, [&](PlannerCall& call, Plan& plan) {
      plan.remove(placed(call, request), call.caller_ != Caller::post_filter);
    });
  }
  static uint32_t holds(void* context, uint32_t number) {
    return within(context, false, [&](PlannerCall& call, Plan& plan) {
      const Request& request = placed(call, number);
      const auto commits = [](const Participant& plugin) { return plugin.runs(Point::commit); };
      if (std::ranges::none_of(request.attempt->participants, commits)) return true;
      Trial& trial = plan.runner().trial();
      const Trial::Guard guard(trial);
      trial.remove(request.pod);
      return !plan.is_vetoed(request, request.node);
    });
  }

  static void refuse(void* context, hoist_text reason) {
    within(context, [&](PlannerCall& call, Plan&) { call.planners_.refusal = to_view(reason); });
  }
  static void scores(void* context, uint32_t request, const hoist_nodes* among, int32_t* totals) {
    within(context, [&](PlannerCall& call, Plan& plan) {
      const Nodes nodes(*among);
      if (nodes.empty()) return;
      const std::span columns = plan.runner().scores(*unplaced(call, request).attempt, nodes);
      nodes.for_each([&](NodeId node) {
        totals[index(node)] = 0;
        for (const ScoreColumn& column : columns) totals[index(node)] += column.weight * column.scaled(node);
      });
    });
  }
  static uint32_t delegate(void* context, const uint32_t* numbers, uint32_t count, uint32_t least,
                           const hoist_nodes* among) {
    return within(context, 0U, [&](PlannerCall& call, Plan& plan) {
      require(call, call.caller_ != Caller::algorithm, "delegated, which a Placement plugin cannot");
      Requests requests;
      requests.reserve(count);
      for (const uint32_t number : std::span(numbers, count)) requests.push_back(&unplaced(call, number));
      const Plan::Confinement confinement(plan, among != nullptr ? Nodes(*among) : cluster(call).nodes());
      Planners& planners = call.planners_;
      call.caller_ == Caller::post_filter ? planners.arrange(requests, least) : planners.run_algorithm(requests, least);
      return static_cast<uint32_t>(std::ranges::count_if(requests, &Request::placed));
    });
  }
  static hoist_node_id nominated_node(void* context, uint32_t request) {
    return index(
        within(context, no_node, [&](PlannerCall& call, Plan&) { return any_request(call, request).nominated_node; }));
  }
  static hoist_nodes* eviction_candidates(void* context, uint32_t request) {
    hoist_nodes& nodes = static_cast<PlannerCall*>(context)->abi_eviction_candidates_ = {};
    within(context, [&](PlannerCall& call, Plan& plan) {
      call.eviction_candidates_ = engine::eviction_candidates(plan.runner(), *unplaced(call, request).attempt);
      nodes = call.eviction_candidates_.view().raw();
    });
    return &nodes;
  }
  static const uint32_t* domains(void* context, uint32_t request) {
    const uint32_t* column = nullptr;
    within(context, [&](PlannerCall& call, Plan&) {
      Instance& plugin = *call.planners_.batch().plugin;
      const Shape& shape = plugin.view().compiled_shape(plugin, any_request(call, request).pod);
      if (const auto ask = plugin.tables().batch.domains) plugin.call(ask, shape.compiled, &column);
    });
    return column;
  }
};

PlannerCall::PlannerCall(Planners& planners, Instance& plugin, Caller caller, const Requests& requests, size_t least)
    : planners_(planners), plugin_(plugin), caller_(caller), requests_(requests) {
  // The plan numbers the replica groups of the whole batch, and the plugin is promised numbers without gaps.
  std::unordered_map<uint32_t, uint32_t> dense;
  abi_requests_.reserve(requests.size());
  for (const Request* request : requests) {
    abi_requests_.push_back(
        {index(request->pod), dense.try_emplace(request->replica_group, dense.size()).first->second});
  }
  abi_ = {.size = sizeof abi_,
          .count = static_cast<uint32_t>(requests.size()),
          .requests = abi_requests_.data(),
          .least = static_cast<uint32_t>(std::min(least, requests.size())),
          .attempts = planners.most_plans,
          .context = this,
          .candidates = PlannerApi::candidates,
          .best = PlannerApi::best,
          .fits = PlannerApi::fits,
          .exhausted = PlannerApi::exhausted,
          .place = PlannerApi::place,
          .remove = PlannerApi::remove,
          .holds = PlannerApi::holds,
          .refuse = PlannerApi::refuse,
          .scores = PlannerApi::scores,
          .delegate = PlannerApi::delegate,
          .nominated_node = PlannerApi::nominated_node,
          .eviction_candidates = PlannerApi::eviction_candidates,
          .domains = PlannerApi::domains,
          .flags = planners.terms_flags};
}

void Planners::arrange(const Requests& requests, size_t least) {
  Instance& plugin = *batch_.plugin;
  if (plugin.tables().batch.arrange == nullptr || requests.empty()) return run_algorithm(requests, least);
  PlannerCall call(*this, plugin, PlannerCall::Caller::arrange, requests, least);
  plugin.call(plugin.tables().batch.arrange, batch_.shape, call.abi());
  call.finish();
}

void Planners::run_algorithm(const Requests& requests, size_t least) {
  if (requests.empty()) return;
  PlannerCall call(*this, algorithm_, PlannerCall::Caller::algorithm, requests, least);
  algorithm_.call(algorithm_.tables().placement.plan, call.abi());
  call.finish();
  most_plans = call.abi()->attempts;
}

bool Planners::offer(Request& request, NodeId node) {
  if (!plan_.fits(request, node)) return false;
  NodeSet one;
  one.add(node);
  const Plan::Confinement confinement(plan_, one);
  run_algorithm({&request}, 1);
  if (request.placed() && request.node != node) plan_.remove(request, true);
  return request.placed();
}

}  // namespace hoist::engine
