#pragma once

#include <functional>
#include <string>

#include "kube/api/bodies.hpp"
#include "kube/api/client.hpp"

namespace hoist::kube {

struct LeaseOptions {
  std::string space = "kube-system";
  std::string name;
  /// How long others wait after the last renewal. The holder stops writing after two thirds of it.
  std::chrono::seconds duration = 15s;
};

/// A scheduler's name, as an API server takes it for a Lease: `Cool_nodes` gives `cool-nodes`.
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
  bool won_ = false;
  Task<> task_;
};

}  // namespace hoist::kube
