#pragma once

#include <deque>
#include <unordered_set>

#include "offline/plan/plan.hpp"

namespace hoist::offline::planning {

/// A node that a plan may add, with what it brings.
struct NewNode {
  model::NodeSpec spec;
  std::vector<manifest::Daemon> daemons;
  std::vector<model::ObjectSpec> objects;  ///< its CSINode and ResourceSlices
};

/// Makes the nodes TYPE-new-0, TYPE-new-1 and so on as they are asked for. It skips the names that the input has.
class NewNodes {
 public:
  NewNodes(const Context& context, const model::Snapshot& cluster);

  /// The reference stays valid.
  const NewNode& get(const NodeType& type, size_t number);

 private:
  struct Series {
    std::deque<NewNode> nodes;
    size_t next_suffix = 0;
  };

  void allocate_for_daemons(NewNode& node) const;

  const Context& context_;
  std::vector<model::ObjectSpec> objects_;
  std::unordered_set<Value> taken_;
  std::map<Value, Series> by_type_;
};

}  // namespace hoist::offline::planning
