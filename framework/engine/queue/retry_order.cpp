#include "engine/queue/retry_order.hpp"

namespace hoist::engine {

void RetryOrder::remove(const Key& pod) {
  for (Pods* pods : {&untried_, &due_, &released_, &next_round_}) pods->erase(pod);
  end_round_if_done();
}

void RetryOrder::end_round_if_done() {
  if (!due_.empty() || !released_.empty()) return;
  ++round_;
  due_.swap(next_round_);
}

void RetryOrder::let_urgent_pod_in() {
  if (next_round_.empty() || let_in_ != no_pod) return;
  const Key& urgent = *next_round_.rbegin();
  for (const Pods* rest : {&due_, &released_}) {
    if (!rest->empty() && rest->rbegin()->priority >= urgent.priority) return;
  }
  let_in_ = urgent.id;
  due_.insert(next_round_.extract(urgent));
}

std::vector<PodId> RetryOrder::release() {
  // A gang's members are tried together, so some may have had their attempt in a round that nothing else is left in.
  end_round_if_done();
  let_urgent_pod_in();
  std::vector<PodId> pods;
  while (!due_.empty() && outranks_untried(*due_.rbegin())) {
    pods.push_back(due_.rbegin()->id);
    released_.insert(due_.extract(std::prev(due_.end())));
  }
  // Without an Order plugin, pods are tried in the order in which they are released.
  return {pods.rbegin(), pods.rend()};
}

bool RetryOrder::may_try(const Key& pod, bool retries_allowed) {
  if (untried_.contains(pod)) return true;
  if (!released_.contains(pod)) return false;
  if (!retries_allowed || !outranks_untried(pod)) {
    due_.insert(released_.extract(pod));
    return false;
  }
  if (pod.id != let_in_) let_in_ = no_pod;
  return true;
}

}  // namespace hoist::engine
