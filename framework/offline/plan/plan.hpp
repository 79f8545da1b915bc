#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "manifest/reader.hpp"
#include "offline/plan/node_types.hpp"
#include "offline/schedule.hpp"

/// `hoist plan`. Arithmetic proposes plans and bounds them, but a plan counts only once the user's own profile has
/// placed the pods in a trial.
namespace hoist::offline::planning {

/// What every kind of plan works with.
struct Context {
  model::ValuePool& pool;
  std::span<const loader::Profile> profiles;
  engine::Options options;
  manifest::Reader& reader;  ///< that made the input
  uint32_t seed = 0;
  double effort = 1;      ///< multiplies the search's budget
  OnProgress progress{};  ///< hears the number of trials so far
};

struct Plan {
  enum class Goal { add, shrink, make_room };
  struct Addition {
    Value type;
    Value like;   ///< for a pool of the cluster: the node that the new ones are modelled on
    Price price;  ///< of one node
    std::vector<Value> nodes;
  };
  struct Removal {
    Value node;
    Price price;
    size_t moves;
  };
  struct Kept {
    Value node;
    std::string reason;
  };
  struct Move {
    engine::PodName pod;
    Value from;
    Value to;
  };

  Goal goal = Goal::add;
  std::string survives;  ///< the label of --survive
  std::vector<Addition> add;
  std::vector<Removal> remove;
  std::vector<Kept> kept;  ///< the nodes that cannot be turned off, even alone
  std::vector<Move> moves;

  /// Of the added nodes, and for Goal::shrink of all nodes that the plan leaves.
  Price cost = 0;
  Price cost_before = 0;    ///< for Goal::shrink
  Price lower_bound = 0;    ///< no plan that places the same pods costs less
  size_t least_moves = 0;   ///< for Goal::make_room: the bound
  bool is_optimal = false;  ///< the plan meets its bound, or every better plan was tried
  size_t trials = 0;

  /// The placements of the plan, and the pods for which the plan does not keep its promise.
  ScheduleResult result;
  /// If pods move: their drain while the nodes to turn off are still in the cluster, cordoned.
  std::optional<ScheduleResult> cordoned;
  std::vector<model::NodeSpec> nodes;       ///< those of the input, and then the new ones
  model::Snapshot cluster;                  ///< as the plan leaves it, without the pods of `left_out`
  std::vector<manifest::Replica> left_out;  ///< pending pods that the plan is not about
  std::vector<std::string> warnings;
};

struct NodeRequest {
  bool shrink = false;
  /// Without types, a plan adds nodes from the cluster's own pools, and a shrink adds none.
  std::optional<std::vector<NodeType>> types;
  std::string survive;  ///< a label as for `drain --each`, or empty
};

/// These two need an input that was read with `interest()`. They throw InputError.
Plan plan_nodes(const Context& context, manifest::Input input, NodeRequest request);
/// `names` are pending pods or workloads, as for `select_pending`.
Plan make_room(const Context& context, manifest::Input input, std::span<const std::string> names);

}  // namespace hoist::offline::planning
