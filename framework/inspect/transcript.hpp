#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/outcome.hpp"

namespace hoist::inspect {

/// What the scheduler said to one question.
struct Answer {
  std::string question;  ///< "for pod shop/web after 12 changes"
  std::string outcome;   ///< a pod's message and victims, or where some pods went
  std::vector<NodeId> feasible;
  std::vector<int32_t> scores;  ///< one for each of `feasible`, or none
  std::vector<engine::Reason> rejected;
  bool evicts = false;
};

using Transcript = std::vector<Answer>;

/// The first thing that two transcripts of one history disagree on, in words.
struct Difference {
  std::string question;
  std::string first;
  std::string second;
};

/// `nodes` are by id.
std::optional<Difference> first_difference(const Transcript& first, const Transcript& second,
                                           const std::vector<model::NodeSpec>& nodes);

}  // namespace hoist::inspect
