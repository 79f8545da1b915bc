#pragma once

#include "kube/api/client.hpp"
#include "kube/api/failure_streak.hpp"

namespace hoist::kube {

/// Notices a connection that stays open but carries nothing, and has the client drop it.
///
/// TCP keep-alive cannot notice one: a load balancer that has lost its backend still acknowledges every packet. With
/// HTTP/2 all requests share that connection, so a watch that is started again would only hang again. The probe is a
/// request on the same connection, to a path that the API server answers at once however busy it is.
class ConnectionProbe {
 public:
  explicit ConnectionProbe(Client& client) : client_(client), task_(run()) { task_.start(); }

  void report(Problems& problems) const { failures_.report(problems); }

 private:
  Task<> run();

  Client& client_;
  FailureStreak failures_;
  Task<> task_;
};

}  // namespace hoist::kube
