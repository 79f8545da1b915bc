#pragma once

#include <deque>
#include <unordered_map>

#include "kube/api/event_recorder.hpp"
#include "kube/live/assume_cache.hpp"

namespace hoist::kube {

/// Writes the status of pending pods: the PodScheduled condition and the nominated node.
class StatusWriter {
 public:
  /// A FailedScheduling event whose message has not changed is recorded again after `event_period`.
  StatusWriter(Client& client, AssumeCache& cache, EventRecorder& events, Duration event_period)
      : client_(client), cache_(cache), events_(events), event_period_(event_period) {}

  /// Sets PodScheduled to False, with an event, unless the condition says the same already. Without an `error`, the
  /// engine is asked for the message just before the write. Pods that have no such condition yet go first.
  void report(const PodReference& pod, std::string error = {});
  /// Reports once more on the pods that were last told to ask for no nodes.
  void report_deferred_again();
  /// Writes the pod's assumed nomination to its status. For a pod that has been placed, clears the nomination.
  void nominate(const PodReference& pod);

 private:
  struct Report {
    PodReference pod;
    std::string error;
  };

  void enqueue(const PodReference& pod);
  Task<> write_all();
  std::optional<Refusal> explain(const Report& report);
  Task<bool> write(const PodReference& pod, const Refusal& refusal);
  void record_event(const PodReference& pod, const Refusal& refusal);
  Task<> write_nomination(PodReference pod);

  Client& client_;
  AssumeCache& cache_;
  EventRecorder& events_;
  Duration event_period_;
  std::unordered_map<std::string, Report> waiting_;
  /// Each key of `waiting_` is in one of these two.
  std::deque<std::string> first_reports_;
  std::deque<std::string> updates_;
  std::unordered_map<std::string, PodReference> deferred_;
  Instant updates_resume_;
  Instant quiet_until_;
  std::array<Task<>, 4> writers_;
  TaskSet nominations_;
};

}  // namespace hoist::kube
