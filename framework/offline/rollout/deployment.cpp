#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "manifest/store/object_fields.hpp"
#include "offline/rollout/controller.hpp"

namespace hoist::offline {
namespace {

/// A Deployment's spec, with its defaults filled in and its percentages worked out.
struct Strategy {
  explicit Strategy(Value spec)
      : replicas(spec["replicas"].integer().value_or(1)),
        recreates(spec["strategy"]["type"] == "Recreate"),
        is_paused(spec["paused"].is_true()) {
    if (recreates) return;
    const Value limits = spec["strategy"]["rollingUpdate"];
    surge = limits["maxSurge"] ? manifest::scaled_amount(limits["maxSurge"], replicas, true) : (replicas + 3) / 4;
    unavailable =
        limits["maxUnavailable"] ? manifest::scaled_amount(limits["maxUnavailable"], replicas, false) : replicas / 4;
    unavailable = std::min(replicas, surge == 0 && unavailable == 0 ? 1 : unavailable);
  }

  int64_t replicas;
  bool recreates;
  bool is_paused;
  int64_t surge = 0;
  int64_t unavailable = 0;
};

/// The Deployment controller sets the size of each ReplicaSet, and the ReplicaSet controller makes or deletes the pods.
class DeploymentController final : public Controller {
 public:
  DeploymentController(RolloutContext& context, const manifest::AppliedWorkload& applied, size_t number)
      : Controller(context, applied, number), strategy_(applied.spec), sets_(applied.revisions) {
    for (const auto& pod : applied.pods) {
      sets_[pod.revision].pods.push_back(adopt(pod));
      ++sets_[pod.revision].size;
    }
    // A lone set that lacks pods, as when an autoscaler's number was raised, is about to make them.
    const bool lacks_pods = std::ranges::count_if(sets_, &ReplicaSet::size) == 1 && total_size() < strategy_.replicas;
    is_scaled_ = applied.spec_before && (lacks_pods || Strategy(applied.spec_before).replicas != strategy_.replicas);
  }

 private:
  struct ReplicaSet {
    int64_t size = 0;  ///< its spec.replicas, which admission may keep it from reaching
    std::vector<Member> pods;
  };

  bool act() override {
    const bool resized = resize();
    for (size_t revision = 0; revision < sets_.size(); ++revision) reconcile(revision);
    return resized;
  }

  bool resize() {
    // Under Recreate, scaling the old set first would only make pods that go again at once.
    const bool scales = std::exchange(is_scaled_, false) && (!strategy_.recreates || strategy_.is_paused);
    if (scales && scale_in_proportion()) return true;
    if (strategy_.is_paused) return false;
    if (strategy_.recreates) return recreate();
    return resize_new_set() || shrink_old_sets();
  }

  ReplicaSet& new_set() { return sets_[workload().update_revision]; }
  int64_t total_size() const {
    return std::accumulate(sets_.begin(), sets_.end(), int64_t{0},
                           [](int64_t sum, const ReplicaSet& set) { return sum + set.size; });
  }
  int64_t available(const ReplicaSet& set) const {
    return std::ranges::count_if(set.pods, [this](Member member) { return runs(member); });
  }
  static bool set_size(ReplicaSet& set, int64_t size) { return std::exchange(set.size, size) != size; }

  /// A change of `replicas` goes to the sets that have pods before any rolling does. The largest sets get theirs first.
  bool scale_in_proportion() {
    std::vector<ReplicaSet*> active;
    for (ReplicaSet& set : sets_) {
      if (set.size > 0) active.push_back(&set);
    }
    if (active.size() <= 1) return !active.empty() && set_size(*active.front(), strategy_.replicas);

    const Strategy before(workload().spec_before);
    const int64_t allowed = strategy_.replicas > 0 ? strategy_.replicas + strategy_.surge : 0;
    const double ratio =
        static_cast<double>(allowed) / static_cast<double>(std::max<int64_t>(1, before.replicas + before.surge));
    int64_t left = allowed - total_size();
    if (left == 0) return false;
    if (left > 0) std::ranges::reverse(active);
    std::ranges::stable_sort(active, std::greater{}, &ReplicaSet::size);
    for (ReplicaSet* set : active) {
      const int64_t share = std::llround(static_cast<double>(set->size) * ratio) - set->size;
      const int64_t change = left == 0 ? 0 : (left > 0 ? std::min(share, left) : std::max(share, left));
      set->size += change;
      left -= change;
    }
    active.front()->size = std::max<int64_t>(0, active.front()->size + left);
    return true;
  }

  bool recreate() {
    bool shrank = false;
    for (ReplicaSet& set : sets_) shrank = (&set != &new_set() && set_size(set, 0)) || shrank;
    return shrank || set_size(new_set(), strategy_.replicas);
  }

  bool resize_new_set() {
    const int64_t room = std::max<int64_t>(0, strategy_.replicas + strategy_.surge - total_size());
    return set_size(new_set(), std::min(new_set().size + room, strategy_.replicas));
  }

  /// Old pods that do not run go first, and then running ones as far as enough stay available.
  bool shrink_old_sets() {
    const int64_t before = total_size();
    const int64_t least_available = strategy_.replicas - strategy_.unavailable;
    int64_t spare = before - least_available - (new_set().size - available(new_set()));
    if (spare <= 0 || before == new_set().size) return false;
    const auto shrink = [&](const auto& most_of) {
      for (ReplicaSet& set : sets_) {
        const int64_t count = &set == &new_set() ? 0 : std::max<int64_t>(0, std::min(spare, most_of(set)));
        set.size -= count;
        spare -= count;
      }
    };
    shrink([this](const ReplicaSet& set) { return set.size - available(set); });
    spare = -least_available;
    for (const ReplicaSet& set : sets_) spare += available(set);
    shrink([](const ReplicaSet& set) { return set.size; });
    return total_size() != before;
  }

  void reconcile(size_t revision) {
    ReplicaSet& set = sets_[revision];
    while (std::ssize(set.pods) < set.size) {
      const std::optional<Member> member = create(revision);
      if (!member) return;
      set.pods.push_back(*member);
    }
    if (std::ssize(set.pods) == set.size) return;
    move_surplus_to_end(set);
    for (; std::ssize(set.pods) > set.size; set.pods.pop_back()) remove(set.pods.back());
  }

  /// A ReplicaSet deletes first the pods that have no node, have not started, are not ready, are cheap to delete, share
  /// a node with the most pods of the Deployment, and are young. It never asks whose room would help a pending pod.
  void move_surplus_to_end(ReplicaSet& set) {
    for (auto& [node, count] : on_node_) count = 0;
    for (const ReplicaSet& each : sets_) {
      for (const Member member : each.pods) ++on_node_[pod_of(member).spec.node];
    }
    using Rank = std::tuple<bool, bool, bool, int64_t, int64_t, Time, Time, PodHandle>;
    std::vector<Rank> ranks;
    ranks.reserve(set.pods.size());
    for (const Member member : set.pods) {
      const auto& [spec, facts, id, is_left_out, evictions] = pod_of(member);
      ranks.emplace_back(!runs(member), facts.is_starting, !facts.is_ready, -int64_t{facts.deletion_cost},
                         on_node_[spec.node], spec.started, spec.created, member.pod);
    }
    std::ranges::nth_element(ranks, ranks.begin() + set.size);
    for (size_t i = 0; i < ranks.size(); ++i) set.pods[i].pod = std::get<PodHandle>(ranks[i]);
  }

  std::vector<Member> members() const override {
    std::vector<Member> all;
    for (const ReplicaSet& set : sets_) all.insert(all.end(), set.pods.begin(), set.pods.end());
    std::ranges::sort(all, {}, &Member::pod);
    return all;
  }

  Goal goal() const override {
    Goal result{strategy_.replicas};
    if (strategy_.is_paused) {
      result.rule = "the Deployment is paused";
    } else if (total_size() > sets_[workload().update_revision].size) {
      result.rule = "with maxSurge " + std::to_string(strategy_.surge) + " and maxUnavailable " +
                    std::to_string(strategy_.unavailable) + ", no further old pod goes until a new one runs";
    }
    return result;
  }

  Strategy strategy_;
  std::vector<ReplicaSet> sets_;  ///< by revision
  bool is_scaled_ = false;
  /// How many of the pods each node has. It is kept between steps only to spare the allocations.
  std::unordered_map<Value, int64_t> on_node_;
};

}  // namespace

std::unique_ptr<Controller> make_deployment_controller(RolloutContext& context,
                                                       const manifest::AppliedWorkload& workload, size_t number) {
  return std::make_unique<DeploymentController>(context, workload, number);
}

}  // namespace hoist::offline
