#include "offline/plan/survey.hpp"

#include <cmath>
#include <set>

#include "model/cluster.hpp"
#include "offline/drain.hpp"
#include "offline/node_bound.hpp"
#include "offline/plan/disruption.hpp"

namespace hoist::offline::planning {
namespace {

uint64_t key_of(Value space, Value name) { return uint64_t{space.id()} << 32U | name.id(); }

model::FieldSet fields_of_trials(const engine::Scheduler& scheduler) {
  model::FieldSet fields = scheduler.interest().pod;
  fields.merge(drain_interest().pod);
  for (const std::string_view path : {"metadata.namespace", "spec.schedulerName", "requests"}) fields.add(path);
  return fields;
}

/// Arithmetic says nothing of a resource that no node lists, since a plugin may supply it in another way.
std::vector<Value> counted_resources(std::span<const model::PodSpec> pods, std::span<const model::NodeSpec> nodes) {
  std::set<Value> listed;
  for (const model::NodeSpec& node : nodes) {
    for (const auto [name, amount] : node.body["allocatable"].members()) listed.insert(name);
  }
  std::map<std::string_view, Value> by_name;
  for (const model::PodSpec& pod : pods) {
    for (const auto [name, amount] : pod.body["requests"].members()) {
      if (listed.contains(name)) by_name.emplace(name.text(), name);
    }
  }
  std::vector<Value> names;
  for (const auto& [text, name] : by_name) names.push_back(name);
  return names;
}

}  // namespace

std::unique_ptr<engine::Scheduler> load(const Context& context, const model::Snapshot& cluster, bool may_evict) {
  engine::Options options = context.options;
  options.post_filter = may_evict;
  auto scheduler = std::make_unique<engine::Scheduler>(context.pool, context.profiles, std::move(options));
  scheduler->load(cluster);
  return scheduler;
}

double slots(const Amounts& room, const Amounts& requests) {
  constexpr double most_slots = 1e9;
  double count = most_slots;
  for (size_t r = 0; r < room.size(); ++r) {
    if (requests[r] > 0) count = std::min(count, room[r] / requests[r]);
  }
  return std::clamp(std::floor(count), 0.0, most_slots);
}

Survey::Survey(const Context& context, manifest::Input& input, std::span<const model::NodeSpec> nodes)
    : resources(counted_resources(input.snapshot.pods, nodes)), pods_on(input.snapshot.nodes.size()) {
  std::vector<std::string> reasons = why_pods_stay(input);
  const auto scheduler = load(context, {{nodes.begin(), nodes.end()}, {}, input.snapshot.objects});

  pod_fields = fields_of_trials(*scheduler);
  std::unordered_map<Value, Value> cut_down;
  std::vector<PodId> ids;
  for (model::PodSpec& pod : input.snapshot.pods) {
    Value& body = cut_down[pod.body];
    if (!body) body = pod_fields.project(context.pool, pod.body);
    pod.body = body;
    ids.push_back(scheduler->add_pod(pod));
  }

  const model::Cluster& cluster = scheduler->cluster();
  const std::vector<uint32_t> open = scheduler->open_nodes(ids, open_sets);
  for (uint32_t i = 0; i < ids.size(); ++i) {
    const model::PodSpec& spec = input.snapshot.pods[i];
    const uint32_t node = index(cluster.pod(ids[i]).node());
    const bool is_work = !is_node_bound(input.facts[i]) && (spec.flags & HOIST_POD_TERMINATING) == 0;
    pods.push_back({node < pods_on.size() ? node : none, &amounts_of(spec.body["requests"]), open[i], none, is_work,
                    std::move(reasons[i])});
    if (node < pods_on.size()) pods_on[node].push_back(i);
    by_name_.emplace(key_of(spec.space, spec.name), i);
  }
  find_gangs(*scheduler, input);
  std::ranges::stable_sort(ids, {}, [&](PodId id) {
    return std::pair(-int64_t{cluster.pod(id).abi.priority}, cluster.pod(id).abi.created);
  });
  for (size_t i = 0; i < ids.size(); ++i)
    pods[index(ids[i])].turn = static_cast<double>(i) / static_cast<double>(ids.size());

  average_node_.resize(resources.size());
  for (size_t r = 0; r < resources.size(); ++r) {
    double owners = 0;
    cluster.nodes().for_each([&](NodeId node) {
      const double amount = amounts_of(cluster.spec(node).body["allocatable"])[r];
      if (amount > 0) average_node_[r] += (amount - average_node_[r]) / ++owners;
    });
  }
}

/// A gang is what a plugin says is one job, or what the input names as one although the profile does not know gangs.
void Survey::find_gangs(engine::Scheduler& scheduler, const manifest::Input& input) {
  std::unordered_map<uint64_t, uint32_t> numbers;
  for (uint32_t i = 0; i < pods.size(); ++i) {
    const Value job = scheduler.job_name(PodId(i));
    const Value name = job ? job : input.facts[i].gang;
    if (!name || !pods[i].is_work) continue;
    const auto [entry, is_new] = numbers.try_emplace(key_of(input.snapshot.pods[i].space, name), gangs.size());
    if (is_new) gangs.emplace_back();
    gangs[pods[i].gang = entry->second].push_back(i);
  }
}

const Amounts& Survey::amounts_of(Value amounts) {
  const auto [entry, is_new] = amounts_.try_emplace(amounts);
  for (const Value name : is_new ? std::span(resources) : std::span<Value>())
    entry->second.push_back(static_cast<double>(amounts[name].integer().value_or(0)));
  return entry->second;
}

uint32_t Survey::find(const engine::PodName& pod) const {
  const auto found = by_name_.find(key_of(pod.space, pod.name));
  return found != by_name_.end() ? found->second : none;
}

double Survey::size(uint32_t pod) const {
  double share = 0;
  for (size_t r = 0; r < resources.size(); ++r) {
    if (average_node_[r] > 0) share = std::max(share, (*pods[pod].requests)[r] / average_node_[r]);
  }
  return share;
}

}  // namespace hoist::offline::planning
