#pragma once

#include <map>
#include <string>
#include <tuple>

#include "engine/cycle/phases.hpp"
#include "engine/outcome.hpp"

namespace hoist::engine {

/// Puts attempts into words and figures, for people.
class Explainer {
 public:
  explicit Explainer(Phases& phases) : runner_(phases.runner()), phases_(phases) {}

  /// The message for an attempt that placed nothing, in terms of the cluster as it is now. PreFilter does not run
  /// again.
  Unschedulable why_pending(const Attempt& attempt);
  /// Makes an attempt of its own, and commits nothing.
  Explanation explain(PodId pod);

  /// Call after any change to the cluster.
  void forget() {
    if (!messages_.empty()) messages_.clear();
  }

 private:
  std::string message(const Attempt& attempt, Proposal& proposal);
  bool needs_nodes(const Attempt& attempt);
  void filter_and_score(const Attempt& attempt, Explanation& explanation);

  PluginRunner& runner_;
  Phases& phases_;
  /// Replicas stay pending for the same reasons, so they share a message. The key is the template, the priority, and
  /// the points at which each plugin runs.
  std::map<std::tuple<model::TemplateId, int32_t, std::vector<uint32_t>>, std::string> messages_;
};

}  // namespace hoist::engine
