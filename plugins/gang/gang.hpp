#pragma once

#include <hoist/fields.hpp>
#include <map>
#include <optional>

#include "level.hpp"
#include "pod_groups.hpp"
#include "task_groups.hpp"

namespace hoist::gang {

inline constexpr Time never = INT64_MAX;

/// The members of a gang that one TopologyRule is about.
struct Scope {
  TopologyRule rule{};
  /// The rule only steers the plan, and no message speaks of it.
  bool is_hint = false;
  std::map<NodeId, int32_t> placed{};  ///< how many members each node has; trials change it too

  Hierarchy hierarchy{};
  uint64_t hierarchy_version = 0;
};

/// A required pod affinity among the members of a gang. InterPodAffinity enforces it, and the gang plans by it.
struct OwnAffinity {
  Value term;
  LabelSelector selector;
  Scope scope;
};

struct Gang {
  /// Null for task groups, for a gang that no object describes, and while the PodGroup does not exist.
  const PodGroupSpec* spec() const { return pod_groups != nullptr ? pod_groups->find(api) : nullptr; }
  uint32_t running() const { return static_cast<uint32_t>(members.size()); }
  uint32_t running_as(Value role) const {
    const auto found = running_by_role.find(role);
    return found != running_by_role.end() ? found->second : 0;
  }
  /// How many more members of a role must run before it has `min_member`.
  uint32_t lacks(Value role, uint32_t min_member) const { return min_member - std::min(min_member, running_as(role)); }
  bool is_whole() const {
    const auto has_enough = [this](const TaskGroup& group) { return lacks(group.name, group.min_member) == 0; };
    return groups != nullptr && std::ranges::all_of(groups->groups, has_enough);
  }

  enum class Source { pod_group, task_groups, workload };

  Source source;
  std::string title;  ///< such as "gang ml/train"
  Value name;         ///< the same, interned
  const PodGroups::Entry* pod_groups = nullptr;
  Api api{};

  std::vector<PodId> members{};  ///< on nodes and not terminating; trials do not change the list
  std::map<Value, uint32_t> running_by_role{};
  /// When each member ended, keyed by the member's arrival. Evicted members are left out, and the map is cleared
  /// whenever the minimum runs.
  std::map<uint64_t, Time> ended{};

  // These three are reset once no member runs. The last two are for task groups.
  Time started = never;
  const TaskGroups* groups = nullptr;
  bool was_whole = false;

  bool warned_of_priority = false;

  std::map<std::string, Scope> scopes{};
  uint64_t scopes_version = 1;  ///< grows when the PodGroup changes, which clears `scopes`
  std::optional<OwnAffinity> affinity{};
};

/// A member's place in its job: the index of its Job in a JobSet, and its own index.
using Rank = std::pair<int64_t, int64_t>;

struct Shape {
  Pod fields;
  bool never_finishes = false;
  bool is_daemon = false;

  Gang* gang = nullptr;
  Value role{};                        ///< its task, subgroup or task group
  const TaskGroups* groups = nullptr;  ///< null unless this pod has the task-groups annotation
  KueueRequest kueue{};
  std::optional<Rank> rank{};
  /// Why the pod cannot be scheduled. It is kept and not thrown, because a running member counts in any case.
  std::string fault{};

  std::vector<Scope*> scopes{};  ///< the outermost first
  uint64_t scopes_version = 0;
};

}  // namespace hoist::gang
