#pragma once

#include "offline/plan/move_trials.hpp"

namespace hoist::offline::planning {

struct MoveChoice {
  std::optional<std::vector<Plan::Move>> moves;  ///< none if no moves were found
  bool is_exhaustive = false;                    ///< every smaller set of moves was tried
};

/// Few moves after which the targets fit. No set of moves is smaller than `bound`.
MoveChoice search_moves(const Context& context, std::span<const model::NodeSpec> nodes,
                        std::span<const uint32_t> targets, Room& room, MoveTrials& trials, size_t bound);

}  // namespace hoist::offline::planning
