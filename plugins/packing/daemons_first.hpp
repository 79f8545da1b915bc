#pragma once

#include <hoist/owners.hpp>
#include <hoist/plugin.hpp>
#include <hoist/sorted_requests.hpp>

namespace hoist::packing {

/// A DaemonSet's pod has only one node to go to, and packing would fill that node with other pods.
class DaemonsFirstSort {
 public:
  static constexpr auto description = "Tries the pods of DaemonSets first, and other pods as PrioritySort does.";

  explicit DaemonsFirstSort(Setup& setup) { setup.declare_pod_fields({owner_kinds_path}); }

  static bool compile(Pod pod) { return is_daemon(pod); }

  void push(PodState pod, bool of_daemon) { (of_daemon ? daemons_ : others_).insert(Request(pod)); }
  void erase(PodState pod, bool of_daemon) { (of_daemon ? daemons_ : others_).erase(Request(pod)); }
  static bool orders_by_age(bool of_daemon) { return !of_daemon; }

  PodId pop() {
    SortedRequests& requests = daemons_.empty() ? others_ : daemons_;
    if (requests.empty()) return no_pod;
    const PodId first = requests.front().id;
    requests.pop_front();
    return first;
  }

 private:
  SortedRequests daemons_;
  SortedRequests others_;
};

}  // namespace hoist::packing
