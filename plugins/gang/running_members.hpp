#pragma once

#include <hoist/events.hpp>
#include <hoist/plugin_memory.hpp>

#include "membership.hpp"

namespace hoist::gang {

/// Follows which members of each gang run, and says which of them a preemptor may take alone.
class RunningMembers {
 public:
  explicit RunningMembers(Cluster cluster) : cluster_(cluster) {}

  /// For a lasting event of a member that is not terminating.
  void on_pod(const PodEvent& event, const Shape& shape) {
    Gang& gang = *shape.gang;
    event.added() ? add(gang, event.pod.id(), shape) : remove(gang, event.pod.id());
    gang.running_by_role[shape.role] += event.delta();
    note_ending(gang, shape, event);
    if (event.added()) {
      if (shape.groups != nullptr) gang.groups = shape.groups;
      gang.started = std::min({gang.started, event.pod.started(), cluster_.now()});
      gang.was_whole = gang.was_whole || gang.is_whole() || shape.fields["metadata"]["annotations"][was_whole_key];
    } else if (gang.members.empty() && !event.updated()) {
      std::tie(gang.started, gang.groups, gang.was_whole) = std::tuple(never, nullptr, false);
    }
  }

  static JobInfo describe(const Shape& shape) {
    const Gang& gang = *shape.gang;
    const auto above = [](uint32_t count, uint32_t minimum) { return count - std::min(count, minimum); };
    JobInfo job{gang.name, gang.members, above(gang.running(), minimum_of(gang, shape)), shape.role.id()};
    job.role_spare = job.spare;
    if (const PodGroupSpec* spec = gang.spec()) {
      if (spec->disrupted_whole) job.spare = 0;
      const Subgroup* role = spec->subgroup(shape.role);
      job.role_spare = std::min(job.spare, above(gang.running_as(shape.role), role != nullptr ? role->min_member : 0));
    } else if (gang.groups != nullptr) {
      // A member of no task group is taken for the driver, without which the others are of no use.
      const auto group = std::ranges::find(gang.groups->groups, shape.role, &TaskGroup::name);
      job.role_spare = group != gang.groups->groups.end() ? above(gang.running_as(shape.role), group->min_member) : 0;
    }
    return job;
  }

  /// How many members must run for the gang to be of use, whatever their roles.
  static uint32_t minimum_of(const Gang& gang, const Shape& member) {
    if (gang.source == Gang::Source::task_groups) return 0;
    if (gang.spec() != nullptr) return gang.spec()->min_member;
    return member.kueue.total_count > 0 ? member.kueue.total_count : gang.running();
  }

  void export_memory(MemoryWriter memory, const std::map<std::string, Gang>& gangs) const {
    for (const auto& [name, gang] : gangs) {
      if (gang.members.empty()) continue;
      std::vector<int64_t> numbers{gang.started, gang.was_whole ? 1 : 0};
      for (const auto& [arrival, time] : gang.ended) numbers.push_back(time);
      memory.add(gang.members.front(), memory_key, numbers);
    }
  }

  static void import_memory(Gang& gang, const MemoryNote& note) {
    if (note.key != memory_key || note.numbers.size() < 2) return;
    gang.started = std::min(gang.started, note.numbers[0]);
    gang.was_whole = gang.was_whole || note.numbers[1] != 0;
    // The keys only tell members apart, and no pod has arrived as late as these.
    for (size_t i = 2; i < note.numbers.size(); ++i) gang.ended[UINT64_MAX - i] = note.numbers[i];
  }

 private:
  static constexpr std::string_view memory_key = "gang";

  /// Rank 0 usually coordinates the others, so it stands first, and is the last to be spared.
  void add(Gang& gang, PodId pod, const Shape& shape) {
    if (positions_.size() <= index(pod)) positions_.resize(index(pod) + 1);
    positions_[index(pod)] = gang.running();
    gang.members.push_back(pod);
    if (shape.rank != Rank(0, 0)) return;
    std::swap(positions_[index(pod)], positions_[index(gang.members.front())]);
    std::swap(gang.members.back(), gang.members.front());
  }
  void remove(Gang& gang, PodId pod) {
    const uint32_t position = positions_[index(pod)];
    gang.members[position] = gang.members.back();
    positions_[index(gang.members.back())] = position;
    gang.members.pop_back();
  }

  void note_ending(Gang& gang, const Shape& shape, const PodEvent& event) const {
    if (gang.source == Gang::Source::task_groups) return;
    if (!event.added()) {
      if (!event.evicted()) gang.ended[event.pod.arrival()] = cluster_.now();
    } else if (gang.running() >= minimum_of(gang, shape)) {
      gang.ended.clear();
    } else {
      gang.ended.erase(event.pod.arrival());  // the pod did not end: it or its node was only updated
    }
  }

  Cluster cluster_;
  std::vector<uint32_t> positions_;  ///< by pod: its index in its gang's `members`
};

}  // namespace hoist::gang
