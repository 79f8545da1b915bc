#pragma once

#include <functional>
#include <map>
#include <string>

#include "kube/api/credentials.hpp"
#include "kube/api/throttle.hpp"

namespace hoist::kube {

struct Request {
  Request(Lane its_lane, std::string method, std::string path, std::string body = {});

  Lane lane;
  HttpRequest http;
  /// How many times the request is sent while no answer or a server error comes. Above 1, it must be idempotent.
  int tries = 1;
  /// Asked just before each sending. False withdraws the request.
  std::function<bool()> wanted;
  /// Takes each line of a successful reply as it comes. False ends the request.
  std::function<bool(std::string_view)> read_line;
};

struct Reply {
  bool ok() const { return status / 100 == 2 && error.empty(); }
  /// What went wrong, for a person.
  std::string describe() const;

  int status = 0;  ///< 0 if there was no answer
  std::string body;
  std::string error;
  /// The server refused the client's credentials, or the client refused the server's certificate.
  bool unauthenticated = false;
  bool timed_out = false;
  /// A write that got no clear answer may still take effect until then.
  Instant in_doubt_until;
};

/// Sends requests to the API server: through the throttle, with current credentials, and again after a Retry-After.
class Client {
 public:
  /// Throws InputError if the credentials cannot be read.
  Client(EventLoop& loop, Access access, RateLimit limit);

  Task<Reply> send(Request request);
  Task<Reply> get(std::string path) { return send(Request(Lane::control, "GET", std::move(path))); }

  /// Outside the control lane, no write starts after `last_start`, and the server is told to drop it by `last_end`.
  void fence_writes(Instant last_start, Instant last_end);

  /// Call this when `what`, such as "a probe", got no answer. Fails every request in flight and closes every
  /// connection, so that the requests are sent again on new ones.
  void reconnect(const std::string& what);
  uint64_t reconnects() const { return reconnects_; }

  EventLoop& loop() const { return loop_; }
  double rate() const { return throttle_.rate(); }
  const Server& server() const { return server_; }
  /// Requests so far, by method and status.
  const std::map<std::pair<std::string, int>, uint64_t>& counts() const { return counts_; }

 private:
  struct Attempt;
  Task<Attempt> send_once(const Request& request);
  Task<> receive(Transfer& transfer, const Request& request, Attempt& attempt);
  void refresh_authority();

  EventLoop& loop_;
  Server server_;
  Credentials credentials_;
  Throttle throttle_;
  Instant next_authority_check_;
  uint64_t reconnects_ = 0;
  Instant last_write_start_ = Instant::max();
  Instant last_write_end_ = Instant::max();
  std::map<std::pair<std::string, int>, uint64_t> counts_;
};

}  // namespace hoist::kube
