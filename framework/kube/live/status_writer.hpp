#pragma once

#include <deque>
#include <unordered_map>

#include "kube/api/event_recorder.hpp"
#include "kube/live/ledger.hpp"

namespace hoist::kube {

/// Tells users why their pods wait, and where room is held for them.
class StatusWriter {
 public:
  StatusWriter(Client& client, Ledger& ledger, EventRecorder& events)
      : client_(client), ledger_(ledger), events_(events) {}

  /// Sets PodScheduled to False, with an event, unless it says the same already. Without an `error`, the message is
  /// the engine's, worked out only when the pod's turn comes.
  void report(const PodReference& pod, std::string error = {});
  /// Sets status.nominatedNodeName to what the ledger has.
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
  Ledger& ledger_;
  EventRecorder& events_;
  std::deque<std::string> order_;  ///< the keys of `waiting_`
  std::unordered_map<std::string, Report> waiting_;
  Instant quiet_until_;
  std::array<Task<>, 4> writers_;
  TaskSet nominations_;
};

}  // namespace hoist::kube
