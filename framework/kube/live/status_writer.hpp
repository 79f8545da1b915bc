#pragma once

#include <deque>
#include <unordered_map>

#include "kube/api/event_recorder.hpp"
#include "kube/live/assume_cache.hpp"

namespace hoist::kube {

/// Writes the status of pending pods: the PodScheduled condition and the nominated node.
class StatusWriter {
 public:
  StatusWriter(Client& client, AssumeCache& cache, EventRecorder& events)
      : client_(client), cache_(cache), events_(events) {}

  /// Sets PodScheduled to False, with an event, unless the condition says the same already. Without an `error`, the
  /// engine is asked for the message just before the write.
  void report(const PodReference& pod, std::string error = {});
  /// Sets status.nominatedNodeName to the pod's assumed nomination.
  void nominate(const PodReference& pod);

 private:
  struct Report {
    PodReference pod;
    std::string error;
  };

  Task<> write_all();
  Task<bool> write(const Report& report);
  Task<> write_nomination(PodReference pod);

  Client& client_;
  AssumeCache& cache_;
  EventRecorder& events_;
  std::deque<std::string> order_;  ///< the keys of `waiting_`
  std::unordered_map<std::string, Report> waiting_;
  Instant quiet_until_;
  std::array<Task<>, 4> writers_;
  TaskSet nominations_;
};

}  // namespace hoist::kube
