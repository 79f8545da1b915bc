#include "offline/rollout/rollout.hpp"

#include <utility>

#include "offline/rollout/controller.hpp"

namespace hoist::offline {
namespace {

using manifest::AppliedWorkload;

/// For a Job, a custom workload or a bare pod: makes the missing pods at once, and replaces none.
class CreatingController final : public Controller {
 public:
  CreatingController(RolloutContext& context, const AppliedWorkload& applied, size_t number)
      : Controller(context, applied, number) {
    for (const auto& pod : applied.pods) members_.push_back(adopt(pod));
  }

 private:
  bool act() override {
    if (std::exchange(has_acted_, true)) return false;
    for (const manifest::Replica& replica : workload().new_pods) {
      if (const std::optional<Member> member = add(replica, 0)) members_.push_back(*member);
    }
    return false;
  }
  std::vector<Member> members() const override { return members_; }
  Goal goal() const override { return {std::ssize(workload().pods) + std::ssize(workload().new_pods)}; }

  std::vector<Member> members_;
  bool has_acted_ = false;
};

std::unique_ptr<Controller> make_controller(RolloutContext& context, const AppliedWorkload& workload, size_t number) {
  switch (workload.controller) {
    case AppliedWorkload::Controller::deployment:
      return make_deployment_controller(context, workload, number);
    case AppliedWorkload::Controller::stateful_set:
      return make_stateful_set_controller(context, workload, number);
    case AppliedWorkload::Controller::daemon_set:
      return make_daemon_set_controller(context, workload, number);
    case AppliedWorkload::Controller::other:
      break;
  }
  return std::make_unique<CreatingController>(context, workload, number);
}

/// Terminating pods go, and pending pods are placed if they fit. Those that do not are no fault of the apply.
ScheduleResult come_to_rest(RolloutContext& context, const OnProgress& progress) {
  Simulation& simulation = context.simulation;
  for (uint32_t i = 0; i < simulation.pod_count(); ++i) {
    const model::PodSpec& pod = simulation[PodHandle(i)].spec;
    context.pods.emplace(std::pair(pod.space, pod.name), PodHandle(i));
    if ((pod.flags & HOIST_POD_TERMINATING) == 0) continue;
    context.reader.remove_pod(pod);
    simulation.remove(PodHandle(i));
  }
  simulation.settle(progress);
  for (const auto& [name, pod] : context.pods) simulation.leave_out(pod, simulation[pod].is_pending());
  return simulation.take_result(false);
}

}  // namespace

Rollout play_rollout(Simulation& simulation, manifest::Reader& reader, const OnProgress& progress) {
  RolloutContext context{simulation, reader};
  Rollout rollout{.before = come_to_rest(context, progress)};

  const manifest::Apply apply = reader.apply();
  for (const model::ObjectSpec& object : apply.objects) simulation.scheduler().set_object(object);
  std::vector<std::unique_ptr<Controller>> controllers;
  for (const AppliedWorkload& workload : apply.workloads)
    controllers.push_back(make_controller(context, workload, controllers.size()));

  for (bool moves = true; moves;) {
    moves = false;
    for (const auto& controller : controllers) moves = controller->sync() || moves;
    moves = simulation.settle(progress) || moves;
  }

  for (const auto& controller : controllers) rollout.workloads.push_back(controller->outcome());
  rollout.result = simulation.take_result();
  for (const auto& [name, pod] : context.pods) {
    rollout.already_pending += simulation[pod].is_pending() && simulation[pod].is_left_out ? 1 : 0;
  }
  rollout.extra = context.extra;
  rollout.warnings = apply.warnings;
  for (std::string& warning : reader.take_warnings()) rollout.warnings.push_back(std::move(warning));
  return rollout;
}

}  // namespace hoist::offline
