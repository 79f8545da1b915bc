#pragma once

#include <hoist/cluster.hpp>
#include <set>
#include <tuple>

namespace hoist {

/// A request's place in line: highest priority first, then by creation, then by arrival.
struct Request {
  Request() = default;
  explicit Request(PodState pod)
      : created(pod.created()), arrival(pod.arrival()), priority(pod.priority()), id(pod.id()) {}

  bool operator<(const Request& other) const {
    return std::tie(other.priority, created, arrival) < std::tie(priority, other.created, other.arrival);
  }

  Time created = 0;
  uint64_t arrival = 0;
  int32_t priority = 0;
  PodId id = no_pod;
};

/// Requests kept in order as they arrive. Appending and taking the first are O(1), and all else O(log n).
class SortedRequests {
 public:
  bool empty() const { return requests_.empty(); }
  size_t size() const { return requests_.size(); }
  const Request& front() const { return *requests_.begin(); }

  void insert(const Request& request) { requests_.insert(requests_.end(), request); }
  void erase(const Request& request) { requests_.erase(request); }
  void pop_front() { requests_.erase(requests_.begin()); }

 private:
  std::set<Request> requests_;
};

}  // namespace hoist
