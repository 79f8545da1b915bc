#pragma once

#include <hoist/placement.hpp>
#include <hoist/replica_count.hpp>

#include "gang.hpp"

namespace hoist::gang {

/// Says which of a gang's pending members must start together.
class Terms {
 public:
  explicit Terms(Cluster cluster) : cluster_(cluster) {}

  void set(const Shape& first, BatchTerms& terms) const {
    const Gang& gang = *first.gang;
    const auto pending = static_cast<uint32_t>(terms.pods.size());
    if (gang.source == Gang::Source::task_groups) return set_for_task_groups(gang, terms);
    if (const PodGroupSpec* spec = gang.spec()) return set_for_minimum(gang, spec->min_member, spec->subgroups, terms);
    if (gang.source == Gang::Source::workload) {
      // Once the workload runs, a missing pod may have finished, so no pod waits for it.
      const uint32_t stated = first.kueue.total_count;
      const uint32_t at_start = stated > 0 ? stated : pending;
      const uint32_t later = std::min(stated, gang.running() + pending);
      return set_for_minimum(gang, gang.running() == 0 ? at_start : later, {}, terms);
    }
    if (cluster_.time_passes() || gang.api == Api::kubernetes) {
      terms.hold = gang.title + " waits for its PodGroup to be created.";
      return;
    }
    // A file may have a gang's pods without their PodGroup. The pods in the file are then the whole gang.
    terms.least = pending;
  }

  /// For a gang that runs in part, when none of its pods is known to be pending.
  void set_awaited(const Gang& gang, BatchTerms& terms) const {
    if (gang.groups == nullptr || gang.was_whole || timed_out(gang)) return;
    for (const TaskGroup& group : gang.groups->groups) {
      if (const uint32_t missing = gang.lacks(group.name, group.min_member))
        terms.add_placeholders(group.placeholder, missing);
    }
    terms.placeholders_until = gang.started + gang.groups->timeout;
  }

  bool timed_out(const Gang& gang) const {
    return cluster_.time_passes() && gang.groups != nullptr && gang.started <= cluster_.now() - gang.groups->timeout;
  }

 private:
  const Shape& shape_of(PodId pod) const { return *cluster_.shape<Shape>(pod); }

  void set_for_minimum(const Gang& gang, uint32_t wanted, std::span<const Subgroup> roles, BatchTerms& terms) const {
    const auto pending = static_cast<uint32_t>(terms.pods.size());
    const uint32_t existing = gang.running() + pending;
    const uint32_t finished = outlived(gang, terms.pods.front());
    if (existing + finished < wanted) {
      terms.hold = gang.title + " cannot start: only " + std::to_string(existing) + " of the " +
                   std::to_string(wanted) + " members that it needs exist.";
      return;
    }
    // Members that have finished will not be replaced.
    terms.least = std::min(pending, wanted - std::min(wanted, gang.running()));
    if (terms.least > 0 && terms.least < pending) put_small_members_first(terms.pods);

    std::map<Value, uint32_t> lacking;
    for (const Subgroup& role : roles) {
      if (const uint32_t count = gang.lacks(role.name, role.min_member)) lacking[role.name] = count;
    }
    if (lacking.empty()) return;
    const uint32_t needed = put_first(terms.pods, [&](PodId pod) { return take_one(lacking, shape_of(pod).role); });
    for (const Subgroup& role : roles) {
      if (lacking[role.name] <= finished) continue;
      terms.hold =
          describe_lack(gang, "task " + std::string(role.name.text()), role.min_member, lacking[role.name]) + ".";
      return;
    }
    // The algorithm knows no roles, so it gets just the members that are needed. The others follow in a round of their
    // own.
    terms.least = std::max(terms.least, needed);
    if (terms.least > 0) terms.pods = terms.pods.first(terms.least);
  }

  /// Quotas admit members in order, and preemption makes room for the first. With members of 4, 2, 2 and 2 cpus and a
  /// minimum of three, the last three are those that fit a quota of 6.
  void put_small_members_first(std::span<PodId> pods) const {
    const auto is_alike = [&](PodId pod) {
      return same_demands(cluster_.demands(pod), cluster_.demands(pods.front()));
    };
    if (std::ranges::all_of(pods, is_alike)) return;
    PodSizes sizes(cluster_);
    std::ranges::stable_sort(pods, {},
                             [&](PodId pod) { return std::pair(-int64_t{cluster_.pod(pod).priority()}, sizes(pod)); });
  }

  /// How many members ended while `pod` already existed. Those have finished, and nothing will replace them, so `pod`
  /// must not wait for them. A pod that was created as a replacement is younger than the end of the member that it
  /// replaces, and so counts none. The extra second is there because creationTimestamp is rounded down to a second.
  uint32_t outlived(const Gang& gang, PodId pod) const {
    const Time created = cluster_.pod(pod).created();
    return static_cast<uint32_t>(
        std::ranges::count_if(gang.ended, [=](const auto& end) { return end.second - second > created; }));
  }

  void set_for_task_groups(const Gang& gang, BatchTerms& terms) const {
    const TaskGroups* groups = gang.groups;
    for (const PodId pod : terms.pods) groups = groups != nullptr ? groups : shape_of(pod).groups;
    const bool late = timed_out(gang);
    if (groups == nullptr || gang.was_whole || (late && !groups->hard)) return;

    std::map<Value, uint32_t> lacking;
    for (const TaskGroup& group : groups->groups) lacking[group.name] = gang.lacks(group.name, group.min_member);
    // A pod in no task group may be the one that creates the members, as a Spark driver is. So it starts with them.
    const uint32_t needed = put_first(terms.pods, [&](PodId pod) {
      return lacking.contains(shape_of(pod).role) ? take_one(lacking, shape_of(pod).role) : gang.running() == 0;
    });
    if (needed == 0) return;

    for (const TaskGroup& group : groups->groups) {
      const uint32_t missing = lacking[group.name];
      if (missing > 0 && (late || !cluster_.time_passes())) {
        terms.hold = describe_lack(gang, "task group " + std::string(group.name.text()), group.min_member, missing) +
                     (late ? ", and its placeholders have timed out." : ".");
        return;
      }
      if (missing > 0) terms.add_placeholders(group.placeholder, missing);
    }
    terms.pods = terms.pods.first(needed);
    terms.least = needed;
    terms.placeholders_until = std::min(gang.started, cluster_.now()) + groups->timeout;
    if (gang.running() > 0 && !late && cluster_.time_passes())
      cluster_.wake(terms.pods.front(), terms.placeholders_until);
  }

  static bool take_one(std::map<Value, uint32_t>& lacking, Value role) {
    const auto found = lacking.find(role);
    return found != lacking.end() && found->second > 0 && found->second-- > 0;
  }

  /// A stable partition that asks about each pod once and in order. Returns how many pods are needed.
  template <class IsNeeded>
  static uint32_t put_first(std::span<PodId> pods, const IsNeeded& is_needed) {
    std::vector<PodId> needed;
    std::vector<PodId> others;
    for (const PodId pod : pods) (is_needed(pod) ? needed : others).push_back(pod);
    std::ranges::copy(others, std::ranges::copy(needed, pods.begin()).out);
    return static_cast<uint32_t>(needed.size());
  }

  static std::string describe_lack(const Gang& gang, const std::string& part, uint32_t wanted, uint32_t missing) {
    return gang.title + " cannot start: only " + std::to_string(wanted - missing) + " of the " +
           std::to_string(wanted) + " members of its " + part + " exist";
  }

  Cluster cluster_;
};

}  // namespace hoist::gang
