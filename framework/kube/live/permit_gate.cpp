#include "kube/live/permit_gate.hpp"

#include <hoist/abi/commit.h>

#include "kube/io/log.hpp"

namespace hoist::kube {

Task<PermitGate::Outcome> PermitGate::pass(engine::BindingStage stage, std::string only) {
  std::map<std::string, Instant> waiting_since;  // by plugin
  Outcome outcome;
  for (int round = 1; wanted_(); ++round) {
    std::string reasons;
    for (const engine::PermitAnswer& answer :
         cache_.scheduler().ask_permits(cache_.engine()->pod(pod_.key()), stage, only)) {
      const std::string cause = answer.plugin + ": " + answer.reason;
      if (answer.decision == HOIST_PERMIT_HAND_BACK) {
        outcome.handed_back = true;
      } else if (answer.decision == HOIST_PERMIT_DENY) {
        outcome.failure = answer.plugin.empty() ? answer.reason : "refused by plugin " + cause;
      } else if (Clock::now() - waiting_since.try_emplace(answer.plugin, Clock::now()).first->second >=
                 answer.timeout * 1ns) {
        outcome.failure = "gave up waiting for plugin " + cause;
      } else {
        reasons.append(reasons.empty() ? "" : "; ").append("plugin ").append(cause);
      }
    }
    if (!outcome.failure.empty() || reasons.empty()) co_return outcome;

    ++waiting_;
    // A plugin that binds the pod may be changing it, and would see a conflict.
    if (stage != engine::BindingStage::bind) co_await show("placed on " + node_ + ", and waiting for " + reasons);
    co_await client_.loop().sleep(backoff(round, 5ms, 200ms));
    --waiting_;
  }
  outcome.failure = "the pod or its node changed while the binding waited";
  co_return outcome;
}

Task<> PermitGate::show(std::string reason) {
  if (shown_ && (reason.empty() || *shown_ == reason)) co_return;
  const Cached& cached = *cache_.find(pod_);
  const Refusal condition{"WaitingForPermit", reason, cached.generation, cached.refusal == 0};
  Request request(Lane::binding, "PATCH", pod_.path() + "/status",
                  waiting_patch(pod_, cached.version, node_, condition));
  request.wanted = wanted_;
  if (!shown_) shown_.emplace();
  const Reply reply = co_await client_.send(std::move(request));
  // After a conflict or without an answer, the next round tries again.
  if (reply.status == 0 || reply.status == 409) co_return;
  if (!reply.ok() && reply.status != 404) log_warning("cannot show that " + pod_.key() + " waits: " + reply.describe());
  shown_ = reason;
}

}  // namespace hoist::kube
