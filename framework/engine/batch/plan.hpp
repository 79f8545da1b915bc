#pragma once

#include <deque>
#include <map>
#include <span>
#include <utility>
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
  NodeId planned_node = no_node;    ///< where the Placement plugin or `arrange` last placed the request
};

/// The requests of a batch, and the nodes on which they are tentatively placed.
///
/// A plan changes the view through the runner's trial, so the caller must hold a Trial::Guard from before `begin`. The
/// plan itself can still be read after the guard has undone the trial. Any member may throw PluginFailure.
class Plan {
 public:
  /// While it exists, only the given nodes are candidates. Confinements nest.
  class Confinement {
   public:
    Confinement(Plan& plan, Nodes nodes)
        : plan_(plan), nodes_(nodes), outer_(std::exchange(plan.confined_to_, &nodes_)) {
      if (outer_ != nullptr) nodes_.view().keep(*outer_);
    }
    Confinement(const Confinement&) = delete;
    Confinement& operator=(const Confinement&) = delete;
    ~Confinement() { plan_.confined_to_ = outer_; }

   private:
    Plan& plan_;
    NodeSet nodes_;
    const NodeSet* outer_;
  };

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
  /// The requests that PreFilter admitted and that are not placed.
  std::vector<Request*> admitted_requests();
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
  bool is_vetoed(const Request& request, NodeId node);

  void place(Request& request, NodeId node);
  /// With `may_shorten_trial`, removing the last request undoes its placement instead of logging a removal. A search
  /// takes back most of what it places, and the trial would otherwise grow with each step.
  void remove(Request& request, bool may_shorten_trial);

  using Mark = size_t;
  Mark mark() const { return runner_.trial().mark(); }
  void roll_back(Mark mark) {
    runner_.trial().roll_back(mark);
    follow_trial();
  }
  /// Undoes in the plan what was undone in the trial. Call this before the trial changes again.
  void follow_trial();

  /// Adds a step that places each placed request, or nominates it if it is a placeholder.
  void add_steps(Proposal& proposal) const;

 private:
  /// A call of `place` or `remove`, with what it takes to undo that call.
  struct Edit {
    Mark mark;  ///< just after the edit
    uint32_t request;
    NodeId removed_from;  ///< no_node for a placement
    NodeId planned_node;
    size_t position;  ///< in `order_`
  };

  void reset();
  void pre_filter();
  void allowed_nodes(const Request& request);
  void set_node(Request& request, NodeId node);

  Phases& phases_;
  PluginRunner& runner_;
  std::vector<Request> requests_;
  std::deque<Attempt> attempts_;  ///< kept between batches, so that their memory is reused
  std::vector<uint32_t> order_;
  std::vector<Edit> edits_;
  const NodeSet* confined_to_ = nullptr;
  std::vector<NodeSet> bans_by_group_;
  size_t least_ = 0;
  size_t placeholders_ = 0;
  size_t placed_placeholders_ = 0;
  uint32_t wakes_on_ = 0;
  NodeSet candidates_;
};

}  // namespace hoist::engine
