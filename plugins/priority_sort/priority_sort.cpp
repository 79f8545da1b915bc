#include <hoist/owners.hpp>
#include <hoist/plugin.hpp>
#include <hoist/sorted_requests.hpp>

namespace hoist::priority_sort {

class PrioritySort {
 public:
  static constexpr auto description = "Tries pods by priority, then creation time, then order of arrival.";

  explicit PrioritySort(Setup& setup)
      : daemons_first_(setup.argument("daemonsFirst", "Tries DaemonSets' pods before all others; false by default.")
                           .boolean(false)) {
    if (daemons_first_) setup.declare_pod_fields({owner_kinds_path});
  }

  void push(PodState pod, Pod shape) { requests_.insert(request_of(pod, shape)); }
  void erase(PodState pod, Pod shape) { requests_.erase(request_of(pod, shape)); }

  PodId pop() {
    if (requests_.empty()) return no_pod;
    const PodId first = requests_.front().id;
    requests_.pop_front();
    return first;
  }

 private:
  Request request_of(PodState pod, Pod shape) const {
    Request request(pod);
    if (daemons_first_ && is_daemon(shape)) request.priority = INT32_MAX;
    return request;
  }

  bool daemons_first_;
  SortedRequests requests_;
};

}  // namespace hoist::priority_sort

HOIST_PLUGINS(hoist::priority_sort::PrioritySort)
