#include "inspect/kit_cluster.hpp"

#include <hoist/abi/commit.h>

#include "manifest/store/timestamp.hpp"
#include "model/cluster.hpp"

namespace hoist::inspect {
namespace {

engine::Options as_live(engine::Options options) {
  options.mode = engine::Mode::live;
  options.pod_uid = [](const std::string& pod) { return "uid-" + pod; };
  return options;
}

bool is_a(Value object, std::string_view kind) { return object["apiVersion"] == "v1" && object["kind"] == kind; }

std::string pod_name(Value pod) {
  return engine::PodName{no_pod, pod["metadata"]["namespace"], pod["metadata"]["name"]}.text();
}

model::ObjectSpec object_spec(Value object) {
  return {object["apiVersion"], object["kind"], object["metadata"]["namespace"], object["metadata"]["name"], object};
}

}  // namespace

KitCluster::KitCluster(model::ValuePool& pool, std::span<const loader::Profile> profiles, engine::Options options)
    : pool_(pool),
      scheduler_(pool, profiles, as_live(std::move(options))),
      scheduler_name_(pool.string(profiles.front().scheduler_name)) {
  scheduler_.finish_replay();
  scheduler_.lead();
}

PodId KitCluster::add(Value object) {
  const Value metadata = object["metadata"];
  if (!is_a(object, "Pod")) {
    is_a(object, "Node") ? scheduler_.set_node({metadata["name"], object}) : scheduler_.set_object(object_spec(object));
    return no_pod;
  }
  const auto time = [](Value text, Time otherwise) {
    return manifest::parse_timestamp(text.text()).value_or(otherwise);
  };
  model::PodSpec spec{.space = metadata["namespace"],
                      .name = metadata["name"],
                      .body = pool_.with(object, {"spec", "nodeName"}, {}),
                      .node = object["spec"]["nodeName"],
                      .priority = static_cast<int32_t>(object["spec"]["priority"].integer().value_or(0)),
                      .flags = metadata["deletionTimestamp"] ? HOIST_POD_TERMINATING : 0,
                      .created = time(metadata["creationTimestamp"], now_),
                      .started = time(object["status"]["startTime"], model::never)};
  if (!spec.node) spec.body = pool_.with(spec.body, {"spec", "schedulerName"}, scheduler_name_);
  remove_pod(pod_name(object));
  Pod& pod = pods_[pod_name(object)] = {scheduler_.add_pod(spec), spec};
  pod.fate = {.node = std::string(spec.node.text()), .bound = static_cast<bool>(spec.node)};
  return pod.id;
}

bool KitCluster::remove(Value object) {
  if (is_a(object, "Pod")) {
    const bool exists = pods_.contains(pod_name(object));
    remove_pod(pod_name(object));
    return exists;
  }
  if (!is_a(object, "Node")) {
    scheduler_.remove_object(object_spec(object));
    return true;
  }
  const model::Cluster& cluster = scheduler_.cluster();
  const NodeId node = cluster.find_node(object["metadata"]["name"]);
  if (node == no_node) return false;
  while (!cluster.pods_on(node).empty()) remove_pod(scheduler_.name(cluster.pods_on(node).front()).text());
  scheduler_.remove_node(object["metadata"]["name"]);
  return true;
}

void KitCluster::remove_pod(const std::string& name) {
  const auto pod = pods_.extract(name);
  if (!pod) return;
  if (pod.mapped().binding) scheduler_.finish_binding(pod.mapped().id, "the pod was deleted");
  scheduler_.remove_pod(pod.mapped().id);
}

void KitCluster::advance_to(Time now) { scheduler_.advance_to(now_ = std::max(now_, now)); }

void KitCluster::placed(engine::Placement&& placement) {
  Pod& pod = pods_.at(placement.pod.text());
  pod.fate = {
      .node = std::string(placement.node.text()), .annotations = placement.annotations, .victims = pod.fate.victims};
  pod.binding = std::move(placement);
  pod.stage = engine::BindingStage::permit;
  pod.waiting_since.reset();
}

void KitCluster::nominated(engine::Placement&& nomination) {
  for (const engine::PodName& victim : nomination.victims) {
    pods_.at(nomination.pod.text()).fate.victims.push_back(victim.text());
    evicted(victim);
  }
}

void KitCluster::settle() {
  for (bool changed = true; changed;) {
    scheduler_.run(*this);
    collect_writes();
    changed = !leaving_.empty();
    for (const std::string& victim : std::exchange(leaving_, {})) remove_pod(victim);
    for (auto& [name, pod] : pods_) changed = (pod.binding && advance_binding(pod)) || changed;
  }
}

bool KitCluster::advance_binding(Pod& pod) {
  using Stage = engine::BindingStage;
  const engine::Placement& binding = *pod.binding;
  std::string failure = binding.failure;
  while (failure.empty() && (pod.stage != Stage::bind || !binding.bound_by.empty())) {
    pod.fate.message.clear();
    const std::string only = pod.stage == Stage::bind ? binding.bound_by : "";
    for (const engine::PermitAnswer& answer : scheduler_.ask_permits(pod.id, pod.stage, only)) {
      const std::string cause = "plugin " + answer.plugin + ": " + answer.reason;
      if (answer.decision == HOIST_PERMIT_DENY) failure = "refused by " + cause;
      if (answer.decision != HOIST_PERMIT_WAIT) continue;
      pod.waiting_since = pod.waiting_since.value_or(now_);
      pod.fate.message = "waiting for " + cause;
      if (now_ - *pod.waiting_since >= answer.timeout) failure = "gave up waiting for " + cause;
    }
    if (failure.empty() && !pod.fate.message.empty()) return false;
    if (!failure.empty() || pod.stage == Stage::bind) break;
    if (pod.stage == Stage::permit) {
      std::ranges::copy_if(binding.pre_bind, std::back_inserter(writes_.to_send), [](const engine::ApiAction& action) {
        return action.verb != engine::ApiAction::Verb::await;
      });
    }
    pod.stage = pod.stage == Stage::permit ? Stage::ready_to_bind : Stage::bind;
    pod.waiting_since.reset();
  }
  end_binding(pod, failure.empty() ? std::exchange(next_failure_, {}) : failure);
  return true;
}

void KitCluster::end_binding(Pod& pod, const std::string& failure) {
  pod.binding.reset();
  scheduler_.finish_binding(pod.id, failure);
  pod.fate.bound = failure.empty();
  if (pod.fate.bound) return;
  pod.fate = {.message = failure};
  scheduler_.update_pod(pod.id, pod.spec);
  scheduler_.back_off(pod.id, now_ + second);
}

void KitCluster::collect_writes() {
  const engine::Outbox outbox = scheduler_.take_outbox();
  std::ranges::copy(outbox.to_send, std::back_inserter(writes_.to_send));
  std::ranges::copy_if(outbox.to_keep, std::back_inserter(writes_.to_send),
                       [](const engine::ApiAction& patch) { return !patch.argument.empty(); });
  std::ranges::copy(outbox.events, std::back_inserter(writes_.events));
}

std::optional<KitCluster::Fate> KitCluster::fate(const std::string& pod) {
  const auto found = pods_.find(pod);
  if (found == pods_.end()) return std::nullopt;
  Fate fate = found->second.fate;
  if (!fate.node.empty()) return fate;
  if (engine::Unschedulable why = scheduler_.why_pending(found->second.id); why.attempted)
    fate.message = std::move(why.message);
  fate.nominated = scheduler_.cluster().spec(found->second.id).nominated.text();
  return fate;
}

}  // namespace hoist::inspect
