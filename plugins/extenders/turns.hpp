#pragma once

#include <hoist/cluster.hpp>
#include <map>
#include <tuple>

#include "objects.hpp"

namespace hoist::extenders {

/// Gives each extender one pod at a time, as kube-scheduler does. An extender that books devices in its filter relies
/// on that.
class Turns {
 public:
  explicit Turns(Cluster cluster) : cluster_(cluster) {}

  /// Returns null if the pod now has all of its extenders to itself. Otherwise returns one that is busy, and wakes
  /// the pod when its turn has come.
  const Extender* take(PodState pod, const Shape& shape) {
    for (const Extender* extender : shape.extenders) {
      if (!lines_[extender].busy) continue;
      lines_[extender].waiting.emplace(-int64_t{pod.priority()}, pod.arrival(), pod.id());
      return extender;
    }
    for (const Extender* extender : shape.extenders) {
      lines_[extender].busy = true;
      lines_[extender].waiting.erase({-int64_t{pod.priority()}, pod.arrival(), pod.id()});
    }
    return nullptr;
  }

  /// Wakes only the next pod of each line, since waking all would cost an attempt for each pair of pods.
  void release(const Shape& shape) {
    for (const Extender* extender : shape.extenders) {
      Line& line = lines_[extender];
      line.busy = false;
      if (line.waiting.empty()) continue;
      cluster_.wake(std::get<PodId>(line.waiting.extract(line.waiting.begin()).value()));
      cluster_.set_timer(line.idle_from = cluster_.now() + second / 10);
    }
  }

  /// The pod that was woken has not come, because it is gone or no longer fits. So all others get their chance.
  void on_timer(Time now) {
    for (auto& [extender, line] : lines_) {
      if (line.busy || now < line.idle_from) continue;
      for (const Place& place : std::exchange(line.waiting, {})) cluster_.wake(std::get<PodId>(place));
    }
  }

 private:
  using Place = std::tuple<int64_t, uint64_t, PodId>;
  struct Line {
    bool busy = false;
    Time idle_from = 0;
    std::set<Place> waiting;
  };

  Cluster cluster_;
  std::map<const Extender*, Line> lines_;
};

}  // namespace hoist::extenders
