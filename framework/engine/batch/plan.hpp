#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "engine/cycle/plugin_runner.hpp"
#include "engine/cycle/proposal.hpp"

namespace hoist::engine {

/// One pod of a batch.
struct Request {
  bool placed() const { return node != no_node; }
  /// PreFilter let it go on to the nodes as they are.
  bool admitted() const { return !attempt->failed && attempt->decision == HOIST_GO_ON; }

  PodId pod = no_pod;
  uint32_t kind = 0;  ///< the same for replicas
  bool is_placeholder = false;
  Attempt* attempt = nullptr;
  NodeId former = no_node;  ///< where room was held for it
  NodeId node = no_node;    ///< where the plan has it
};

/// The requests of a batch, and their tentative places. It changes the view through the runner's trial, so the caller
/// guards that. Any member may throw PluginFailure.
class Plan {
 public:
  explicit Plan(PluginRunner& runner) : runner_(runner) {}

  /// Starts afresh, with nothing placed. The pods' own reservations are lifted. PreFilter judges each as if room were
  /// held for those before it, so a batch beyond a quota is refused before any node is looked at.
  void begin(std::span<const PodId> pods, uint32_t least);
  /// Keeps requests like this pod off the node, through later calls of `begin`.
  void ban(PodId pod, NodeId node) { banned_[likeness(pod)].add(node); }
  void lift_bans() { banned_.clear(); }

  PluginRunner& runner() const { return runner_; }
  std::span<Request> requests() { return requests_; }
  /// Indices of the placed requests, in the order in which they were placed.
  std::span<const uint32_t> order() const { return order_; }
  uint32_t kinds() const { return static_cast<uint32_t>(bans_by_kind_.size()); }
  /// How many more must be placed.
  size_t shortfall() const;
  /// Placing it would lessen the shortfall.
  bool needs(const Request& request) const {
    return !request.placed() && (request.is_placeholder || order_.size() - placed_placeholders_ < least_);
  }
  /// The HOIST_ON_ changes that could give some request more nodes.
  uint32_t wakes_on() const { return wakes_on_; }

  /// Holds until the next call.
  Nodes candidates(const Request& request);
  /// Removes from `among` if it meets a veto.
  NodeId best(const Request& request, Nodes among);
  bool fits(const Request& request, NodeId node);
  /// See hoist_planner.exhausted.
  bool is_exhausted(const Request& request);
  bool is_banned(const Request& request, NodeId node) const;
  bool is_vetoed(const Request& request, NodeId node);

  void place(Request& request, NodeId node);
  void remove(Request& request);

  /// What to go back to. Nothing that is placed by then may be removed in between.
  struct Point {
    size_t trial;
    size_t placed;
  };
  Point mark() const { return {runner_.trial().mark(), order_.size()}; }
  void roll_back(Point point);

  /// Adds a step with `action` for each placed request. Placeholders only ever reserve.
  void add_claims(Proposal& proposal, uint32_t action) const;

 private:
  /// What pods of one kind agree on: their priority, and their fields in a row.
  using Likeness = std::pair<int32_t, std::vector<Value>>;

  Likeness likeness(PodId pod) const;
  void pre_filter();
  void note_unplaced(Request& request);

  PluginRunner& runner_;
  std::vector<Request> requests_;
  std::deque<Attempt> attempts_;  ///< kept for their memory
  std::vector<uint32_t> order_;
  std::vector<size_t> marks_;  ///< by request: the trial's, just after it was placed
  std::map<Likeness, NodeSet> banned_;
  std::vector<const NodeSet*> bans_by_kind_;
  size_t least_ = 0;
  size_t placeholders_ = 0;
  size_t placed_placeholders_ = 0;
  uint32_t wakes_on_ = 0;
  NodeSet candidates_;
};

}  // namespace hoist::engine
