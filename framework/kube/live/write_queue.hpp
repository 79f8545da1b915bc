#pragma once

#include <deque>
#include <tuple>

#include "kube/api/object_writer.hpp"

namespace hoist::kube {

/// Sends the writes that plugins ask for through hoist_writes.
class WriteQueue {
 public:
  explicit WriteQueue(Client& client) : writer_(client, Lane::status), keeper_(client, Lane::status, 1) {}

  /// See hoist_writes for these two.
  void send(engine::ApiAction write);
  void keep(engine::ApiAction patch);
  /// Starts to send what is waiting. Call it only while this replica leads.
  void work();

  /// A write from `send` to the action's object has yet to be answered.
  bool has_write_for(const engine::ApiAction& action) const;
  bool idle() const { return in_order_.empty(); }

 private:
  using Target = std::tuple<std::string, std::string, std::string, std::string, std::string>;
  struct Kept {
    engine::ApiAction patch;
    int failures = 0;
    Instant not_before;
  };

  Task<> send_in_order();
  Task<> send_kept();
  void warn(const std::string& failure);

  ObjectWriter writer_;
  ObjectWriter keeper_;  ///< tries once, so that a patch which fails holds up no other
  std::deque<engine::ApiAction> in_order_;
  std::map<Target, Kept> kept_;
  Instant next_due_ = Instant::max();
  Instant quiet_until_;
  Task<> in_order_task_;
  Task<> kept_task_;
};

}  // namespace hoist::kube
