#pragma once

#include <vector>

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// Tentative changes to a view, which can be undone exactly.
class Trial {
 public:
  /// Undoes, when it goes, all that was done since it was made.
  class Guard {
   public:
    explicit Guard(Trial& trial) : trial_(trial), point_(trial.mark()) {}
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { trial_.roll_back(point_); }

   private:
    Trial& trial_;
    size_t point_;
  };

  explicit Trial(View& view) : view_(view) {}

  size_t mark() const { return log_.size(); }
  void roll_back(size_t point) {
    while (log_.size() > point) undo_last();
  }

  void add(PodId pod, NodeId node);
  void remove(PodId pod);
  /// Removes a victim, whose disruption budget then counts as spent.
  void evict(PodId pod);
  void nominate(PodId pod, NodeId node);
  void clear_nomination(PodId pod);

  /// Some pod is on a node where it does not really run, so a filter that was idle may no longer be.
  bool has_arrivals() const { return arrivals_ > 0; }
  /// Call before reading cached results. Most trials never do, and so leave the caches as they were.
  void tell_caches() {
    for (; told_ < log_.size(); ++told_) view_.cluster().touch_tentatively(log_[told_].node);
  }

 private:
  enum class Action : uint8_t { add, arrive, remove, evict, nominate, clear_nomination };
  struct Entry {
    Action action;
    PodId pod;
    NodeId node;
    size_t position;
  };

  void undo_last();

  View& view_;
  std::vector<Entry> log_;
  size_t told_ = 0;
  size_t arrivals_ = 0;
};

}  // namespace hoist::engine
