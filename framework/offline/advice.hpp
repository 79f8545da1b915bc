#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/scheduler.hpp"
#include "manifest/input.hpp"
#include "model/value_pool.hpp"

namespace hoist::offline {

/// A resource of which some nodes have less free than a pod asks for.
struct Shortage {
  std::string resource;
  int64_t asked = 0;
  int64_t free = 0;  ///< on `node`
  Value node;
  size_t nodes = 0;  ///< that have too little
};

/// The amounts and names behind a pod that fits nowhere.
struct Advice {
  struct Taint {
    std::string text;  ///< "key=value:effect"
    size_t nodes = 0;
  };
  struct Claim {
    std::string name;
    std::string state;
  };

  Value requests;
  std::vector<Shortage> shortages;  ///< each with the node that has the most free
  std::vector<Taint> taints;        ///< that the pod does not tolerate, the most common first
  std::vector<Claim> claims;

  /// The node that the least keeps the pod from; null if no change of the pod's spec makes it fit.
  Value nearest;
  std::vector<std::string> obstacles;  ///< on that node
  std::vector<std::string> changes;    ///< which together let the pod fit there
};

/// Finds the smallest change by experiment: it drops the pod's rules one at a time, and asks the scheduler which nodes
/// that opens. So the advice holds under any profile, and a change is only advised after the scheduler accepted it.
class Adviser {
 public:
  /// `scheduler` must have loaded `input`. It is left as it was.
  Adviser(engine::Scheduler& scheduler, model::ValuePool& pool, const manifest::Input& input);

  const Advice& advise(PodId pod);

 private:
  std::string state_of_claim(Value space, Value name) const;

  engine::Scheduler& scheduler_;
  model::ValuePool& pool_;
  const manifest::Input& input_;
  std::map<std::pair<Value, Value>, Value> claims_;
  /// Replicas get the same advice. By body.
  std::map<Value, Advice> known_;
};

}  // namespace hoist::offline
