#pragma once

#include <vector>

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// Tentative changes to a view, which can be undone exactly. A trial answers "what if": it changes the view itself and
/// sends the plugins tentative events, where kube-scheduler would clone a node and the plugins' state.
class Trial {
 public:
  /// Its destructor undoes all changes that were made since its constructor.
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

  /// The trial has put some pod on a node where the pod does not really run. A Filter that was idle may then refuse.
  bool has_new_pods() const { return new_pods_ > 0; }
  /// Marks the nodes that the trial has changed as stale in the result cache. Call this before reading cached results.
  /// Most trials check single nodes and never read the cache, and so they cost the cache nothing.
  void invalidate_caches() {
    for (; invalidated_ < log_.size(); ++invalidated_) view_.cluster().touch_tentatively(log_[invalidated_].node);
  }

 private:
  enum class Action : uint8_t { put_back, add_new, remove, evict, nominate, clear_nomination };
  struct Entry {
    Action action;
    PodId pod;
    NodeId node;
    size_t position;
  };

  void undo_last();

  View& view_;
  std::vector<Entry> log_;
  size_t invalidated_ = 0;  ///< the entries of the log that the cache knows of
  size_t new_pods_ = 0;
};

}  // namespace hoist::engine
