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
  Explainer(PluginRunner& runner, Phases& cycle) : runner_(runner), cycle_(cycle) {}

  /// For an attempt that placed nothing, on the cluster as it is now. PreFilter is not asked again.
  Unschedulable why_pending(const Attempt& attempt);
  /// Makes an attempt of its own, and commits nothing.
  Explanation explain(PodId pod);

  /// Call after any change to the cluster.
  void forget() {
    if (!messages_.empty()) messages_.clear();
  }

 private:
  std::string message(const Attempt& attempt, Proposal& proposal);
  void judge_nodes(const Attempt& attempt, Explanation& explanation);

  PluginRunner& runner_;
  Phases& cycle_;
  /// Replicas stay pending for the same reasons. By template, priority, and what PreFilter skipped.
  std::map<std::tuple<model::TemplateId, int32_t, std::vector<uint32_t>>, std::string> messages_;
};

}  // namespace hoist::engine
