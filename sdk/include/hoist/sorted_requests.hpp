#pragma once

#include <algorithm>
#include <hoist/cluster.hpp>
#include <map>
#include <utility>
#include <vector>

namespace hoist {

/// A pending pod's sort key: highest priority first, then by creation time, then by arrival.
struct Request {
  Request() = default;
  explicit Request(PodState pod)
      : created(pod.created()), arrival(pod.arrival()), priority(pod.priority()), id(pod.id()) {}

  bool operator<(const Request& other) const {
    if (priority != other.priority) return priority > other.priority;
    return created != other.created ? created < other.created : arrival < other.arrival;
  }

  Time created = 0;
  uint64_t arrival = 0;
  int32_t priority = 0;
  PodId id = no_pod;
};

/// Keeps requests sorted as they arrive. Appending and taking the first request are O(1), and all else is O(log n).
///
/// The requests are stored in short sorted runs, and a tree finds the run. The tree has one entry for each run, so it
/// is small enough to stay in the CPU cache, and memory is allocated once for a run and not once for a request. The
/// last run is kept outside the tree, so a short queue needs no tree at all.
class SortedRequests {
 public:
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  const Request& front() const { return *(runs_.empty() ? last_ : runs_.begin()->second).begin(); }

  void insert(const Request& request) {
    ++size_;
    const auto place = find(request);
    Run& run = place == runs_.end() ? last_ : place->second;
    run.insert(request);
    if (run.size() < longest_run) return;
    // When requests come in order, the lower run will get no more, so it is left full. Otherwise both halves need
    // space.
    const bool appended = place == runs_.end() && !(request < run.back());
    Run lower = run.split(appended ? run.size() : run.size() / 2);
    const Request bound = lower.back();
    runs_.emplace_hint(place, bound, std::move(lower));
  }

  /// Does nothing if the request is not in the queue.
  void erase(const Request& request) {
    const auto place = find(request);
    Run& run = place == runs_.end() ? last_ : place->second;
    size_ -= run.erase(request) ? 1 : 0;
    if (run.size() == 0 && place != runs_.end()) runs_.erase(place);
  }

  void pop_front() {
    --size_;
    if (runs_.empty()) return last_.pop_front();
    Run& run = runs_.begin()->second;
    run.pop_front();
    if (run.size() == 0) runs_.erase(runs_.begin());
  }

 private:
  static constexpr size_t longest_run = 64;

  class Run {
   public:
    size_t size() const { return items_.size() - taken_; }
    const Request* begin() const { return items_.data() + taken_; }
    const Request& back() const { return items_.back(); }

    void pop_front() { ++taken_; }

    void insert(const Request& request) {
      if (items_.size() == items_.capacity()) items_.erase(items_.begin(), items_.begin() + std::exchange(taken_, 0));
      items_.push_back(request);
      // One pass that compares and shifts reads memory in order, which a binary search would not.
      Request* hole = &items_.back();
      for (const Request* first = begin(); hole != first && request < hole[-1]; --hole) *hole = hole[-1];
      *hole = request;
    }

    bool erase(const Request& request) {
      const auto found = std::lower_bound(items_.begin() + taken_, items_.end(), request);
      if (found == items_.end() || request < *found) return false;
      items_.erase(found);
      return true;
    }

    /// Removes the first `count` requests, and returns them as a run.
    Run split(size_t count) {
      Run lower;
      lower.items_.reserve(longest_run);
      lower.items_.assign(begin(), begin() + count);
      items_.erase(items_.begin(), items_.begin() + std::exchange(taken_, 0) + static_cast<ptrdiff_t>(count));
      return lower;
    }

   private:
    std::vector<Request> items_;
    ptrdiff_t taken_ = 0;  ///< how many items were popped from the front
  };

  /// Each run's key is an upper bound on its requests. No run in the tree is empty.
  using Runs = std::map<Request, Run>;

  /// The run that the request belongs in. runs_.end() stands for last_.
  Runs::iterator find(const Request& request) {
    if (runs_.empty() || runs_.rbegin()->first < request) return runs_.end();
    return runs_.begin()->first < request ? runs_.lower_bound(request) : runs_.begin();
  }

  Runs runs_;
  Run last_;
  size_t size_ = 0;
};

}  // namespace hoist
