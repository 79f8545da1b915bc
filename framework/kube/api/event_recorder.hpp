#pragma once

#include <array>
#include <deque>

#include "kube/api/bodies.hpp"

namespace hoist::kube {

/// Sends events when nothing more urgent waits. Past its bound, the oldest are dropped.
class EventRecorder {
 public:
  static constexpr size_t most_waiting = 16'384;

  /// `instance` tells this replica from others.
  EventRecorder(Client& client, std::string instance) : client_(client), instance_(std::move(instance)) {}

  void record(Event event);
  bool idle() const;
  uint64_t dropped() const { return dropped_; }

 private:
  Task<> send_all();

  Client& client_;
  std::string instance_;
  std::deque<Event> waiting_;
  uint64_t dropped_ = 0;
  Instant quiet_until_;
  std::array<Task<>, 4> senders_;
};

}  // namespace hoist::kube
