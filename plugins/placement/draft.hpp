#pragma once

#include <algorithm>
#include <hoist/placement.hpp>
#include <hoist/setup.hpp>
#include <vector>

namespace hoist::placement {

inline uint32_t read_attempts(const Setup& setup) {
  return static_cast<uint32_t>(
      setup.argument("attempts", "How often a batch is planned before a refusal at commit is final; 3 by default.")
          .integer(3, 1, 100));
}

struct Move {
  uint32_t request;
  NodeId node;
};

/// The plan so far. Both algorithms change the host's plan only through a Draft, so the two always agree.
class Draft {
 public:
  explicit Draft(Planner planner) : planner_(planner), placed_(planner.size()) {}

  Planner planner() const { return planner_; }
  const std::vector<Move>& moves() const { return moves_; }
  bool has(uint32_t request) const { return placed_[request]; }
  bool complete() const { return moves_.size() == placed_.size(); }

  void push(Move move) {
    planner_.place(move.request, move.node);
    placed_[move.request] = true;
    moves_.push_back(move);
  }
  void pop() {
    planner_.remove(moves_.back().request);
    placed_[moves_.back().request] = false;
    moves_.pop_back();
  }
  void clear() {
    while (!moves_.empty()) pop();
  }

  /// No placement has broken the constraints of an earlier one.
  bool holds() const {
    return std::ranges::all_of(moves_, [this](Move move) { return planner_.holds(move.request); });
  }

  /// Takes out the placements that later ones broke, and those that relied on them. False if there were none.
  bool drop_broken() {
    bool dropped = false;
    while (remove_broken()) {
      dropped = true;
      // The committer goes in order, so what is left must also be possible in order.
      const std::vector<Move> left = moves_;
      clear();
      for (const Move move : left) {
        if (planner_.fits(move.request, move.node)) push(move);
      }
    }
    return dropped;
  }

 private:
  /// One at a time, so that of two that exclude each other, one stays.
  bool remove_broken() {
    return std::erase_if(moves_, [this](Move move) {
             if (planner_.holds(move.request)) return false;
             planner_.remove(move.request);
             placed_[move.request] = false;
             return true;
           }) > 0;
  }

  Planner planner_;
  std::vector<Move> moves_;
  std::vector<bool> placed_;
};

}  // namespace hoist::placement
