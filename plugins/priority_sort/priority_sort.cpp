#include <hoist/plugin.hpp>
#include <hoist/sorted_requests.hpp>

namespace hoist::priority_sort {

class PrioritySort {
 public:
  static constexpr auto description = "Tries pods by priority, then creation time, then order of arrival.";

  void push(PodState pod, Pod /*shape*/) { requests_.insert(Request(pod)); }
  void erase(PodState pod, Pod /*shape*/) { requests_.erase(Request(pod)); }
  static bool orders_by_age(Pod /*shape*/) { return true; }

  PodId pop() {
    if (requests_.empty()) return no_pod;
    const PodId first = requests_.front().id;
    requests_.pop_front();
    return first;
  }

 private:
  SortedRequests requests_;
};

}  // namespace hoist::priority_sort

HOIST_PLUGINS(hoist::priority_sort::PrioritySort)
