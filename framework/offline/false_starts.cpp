#include "offline/false_starts.hpp"

#include <algorithm>

#include "model/cluster.hpp"

namespace hoist::offline {
namespace {

/// Ends a run whose plugins evict in a circle.
constexpr int most_rounds = 100;

}  // namespace

FalseStarts::FalseStarts(engine::Scheduler& scheduler) : scheduler_(scheduler) {
  const model::Cluster& cluster = scheduler.cluster();
  for (const PodId pod : scheduler.pending()) {
    if (!scheduler.job_name(pod)) continue;
    const model::PodSpec spec = cluster.spec(pod);
    members_.emplace(Name(spec.space, spec.name), spec);
  }
  for (size_t id = 0; !members_.empty() && id < cluster.pod_id_end(); ++id) {
    const Value node = cluster.has(PodId(id)) ? cluster.pod(PodId(id)).node_name : Value();
    origins_.push_back({node, node ? scheduler.job_name(PodId(id)) : Value()});
  }
}

FalseStarts::Origin FalseStarts::origin_of(const engine::PodName& pod) const {
  return index(pod.id) < origins_.size() ? origins_[index(pod.id)] : Origin{};
}

/// A gang may evict a whole job, and later lose a spare member. That member's share of the job's pods passes to a
/// member that stays, or the result would show the job as evicted in two steps.
void FalseStarts::keep_evicted_jobs_together(std::vector<engine::Placement>& placements,
                                             const std::set<Name>& false_starts) const {
  const auto stays = [&](const engine::Placement& each) {
    return !false_starts.contains({each.pod.space, each.pod.name});
  };
  std::map<Value, engine::Placement*> last_to_evict;  // by job
  for (engine::Placement& placement : placements) {
    if (!stays(placement)) continue;
    for (const engine::PodName& victim : placement.victims) {
      if (const Value job = origin_of(victim).job) last_to_evict[job] = &placement;
    }
  }
  for (engine::Placement& placement : placements) {
    if (stays(placement)) continue;
    std::erase_if(placement.victims, [&](const engine::PodName& victim) {
      const auto heir = last_to_evict.find(origin_of(victim).job);
      if (heir != last_to_evict.end()) heir->second->victims.push_back(victim);
      return heir != last_to_evict.end();
    });
  }
}

bool FalseStarts::take_back(std::vector<engine::Placement>& placements, std::vector<engine::PodName>& evictions) {
  std::set<Name> evicted;
  std::vector<Name> in_order;  // so that the result does not depend on where the names lie in memory
  const auto is_member = [this](const engine::PodName& pod) { return members_.contains({pod.space, pod.name}); };
  const auto note_members = [&](const std::vector<engine::PodName>& victims) {
    for (const engine::PodName& victim : victims) {
      if (is_member(victim) && evicted.emplace(victim.space, victim.name).second) {
        in_order.emplace_back(victim.space, victim.name);
      }
    }
  };
  note_members(evictions);
  for (const engine::Placement& placement : placements) note_members(placement.victims);
  if (evicted.empty()) return false;
  keep_evicted_jobs_together(placements, evicted);

  // The victims of a false start stay evicted. They pass to the first later pod that may be using their room.
  std::vector<engine::PodName> orphans;
  std::vector<engine::Placement> kept;
  for (engine::Placement& placement : placements) {
    const auto was_on_its_node = [&](const engine::PodName& pod) {
      return !origin_of(pod).node || origin_of(pod).node == placement.node;
    };
    const bool ended_a_false_start = std::erase_if(placement.victims, is_member) > 0;
    if (evicted.contains({placement.pod.space, placement.pod.name})) {
      orphans.insert(orphans.end(), placement.victims.begin(), placement.victims.end());
      continue;
    }
    if (ended_a_false_start || std::ranges::any_of(orphans, was_on_its_node)) {
      placement.victims.insert(placement.victims.end(), orphans.begin(), orphans.end());
      orphans.clear();
    }
    kept.push_back(std::move(placement));
  }
  placements = std::move(kept);
  std::erase_if(evictions, is_member);
  evictions.insert(evictions.end(), orphans.begin(), orphans.end());

  for (const Name& name : in_order) scheduler_.add_pod(members_.at(name));
  return ++rounds_ < most_rounds;
}

}  // namespace hoist::offline
