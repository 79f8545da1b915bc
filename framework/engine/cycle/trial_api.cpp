#include "engine/cycle/trial_api.hpp"

#include <algorithm>
#include <utility>

#include "engine/cycle/diagnosis.hpp"
#include "engine/runtime/jobs.hpp"

namespace hoist::engine {
namespace {

/// Runs `body(scope)`. A failure is kept for when the plugin returns, and until then every call gives a zero.
template <class Body>
auto in_scope(const hoist_host* host, const Body& body) noexcept {
  TrialScope* scope = Instance::of(host).view().trial_scope;
  using Result = decltype(body(*scope));
  if (scope == nullptr || scope->failure) return Result();
  try {
    return body(*scope);
  } catch (...) {
    scope->failure = std::current_exception();
    return Result();
  }
}

void require(const hoist_host* host, bool holds, const char* fault) {
  if (!holds) throw PluginFailure("plugin " + Instance::of(host).name() + " failed: in a trial, it " + fault);
}

NodeId existing(const hoist_host* host, hoist_node_id node) {
  require(host, Instance::of(host).view().cluster().has(NodeId(node)), "named a node that does not exist");
  return NodeId(node);
}

bool is_placed(const hoist_host* host, hoist_pod_id pod) {
  const model::Cluster& cluster = Instance::of(host).view().cluster();
  require(host, cluster.has(PodId(pod)), "named a pod that does not exist");
  return cluster.pod(PodId(pod)).node() != no_node;
}

uint32_t trial_mark(const hoist_host* host) {
  return in_scope(host, [](TrialScope& scope) { return static_cast<uint32_t>(scope.runner.trial().mark()); });
}

void trial_roll_back(const hoist_host* host, uint32_t point) {
  in_scope(host, [=](TrialScope& scope) { scope.roll_back(point); });
}

void trial_remove(const hoist_host* host, hoist_pod_id pod) {
  in_scope(host, [=](TrialScope& scope) {
    require(host, is_placed(host, pod), "removed a pod that is on no node");
    scope.runner.trial().remove(PodId(pod));
  });
}

void trial_add(const hoist_host* host, hoist_pod_id pod, hoist_node_id node) {
  in_scope(host, [=](TrialScope& scope) {
    require(host, !is_placed(host, pod), "added a pod that is on a node already");
    scope.runner.trial().add(PodId(pod), existing(host, node));
  });
}

void trial_unreserve(const hoist_host* host, hoist_pod_id pod) {
  in_scope(host, [=](TrialScope& scope) {
    require(host, !is_placed(host, pod) && scope.runner.view().cluster().pod(PodId(pod)).nominated_node() != no_node,
            "released room that is not held");
    scope.runner.trial().clear_nomination(PodId(pod));
  });
}

uint32_t trial_fits(const hoist_host* host, hoist_node_id node) {
  return in_scope(host,
                  [=](TrialScope& scope) { return scope.runner.fits(*scope.attempt, existing(host, node)) ? 1U : 0U; });
}

ReasonSink pass_on(const hoist_reasons* reasons) {
  return [=](const Instance&, std::string_view reason, Nodes nodes, bool helps) {
    reasons->add(reasons->context, to_text(reason), &nodes.raw(), helps ? 1 : 0);
  };
}

void trial_explain(const hoist_host* host, hoist_node_id node, const hoist_reasons* reasons) {
  in_scope(host, [=](TrialScope& scope) {
    NodeSet one;
    one.add(existing(host, node));
    diagnose(scope.runner, *scope.attempt, one, pass_on(reasons));
  });
}

const hoist_nodes* trial_candidates(const hoist_host* host) {
  static constexpr hoist_nodes none{};
  const hoist_nodes* found = in_scope(host, [](TrialScope& scope) -> const hoist_nodes* {
    if (!scope.candidates) scope.candidates = eviction_candidates(scope.runner, *scope.attempt);
    scope.raw_candidates = scope.candidates->view().raw();
    return &scope.raw_candidates;
  });
  return found != nullptr ? found : &none;
}

uint64_t trial_memo_key(const hoist_host* host) {
  return in_scope(host, [](TrialScope& scope) {
    return scope.floor == 0 ? scope.memo_keys.of(*scope.attempt, scope.runner.view(), scope.is_fresh) : 0;
  });
}

uint32_t trial_may_evict(const hoist_host* host, hoist_pod_id victim) {
  return in_scope(host, [=](TrialScope& scope) {
    View& view = scope.runner.view();
    require(host, view.cluster().has(PodId(victim)), "named a pod that does not exist");
    // A plugin of ABI 1.0 cannot see jobs, and the committer would refuse each proposal that takes part of one.
    if (Instance::of(host).config().abi_minor == 0 && job_of(view, PodId(victim)).member_count > 1) return 0U;
    uint32_t spared = 0;
    for (const Participant& plugin : scope.attempt->participants) {
      const auto protects = plugin.instance->tables().commit.protects;
      if (spared != 0 || protects == nullptr || !plugin.runs(Point::commit)) continue;
      void* shape = view.compiled_shape(*plugin.instance, PodId(victim)).compiled;
      plugin.instance->call(protects, &view.cluster().pod(PodId(victim)).abi, shape,
                            &view.cluster().pod(scope.attempt->pod).abi, plugin.shape->compiled, &spared);
    }
    return spared == 0 ? 1U : 0U;
  });
}

/// What the plugins promise holds for the cluster as it is, and not for one that a trial has changed.
bool may_use_bounds(const TrialScope& scope) {
  return scope.runner.view().environment().options.cache && scope.runner.trial().mark() == 0;
}

const hoist_demand* trial_needs(const hoist_host* host, uint32_t* count) {
  const auto needs = in_scope(host, [](TrialScope& scope) -> std::span<const hoist_demand> {
    if (!may_use_bounds(scope)) return {};
    if (!scope.needs.empty()) return scope.needs;
    for (const Participant& plugin : scope.attempt->participants) {
      std::ranges::copy(plugin.filter_needs(), std::back_inserter(scope.needs));
    }
    return scope.needs;
  });
  *count = static_cast<uint32_t>(needs.size());
  return needs.data();
}

uint64_t trial_protection_key(const hoist_host* host) {
  return in_scope(host, [](TrialScope& scope) {
    return may_use_bounds(scope) ? scope.memo_keys.of_protection(*scope.attempt, scope.runner.view()) : 0;
  });
}

void trial_outlook(const hoist_host* host, int32_t priority, hoist_outlook* outlook) {
  outlook->refused = outlook->decided = outlook->steady = {};
  in_scope(host, [=](TrialScope& scope) {
    if (!may_use_bounds(scope)) return;
    Outlook& found = scope.outlooks.emplace_front();
    find_outlook(scope.runner, *scope.attempt, priority, scope.is_fresh, found);
    outlook->refused = found.refused.view().raw();
    outlook->decided = found.decided.view().raw();
    outlook->steady = found.steady.view().raw();
  });
}

void trial_explain_others(const hoist_host* host, const hoist_nodes* nodes, const hoist_reasons* reasons) {
  in_scope(host, [=](TrialScope& scope) {
    const NodeSet passing{Nodes(*nodes)};
    passing.view().keep(scope.runner.view().cluster().nodes());
    for (const Participant& plugin : scope.attempt->participants) {
      if (plugin.filter_needs().empty()) diagnose_filter(scope.runner, plugin, passing, pass_on(reasons));
    }
  });
}

}  // namespace

const hoist_trial trial_api{
    sizeof(hoist_trial), trial_mark,    trial_roll_back,      trial_remove,   trial_add,
    trial_fits,          trial_explain, trial_candidates,     trial_memo_key, trial_may_evict,
    trial_unreserve,     trial_needs,   trial_protection_key, trial_outlook,  trial_explain_others};

TrialScope::TrialScope(PluginRunner& its_runner, MemoKeys& keys, const Attempt& its_attempt)
    : runner(its_runner),
      memo_keys(keys),
      attempt(&its_attempt),
      floor(its_runner.trial().mark()),
      outer(std::exchange(its_runner.view().trial_scope, this)) {}

TrialScope::~TrialScope() {
  roll_back(floor);
  runner.view().trial_scope = outer;
}

void TrialScope::roll_back(size_t point) {
  runner.trial().roll_back(std::max(point, floor));
  if (after_roll_back) after_roll_back();
}

void TrialScope::finish_call() {
  roll_back(floor);
  candidates.reset();
  needs.clear();
  outlooks.clear();
  if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
}

}  // namespace hoist::engine
