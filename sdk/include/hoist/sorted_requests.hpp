#pragma once

#include <algorithm>
#include <hoist/cluster.hpp>
#include <map>
#include <utility>
#include <vector>

namespace hoist {

/// A request's place in line: highest priority first, then by creation, then by arrival.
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

/// Requests kept in order as they arrive. Appending and taking the first are O(1), and all else O(log n).
///
/// They lie in short sorted runs. A tree finds the run, so it is small enough to stay in the cache, and memory is
/// allocated by the run and not by the request. The last run is outside the tree, and is all that a short line needs.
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
    // Appends leave full runs behind them. Any other order must find room in both parts.
    const bool appended = place == runs_.end() && !(request < run.back());
    Run lower = run.split(appended ? run.size() : run.size() / 2);
    const Request bound = lower.back();
    runs_.emplace_hint(place, bound, std::move(lower));
  }

  /// Does nothing if it is not here.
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

    /// Takes the first `count` out.
    Run split(size_t count) {
      Run lower;
      lower.items_.reserve(longest_run);
      lower.items_.assign(begin(), begin() + count);
      items_.erase(items_.begin(), items_.begin() + std::exchange(taken_, 0) + static_cast<ptrdiff_t>(count));
      return lower;
    }

   private:
    std::vector<Request> items_;
    ptrdiff_t taken_ = 0;  ///< from the front
  };

  /// By an upper bound on what each holds. None is empty.
  using Runs = std::map<Request, Run>;

  /// The end stands for the last run.
  Runs::iterator find(const Request& request) {
    if (runs_.empty() || runs_.rbegin()->first < request) return runs_.end();
    return runs_.begin()->first < request ? runs_.lower_bound(request) : runs_.begin();
  }

  Runs runs_;
  Run last_;
  size_t size_ = 0;
};

}  // namespace hoist
