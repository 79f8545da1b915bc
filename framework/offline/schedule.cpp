#include "offline/schedule.hpp"

#include "offline/false_starts.hpp"
#include "offline/stopwatch.hpp"

namespace hoist::offline {
namespace {

class Collector final : public engine::Listener {
 public:
  Collector(ScheduleResult& result, size_t total, const OnProgress& progress)
      : result_(result), total_(total), progress_(progress) {
    result_.placements.reserve(total);
  }

  void placed(engine::Placement&& placement) override {
    result_.placements.push_back(std::move(placement));
    advance();
  }
  void nominated(engine::Placement&& nomination) override {
    for (const engine::PodName& victim : nomination.victims) evicted(victim);
  }
  void evicted(const engine::PodName& pod) override { result_.evictions.push_back(pod); }
  void left_pending(engine::Unschedulable&& pod) {
    result_.unschedulable.push_back(std::move(pod));
    advance();
  }

 private:
  void advance() const {
    if (progress_) progress_(result_.placements.size() + result_.unschedulable.size(), total_);
  }

  ScheduleResult& result_;
  size_t total_;
  const OnProgress& progress_;
};

}  // namespace

std::vector<engine::PodName> all_evicted(const ScheduleResult& result) {
  std::vector<engine::PodName> pods = result.evictions;
  for (const engine::Placement& placement : result.placements)
    pods.insert(pods.end(), placement.victims.begin(), placement.victims.end());
  return pods;
}

std::vector<manifest::Patch> patches_of(std::span<const engine::Placement> placements) {
  std::vector<manifest::Patch> patches;
  for (const engine::Placement& placement : placements) {
    for (const engine::PreBindAction& action : placement.pre_bind) {
      if (action.verb != engine::PreBindAction::Verb::patch) continue;
      patches.push_back({action.api_version, action.kind, action.space, action.name, action.argument});
    }
  }
  return patches;
}

void add_refused(ScheduleResult& result, std::span<const manifest::Replica> refused) {
  for (const manifest::Replica& replica : refused) {
    result.unschedulable.push_back({{no_pod, replica.pod.space, replica.pod.name}, replica.refusal});
  }
}

ScheduleResult schedule(engine::Scheduler& scheduler, const OnProgress& progress) {
  ScheduleResult result;
  const Stopwatch stopwatch;
  Collector collector(result, scheduler.pending().size(), progress);
  FalseStarts false_starts(scheduler);
  do {
    scheduler.run(collector);
  } while (false_starts.take_back(result.placements, result.evictions));
  for (const PodId pod : scheduler.pending()) collector.left_pending(scheduler.why_pending(pod));
  result.schedule_seconds = stopwatch.seconds();

  result.stats = scheduler.stats();
  result.resources = scheduler.resource_use();
  result.measures = scheduler.measures();
  return result;
}

}  // namespace hoist::offline
