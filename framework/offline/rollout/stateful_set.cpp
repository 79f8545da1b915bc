#include <algorithm>

#include "offline/rollout/controller.hpp"

namespace hoist::offline {
namespace {

class StatefulSetController final : public Controller {
 public:
  StatefulSetController(RolloutContext& context, const manifest::AppliedWorkload& applied, size_t number)
      : Controller(context, applied, number),
        first_ordinal_(applied.spec["ordinals"]["start"].integer().value_or(0)),
        is_ordered_(applied.spec["podManagementPolicy"] != "Parallel"),
        on_delete_(applied.spec["updateStrategy"]["type"] == "OnDelete"),
        partition_(on_delete_ ? 0 : applied.spec["updateStrategy"]["rollingUpdate"]["partition"].integer().value_or(0)),
        replicas_(applied.spec["replicas"].integer().value_or(1)) {
    for (const auto& pod : applied.pods) {
      const std::string_view name = pod.name.text();
      const auto ordinal = parse_number<int64_t>(name.substr(name.rfind('-') + 1));
      if (!ordinal || name.substr(0, name.rfind('-')) != applied.name.text()) continue;
      const int64_t slot = *ordinal - first_ordinal_;
      if (slot >= 0 && slot < std::ssize(replicas_)) {
        replicas_[slot] = adopt(pod);
      } else {
        surplus_.emplace(*ordinal, adopt(pod));
      }
    }
  }

 private:
  bool act() override {
    if (create_missing() && delete_surplus() && !on_delete_) update_next();
    return false;
  }

  /// These two return whether the controller goes on to its next task.
  bool create_missing() {
    for (int64_t slot = 0; slot < std::ssize(replicas_); ++slot) {
      std::optional<Member>& replica = replicas_[slot];
      if (!replica) {
        replica =
            create(slot < partition_ ? workload().current_revision : workload().update_revision, first_ordinal_ + slot);
        if (is_ordered_ || !replica) return false;
      } else if (is_ordered_ && !runs(*replica)) {
        return false;
      }
    }
    return true;
  }

  /// Under OrderedReady the highest goes, and if that one does not run, only when all below it do.
  bool delete_surplus() {
    while (!surplus_.empty()) {
      const auto highest = std::prev(surplus_.end());
      const auto waits = [this](const auto& entry) { return !runs(entry.second); };
      if (is_ordered_ && waits(*highest) && std::any_of(surplus_.begin(), highest, waits)) return false;
      remove(highest->second);
      surplus_.erase(highest);
      if (is_ordered_) return false;
    }
    return true;
  }

  void update_next() {
    for (int64_t slot = std::ssize(replicas_) - 1; slot >= partition_; --slot) {
      const Member replica = replicas_[slot].value();
      if (!is_updated(replica)) {
        remove(replica);
        return replicas_[slot].reset();
      }
      if (!runs(replica)) return;
    }
  }

  std::vector<Member> members() const override {
    std::vector<Member> all;
    for (const std::optional<Member>& replica : replicas_) {
      if (replica) all.push_back(*replica);
    }
    for (const auto& [ordinal, member] : surplus_) all.push_back(member);
    return all;
  }

  Goal goal() const override {
    return {std::ssize(replicas_), on_delete_ ? std::ssize(replicas_) : partition_,
            is_ordered_ ? "under OrderedReady, a StatefulSet does nothing until each of its pods runs"
                        : "a StatefulSet replaces its next pod only when the last one runs"};
  }

  int64_t first_ordinal_;
  bool is_ordered_;
  bool on_delete_;
  int64_t partition_;
  std::vector<std::optional<Member>> replicas_;
  std::map<int64_t, Member> surplus_;  ///< by ordinal: the pods that the set no longer wants
};

}  // namespace

std::unique_ptr<Controller> make_stateful_set_controller(RolloutContext& context,
                                                         const manifest::AppliedWorkload& workload, size_t number) {
  return std::make_unique<StatefulSetController>(context, workload, number);
}

}  // namespace hoist::offline
