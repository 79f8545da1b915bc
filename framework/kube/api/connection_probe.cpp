#include "kube/api/connection_probe.hpp"

namespace hoist::kube {

Task<> ConnectionProbe::run() {
  constexpr Duration interval = 5s;
  // On a slow link the answer may be stuck behind a large list. Dropping that list would only start it again.
  constexpr uint64_t busy_link_bytes = uint64_t{256} << 10;
  EventLoop& loop = client_.loop();
  while (true) {
    co_await loop.sleep(failures_.active() ? 1s : interval);
    Request request(Lane::control, "GET", "/livez?exclude=etcd");
    request.http.timeout = interval;
    const uint64_t bytes_before = loop.bytes_received();
    const Reply reply = co_await client_.send(std::move(request));
    // Any status will do, since the question is only whether the connection carries an answer.
    if (reply.status != 0 || loop.bytes_received() > bytes_before + busy_link_bytes) {
      failures_.succeeded();
      continue;
    }
    failures_.failed("cannot reach the API server: " + reply.describe());
    if (reply.timed_out) client_.reconnect("a probe");
  }
}

}  // namespace hoist::kube
