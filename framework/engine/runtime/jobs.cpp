#include "engine/runtime/jobs.hpp"

#include <map>
#include <set>

namespace hoist::engine {

hoist_job job_of(View& view, PodId pod) {
  hoist_job job{sizeof job};
  for (Instance* plugin : view.job_plugins()) {
    const Tables& tables = plugin->tables();
    Shape& shape = view.shape(*plugin, view.cluster().pod(pod).template_id);
    try {
      plugin->compile(shape);
    } catch (const PluginFailure&) {
      continue;  // the plugin has not counted a pod that it cannot read, so the pod is in none of its jobs
    }
    try {
      uint32_t runs_forever = 0;
      if (tables.batch.runs_forever != nullptr) plugin->call(tables.batch.runs_forever, shape.compiled, &runs_forever);
      if (tables.jobs.describe != nullptr && job.member_count == 0 && job.name == nullptr) {
        const hoist_time earlier = job.evictable_from;
        plugin->call(tables.jobs.describe, &view.cluster().pod(pod).abi, shape.compiled, &job);
        job.evictable_from = std::max(job.evictable_from, earlier);
      }
      job.flags |= runs_forever != 0 ? HOIST_JOB_RUNS_FOREVER : 0;
    } catch (const PluginFailure& failure) {
      view.log(HOIST_LOG_ERROR, failure.what());
      return {.size = sizeof job, .evictable_from = model::never};
    }
  }
  return job;
}

PodId find_partial_eviction(View& view, std::span<const PodId> victims) {
  struct Losses {
    PodId first;
    uint32_t member_count;
    uint32_t count = 0;
    std::map<uint32_t, uint32_t> by_role{};
    bool beyond_spare = false;
  };
  if (view.job_plugins().empty()) return no_pod;
  std::map<hoist_pod_id, Losses> by_job;
  for (const PodId victim : std::set(victims.begin(), victims.end())) {
    const hoist_job job = job_of(view, victim);
    if (job.member_count == 0 || view.cluster().pod(victim).is_terminating()) continue;
    Losses& losses = by_job.try_emplace(job.members[0], Losses{victim, job.member_count}).first->second;
    losses.beyond_spare |= ++losses.count > job.spare;
    losses.beyond_spare |= ++losses.by_role[job.role] > job.role_spare;
  }
  for (const auto& [job, losses] : by_job) {
    if (losses.beyond_spare && losses.count < losses.member_count) return losses.first;
  }
  return no_pod;
}

}  // namespace hoist::engine
