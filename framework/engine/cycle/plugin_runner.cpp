#include "engine/cycle/plugin_runner.hpp"

namespace hoist::engine {
namespace {

/// Whether `pod` must leave room for a pod that is nominated to the node.
bool has_precedence(const model::Cluster& cluster, PodId nominated, PodId pod) {
  const model::Pod& other = cluster.pod(nominated);
  return nominated != pod && other.node() == no_node && other.abi.priority >= cluster.pod(pod).abi.priority;
}

}  // namespace

void PluginRunner::pre_filter(PodId pod, Attempt& attempt) {
  cache_.trim();
  attempt.pod = pod;
  attempt.profile = profiles_.of(pod);
  attempt.participants.clear();
  attempt.narrowed_by.clear();
  attempt.decision = HOIST_GO_ON;
  attempt.failed = false;
  attempt.refused_by = nullptr;
  attempt.reason.clear();
  attempt.was_vetoed = false;
  attempt.wakes_on = 0;
  attempt.awaited_room = {};
  attempt.rejection = Rejection::none;
  attempt.struck_off.clear();
  attempt.postponed = false;
  if (attempt.profile == nullptr) throw PluginFailure("the pod names a scheduler that is not loaded");

  for (const EnabledPlugin& enabled : attempt.profile->plugins) {
    Shape& shape = view_.compiled_shape(*enabled.instance, pod);
    Participant plugin{enabled.instance, &shape, enabled.weight, enabled.points & ~shape.skips};
    if (plugin.runs(Point::pre_filter)) {
      ask_pre_filter(attempt, plugin);
      if (!attempt.reaches_nodes()) return;
    }
    if ((plugin.points & ~static_cast<uint32_t>(Point::pre_filter)) != 0) attempt.participants.push_back(plugin);
  }
}

void PluginRunner::ask_pre_filter(Attempt& attempt, Participant& plugin) {
  Instance& instance = *plugin.instance;
  const hoist_pre_filter& table = instance.tables().pre_filter;
  hoist_pre_filter_result result{sizeof result};
  ++instance.stats.pre_filter_calls;
  instance.call(table.pre_filter, &view_.cluster().pod(attempt.pod).abi, plugin.shape->compiled, &result);

  plugin.points &= ~(result.skips & (HOIST_SKIP_FILTER | HOIST_SKIP_SCORE));
  plugin.points |= result.skips & HOIST_SKIP_IDLE;
  if (result.alike != nullptr) plugin.alike = &instance.shape_at(result.alike);
  const uint32_t wakes_on = Attempt::any_change & ~table.sleeps_through;
  if (result.decision != HOIST_GO_ON) {
    attempt.decision = result.decision;
    attempt.refused_by = &instance;
    attempt.refused_shape = plugin.shape;
    attempt.reason = to_view(result.reason);
    attempt.wakes_on = wakes_on | (attempt.reaches_nodes() ? attempt.wakes_on : 0);
  } else if (result.nodes != nullptr) {
    NodeSet named;
    for (const hoist_node_id node : std::span(result.nodes, result.node_count)) {
      if (view_.cluster().has(NodeId(node)) && attempt.allows(NodeId(node))) named.add(NodeId(node));
    }
    attempt.allowed = std::move(named);
    attempt.narrowed_by.push_back(&instance);
    attempt.wakes_on |= wakes_on;
  }
}

void PluginRunner::allowed_nodes(const Attempt& attempt, NodeSet& nodes) const {
  if (attempt.narrowed_by.empty()) return nodes.assign(view_.cluster().nodes());
  nodes.assign(attempt.allowed);
  nodes.view().keep(view_.cluster().nodes());
}

void PluginRunner::filter_with(const Participant& plugin, Nodes nodes) {
  // Bringing a cached result up to date for all nodes costs more than filtering a node or two.
  const bool few = nodes.narrow() && view_.cluster().capacity() > block_size;
  if (const CachedResult* cached = few ? nullptr : cache_.filter(*plugin.instance, plugin.cached_shape())) {
    if (!cached->passes_all) simd::run([nodes, passing = Nodes(cached->passing)] { nodes.keep(passing); });
  } else {
    plugin.instance->filter(*plugin.shape, nodes);
  }
}

uint32_t PluginRunner::filter(const Attempt& attempt, Nodes nodes) {
  uint32_t wakes_on = HOIST_ON_NODE_CHANGE;
  for (const Participant& plugin : attempt.participants) {
    if (!filters_now(plugin, false)) continue;
    if (nodes.empty()) return wakes_on;
    filter_with(plugin, nodes);
    wakes_on |= Attempt::any_change & ~plugin.instance->tables().filter.sleeps_through;
  }
  if (view_.cluster().has_nominations()) {
    nominated_nodes_.assign(view_.cluster().nominated_nodes());
    nominated_nodes_.view().keep(nodes);
    nominated_nodes_.view().for_each([&](NodeId node) {
      if (!passes_with_nominated_pods(attempt, node)) nodes.remove(node);
    });
    wakes_on |= HOIST_ON_POD_REMOVED;
  }
  return wakes_on;
}

bool PluginRunner::passes(const Attempt& attempt, NodeId node, bool include_idle) {
  return attempt.allows(node) && passes_as_it_is(attempt, node, include_idle) &&
         (!view_.cluster().has_nominations() || passes_with_nominated_pods(attempt, node));
}

bool PluginRunner::passes_as_it_is(const Attempt& attempt, NodeId node, bool include_idle) {
  one_node_.assign(node);
  for (const Participant& plugin : attempt.participants) {
    if (!filters_now(plugin, include_idle)) continue;
    plugin.instance->filter(*plugin.shape, one_node_);
    if (!one_node_.contains(node)) return false;
  }
  return true;
}

/// As in kube-scheduler, a pod must pass both with the nominated pods and without them. It may not take the resources
/// that they wait for, and it may not rely on them for its affinity, because they may never come.
bool PluginRunner::passes_with_nominated_pods(const Attempt& attempt, NodeId node) {
  if (nominated_pods_leave_too_little(attempt, node)) return false;
  const Trial::Guard guard(trial_);
  return !add_nominated_pods(attempt, node) || passes_as_it_is(attempt, node, false);
}

/// Most pods that a nomination keeps out lack resources, which takes no trial to see.
bool PluginRunner::nominated_pods_leave_too_little(const Attempt& attempt, NodeId node) const {
  const model::Cluster& cluster = view_.cluster();
  if (cluster.nominated_pods(node).empty()) return false;
  for (const Participant& plugin : attempt.participants) {
    for (const hoist_demand& need : plugin.filter_needs()) {
      int64_t requested = need.resource->requested[index(node)];
      for (const PodId other : cluster.nominated_pods(node)) {
        if (has_precedence(cluster, other, attempt.pod))
          requested = saturating_add(requested, cluster.request(other, need.resource));
      }
      if (need.amount > need.resource->allocatable[index(node)] - requested) return true;
    }
  }
  return false;
}

bool PluginRunner::add_nominated_pods(const Attempt& attempt, NodeId node) {
  const model::Cluster& cluster = view_.cluster();
  const size_t before = trial_.mark();
  for (const PodId other : cluster.nominated_pods(node)) {
    if (has_precedence(cluster, other, attempt.pod)) trial_.add(other, node);
  }
  return trial_.mark() != before;
}

std::optional<Veto> PluginRunner::veto(const Attempt& attempt, const hoist_step& step) {
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::commit)) continue;
    const hoist_commit& table = plugin.instance->tables().commit;
    const hoist_pod* pod = &view_.cluster().pod(attempt.pod).abi;
    hoist_text refusal{};
    if (table.accept != nullptr) plugin.instance->call(table.accept, &step, pod, plugin.shape->compiled, &refusal);
    if (refusal.data != nullptr) return Veto{plugin.instance, to_view(refusal)};
    if (table.permit == nullptr || step.action != HOIST_STEP_PLACE) continue;
    hoist_permit permit{sizeof permit};
    plugin.instance->call(table.permit, pod, plugin.shape->compiled, step.node, &permit);
    if (permit.decision >= HOIST_PERMIT_DENY) return Veto{plugin.instance, to_view(permit.reason)};
  }
  return std::nullopt;
}

}  // namespace hoist::engine
