#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "engine/cycle/phases.hpp"

namespace hoist::engine {

/// One pod or placeholder of a batch.
struct Request {
  bool placed() const { return node != no_node; }
  bool admitted() const { return attempt->admitted(); }

  PodId pod = no_pod;
  uint32_t replica_group = 0;  ///< dense; the same for replicas
  bool is_placeholder = false;
  Attempt* attempt = nullptr;
  NodeId nominated_node = no_node;  ///< before the plan began
  NodeId node = no_node;            ///< where the plan has placed the request
};

/// The requests of a batch, and the nodes on which they are tentatively placed.
///
/// A plan changes the view through the runner's trial, so the caller must hold a Trial::Guard from before `begin`. The
/// plan itself can still be read after the guard has undone the trial. Any member may throw PluginFailure.
class Plan {
 public:
  explicit Plan(Phases& phases) : phases_(phases), runner_(phases.runner()) {}

  /// Starts an attempt for each pod, with nothing placed and the pods' own nominations cleared. PreFilter sees each pod
  /// as if the pods before it were nominated, so a batch that is beyond its quota is refused before any node is tried.
  void begin(std::span<const PodId> pods, uint32_t least);
  /// Starts a new plan within the same attempts, for the requests that no commit has placed. PreFilter does not run.
  void begin_again();
  /// Keeps the request's replicas off the request's node, until the next `begin`.
  void ban(const Request& request) { bans_by_group_[request.replica_group].add(request.node); }

  Phases& phases() const { return phases_; }
  PluginRunner& runner() const { return runner_; }
  std::span<Request> requests() { return requests_; }
  /// The indices of the placed requests, in the order in which they were placed.
  std::span<const uint32_t> order() const { return order_; }
  uint32_t replica_groups() const { return static_cast<uint32_t>(bans_by_group_.size()); }
  /// How many more requests must be placed for the plan to be of use.
  size_t shortfall() const;
  /// Placing this request would reduce the shortfall.
  bool needs(const Request& request) const {
    return !request.placed() && (request.is_placeholder || order_.size() - placed_placeholders_ < least_);
  }
  /// The HOIST_ON_ changes that could give some request more nodes.
  uint32_t wakes_on() const { return wakes_on_; }

  /// The nodes that pass every Filter. The set is valid until the next call.
  Nodes candidates(const Request& request);
  /// The best node of `among` that Commit would accept. It may remove vetoed nodes from `among`.
  NodeId best(const Request& request, Nodes among);
  bool fits(const Request& request, NodeId node);
  /// See hoist_planner.exhausted.
  bool is_exhausted(const Request& request);
  bool is_banned(const Request& request, NodeId node) const {
    return bans_by_group_[request.replica_group].contains(node);
  }
  bool is_vetoed(const Request& request, NodeId node);

  void place(Request& request, NodeId node);
  void remove(Request& request);

  /// A state to roll back to. No request that is placed at the `mark` may be removed before the `roll_back`.
  struct Mark {
    size_t trial;
    size_t placed;
  };
  Mark mark() const { return {runner_.trial().mark(), order_.size()}; }
  void roll_back(Mark point);

  /// Adds a step with `action` for each placed request. A placeholder is always nominated.
  void add_steps(Proposal& proposal, uint32_t action) const;

 private:
  /// What the pods of one replica group agree on: their priority, and their fields in a row.
  using ReplicaKey = std::pair<int32_t, std::vector<Value>>;

  ReplicaKey replica_key(PodId pod) const;
  void reset();
  void pre_filter();
  void note_unplaced(Request& request);

  Phases& phases_;
  PluginRunner& runner_;
  std::vector<Request> requests_;
  std::deque<Attempt> attempts_;  ///< kept between batches, so that their memory is reused
  std::vector<uint32_t> order_;
  std::vector<size_t> marks_;  ///< by request: the trial's mark just after the request was placed
  std::vector<NodeSet> bans_by_group_;
  size_t least_ = 0;
  size_t placeholders_ = 0;
  size_t placed_placeholders_ = 0;
  uint32_t wakes_on_ = 0;
  NodeSet candidates_;
};

}  // namespace hoist::engine
