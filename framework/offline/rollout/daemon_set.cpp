#include <algorithm>
#include <unordered_set>
#include <utility>

#include "manifest/store/object_fields.hpp"
#include "offline/rollout/controller.hpp"

namespace hoist::offline {
namespace {

class DaemonSetController final : public Controller {
 public:
  DaemonSetController(RolloutContext& context, const manifest::AppliedWorkload& applied, size_t number)
      : Controller(context, applied, number), on_delete_(applied.spec["updateStrategy"]["type"] == "OnDelete") {
    const Value limits = applied.spec["updateStrategy"]["rollingUpdate"];
    const int64_t count = std::ssize(applied.nodes);
    surge_ = on_delete_ ? 0 : manifest::scaled_amount(limits["maxSurge"], count, true);
    unavailable_ = std::max<int64_t>(1, manifest::scaled_amount(limits["maxUnavailable"], count, true));

    std::unordered_map<Value, size_t> positions;
    for (const Value node : applied.nodes) {
      positions.emplace(node, nodes_.size());
      nodes_.push_back({node});
    }
    const std::unordered_set<Value> left_alone(applied.nodes_to_leave_alone.begin(),
                                               applied.nodes_to_leave_alone.end());
    for (const auto& pod : applied.pods) {
      if (left_alone.contains(pod.node)) continue;
      const Member member = adopt(pod);
      const auto position = positions.find(pod.node);
      Node* node = position != positions.end() ? &nodes_[position->second] : nullptr;
      std::optional<Member>* slot = node == nullptr ? nullptr : &(is_updated(member) ? node->updated : node->old);
      if (slot == nullptr || slot->has_value()) {
        unwanted_.push_back(member);
      } else {
        *slot = member;
      }
    }
  }

 private:
  struct Node {
    Value name;
    std::optional<Member> old;
    std::optional<Member> updated;
  };

  bool act() override {
    for (const Member member : std::exchange(unwanted_, {})) remove(member);
    // Once admission refuses one pod, it would refuse the next too.
    is_refused_ = false;
    for (Node& node : nodes_) {
      if (!node.old && !node.updated) create_on(node);
      // Without surge a node has one pod, and the older stays.
      if (node.old && node.updated && surge_ == 0) drop(node.updated);
    }
    if (!on_delete_) surge_ > 0 ? roll_with_surge() : roll_in_place();
    return false;
  }

  void create_on(Node& node) {
    if (!is_refused_) node.updated = create(workload().update_revision, 0, node.name);
    is_refused_ = !node.updated;
  }
  void drop(std::optional<Member>& pod) { remove(std::exchange(pod, std::nullopt).value()); }
  bool is_available(const std::optional<Member>& pod) const { return pod && runs(*pod); }

  /// The old pod goes first. A node whose new pod does not run keeps one of the turns.
  void roll_in_place() {
    int64_t turns = unavailable_;
    for (Node& node : nodes_) {
      if (is_available(node.old) || is_available(node.updated)) continue;
      --turns;
      if (node.old) drop(node.old);
    }
    for (auto node = nodes_.begin(); node != nodes_.end() && turns > 0; ++node) {
      if (!node->old) continue;
      drop(node->old);
      --turns;
    }
  }

  /// The new pod must run beside the old one.
  void roll_with_surge() {
    int64_t turns = surge_;
    for (Node& node : nodes_) {
      if (!node.old) continue;
      if (!node.updated && !is_available(node.old)) create_on(node);
      if (is_available(node.updated) || (node.updated && !is_available(node.old))) {
        drop(node.old);
      } else if (node.updated) {
        --turns;
      }
    }
    for (auto node = nodes_.begin(); node != nodes_.end() && turns > 0; ++node) {
      if (!node->old || node->updated) continue;
      create_on(*node);
      --turns;
    }
  }

  std::vector<Member> members() const override {
    std::vector<Member> all;
    for (const Node& node : nodes_) {
      if (node.old) all.push_back(*node.old);
      if (node.updated) all.push_back(*node.updated);
    }
    return all;
  }

  Goal goal() const override {
    Goal result{std::ssize(nodes_), on_delete_ ? std::ssize(nodes_) : 0};
    if (!on_delete_ && std::ranges::any_of(nodes_, [](const Node& node) { return node.old.has_value(); })) {
      result.rule = surge_ > 0 ? "with maxSurge " + std::to_string(surge_) +
                                     ", an old pod goes only when the new one runs beside it"
                               : "with maxUnavailable " + std::to_string(unavailable_) +
                                     ", no further old pod goes until a new one runs";
    }
    return result;
  }

  bool on_delete_;
  int64_t surge_ = 0;
  int64_t unavailable_ = 1;
  bool is_refused_ = false;
  std::vector<Node> nodes_;
  std::vector<Member> unwanted_;  ///< on nodes that are no longer eligible, or a second old or new pod on one node
};

}  // namespace

std::unique_ptr<Controller> make_daemon_set_controller(RolloutContext& context,
                                                       const manifest::AppliedWorkload& workload, size_t number) {
  return std::make_unique<DaemonSetController>(context, workload, number);
}

}  // namespace hoist::offline
