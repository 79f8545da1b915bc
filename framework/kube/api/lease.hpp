#pragma once

#include <functional>
#include <string>

#include "kube/api/bodies.hpp"
#include "kube/api/client.hpp"
#include "kube/api/failure_streak.hpp"

namespace hoist::kube {

/// The schedulerName of kube-scheduler's pods.
inline constexpr std::string_view default_scheduler = "default-scheduler";

struct LeaseOptions {
  std::string space = "kube-system";
  std::string name;
  Duration duration = 15s;        ///< how long the others wait after the last renewal
  Duration renew_deadline = 10s;  ///< how long the holder goes on writing after it began its last successful renewal
  Duration retry_period = 2s;     ///< the longest pause between two tries

  /// Scales all three times, in the proportions of their defaults.
  void set_duration(Duration time) {
    duration = time;
    renew_deadline = time * 2 / 3;
    retry_period = time * 2 / 15;
  }
};

/// The default name of a scheduler's Lease: `Cool_nodes` gives `cool-nodes`. `default-scheduler` gives the name of
/// kube-scheduler's Lease, so that the two never take the same pods at the same time.
std::string lease_name_for(std::string scheduler_name);

/// Competes for a Lease, renews it, and lets the client write only while it is held.
class Lease {
 public:
  Lease(Client& client, LeaseOptions options, std::string identity, std::function<void()> acquired);

  bool held() const { return won_ && Clock::now() < deadline_; }
  /// The Lease was held, and then taken by another or not renewed in time. This replica never holds it again.
  bool lost() const { return won_ && !held(); }
  /// Stops competing. If the Lease is held, clears its holder, so that a standby can take over at once.
  Task<> release();
  void report(Problems& problems) const { failures_.report(problems); }

 private:
  Task<> compete();
  Task<> try_to_hold();
  Task<Reply> call(const char* method, std::string body);
  void observe(const Reply& reply);
  void hold_from(Instant start);

  Client& client_;
  LeaseOptions options_;
  std::string identity_;
  std::function<void()> acquired_;
  std::string object_;  ///< as last seen; empty if there is none
  LeaseRecord record_;
  Instant changed_;  ///< when we saw `record_` change: the holder's clock is not to be trusted
  Instant deadline_;
  FailureStreak failures_;
  bool won_ = false;
  Task<> task_;
};

}  // namespace hoist::kube
