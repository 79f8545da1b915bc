#include "offline/rollout/controller.hpp"

namespace hoist::offline {
namespace {

std::string describe(std::string_view verb, const std::vector<Value>& pods) {
  if (pods.empty()) return "";
  const std::string others = pods.size() > 1 ? " and " + std::to_string(pods.size() - 1) + " more" : "";
  return std::string(verb).append(" ").append(pods.front().text()).append(others);
}

}  // namespace

bool Controller::sync() {
  created_.clear();
  deleted_.clear();
  const bool changed = act();
  if (created_.empty() && deleted_.empty()) return changed;
  ++outcome_.steps;
  outcome_.last_step = describe("deleted", deleted_) + (created_.empty() || deleted_.empty() ? "" : ", ") +
                       describe("created", created_);
  return true;
}

Controller::Member Controller::adopt(const manifest::AppliedWorkload::Pod& pod) {
  const PodHandle handle = context_.pods.at({workload_.space, pod.name});
  context_.simulation.leave_out(handle, false);
  return {handle, pod.revision};
}

std::optional<Controller::Member> Controller::create(size_t revision, int64_t ordinal, Value node) {
  return add(context_.reader.make_pod({number_, revision, ordinal, node}), revision);
}

std::optional<Controller::Member> Controller::add(const manifest::Replica& replica, size_t revision) {
  for (const model::ObjectSpec& object : replica.objects) context_.simulation.scheduler().set_object(object);
  if (!replica.refusal.empty()) {
    refused_ = {{no_pod, replica.pod.space, replica.pod.name}, replica.refusal};
    return std::nullopt;
  }
  if (workload_.controller != manifest::AppliedWorkload::Controller::other) refused_.reset();
  for (ExtraRequests* extra : {&outcome_.extra, &context_.extra}) extra->count(replica.pod.body["requests"], 1);
  created_.push_back(replica.pod.name);
  return Member{context_.simulation.add(replica), revision};
}

void Controller::remove(Member member) {
  const model::PodSpec& spec = pod_of(member).spec;
  for (ExtraRequests* extra : {&outcome_.extra, &context_.extra}) extra->count(spec.body["requests"], -1);
  deleted_.push_back(spec.name);
  context_.reader.remove_pod(spec);
  context_.simulation.remove(member.pod);
}

WorkloadOutcome Controller::outcome() {
  WorkloadOutcome result = outcome_;
  const Goal wanted = goal();
  result.name = engine::PodName{no_pod, workload_.space, workload_.name}.text();
  result.kind = workload_.kind;
  result.replicas = wanted.replicas;
  std::optional<Member> waiting;
  std::optional<Member> evicted;
  for (const Member member : members()) {
    if (runs(member)) {
      ++(is_updated(member) ? result.updated : result.old);
    } else if (pod_of(member).is_pending()) {
      ++result.pending;
      if (!waiting || (is_updated(member) && !is_updated(*waiting))) waiting = member;
    } else {
      evicted = member;
    }
  }
  result.is_complete =
      result.pending == 0 && result.updated + result.old == result.replicas && result.old <= wanted.old_allowed;
  if (result.is_complete) return result;
  result.rule = wanted.rule;
  result.blocked_pod = refused_;
  if (evicted) result.blocked_pod = {pod_of(*evicted).name(), "it was evicted, and is not made again"};
  if (waiting) result.blocked_pod = context_.simulation.scheduler().why_pending(pod_of(*waiting).id);
  return result;
}

}  // namespace hoist::offline
