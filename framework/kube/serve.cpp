#include "kube/serve.hpp"

#include <unistd.h>

#include <csignal>

#include "kube/io/log.hpp"
#include "kube/io/signals.hpp"
#include "kube/live/placer.hpp"
#include "kube/live/reloader.hpp"

namespace hoist::kube {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

class Service {
 public:
  explicit Service(ServeOptions options)
      : options_(std::move(options)),
        client_(loop_, options_.access, options_.requests_per_second),
        reloader_(loop_, ledger_, metrics_, options_.load) {
    if (options_.listen) endpoints_.emplace(loop_, *options_.listen, [this](const auto& path) { return page(path); });
    if (options_.lease) compete(*options_.lease);
    for (const loader::Profile& profile : reloader_.configuration().profiles) {
      log_info("profile " + profile.name + " takes the pods whose schedulerName is " + profile.scheduler_name);
    }
    greeter_.start();
    sweeper_.start();
  }

  Ending run() {
    for (Duration pause = 0s; turn(pause) && !stopping_;) {
      reloader_.update();
      pause = leading() ? place() : 1s;
    }
    if (!deposed()) stop();
    if (!deposed_) return Ending::signalled;
    log_error("lost the lease, and stopped writing");
    return Ending::deposed;
  }

 private:
  /// One round of the event loop. False if the lease is lost.
  bool turn(Duration pause) {
    loop_.wait(pause, signals_.descriptor());
    // Before dispatching: a process that was frozen must not send what it had ready.
    if (deposed()) return false;
    while (const int number = signals_.next()) {
      if (number != SIGHUP) impatient_ = std::exchange(stopping_, true);
      if (!stopping_) reloader_.reload();
    }
    ledger_.advance_clock();
    loop_.dispatch();
    return !deposed();
  }

  /// Returns how long it may be until there is more to place, if the cluster does not change.
  Duration place() {
    if (placer_.work()) return 0s;
    if (placer_.saturated()) return 1s;
    return Duration(std::clamp(ledger_.scheduler().next_deadline(), ledger_.now(), ledger_.now() + second) -
                    ledger_.now());
  }

  bool deposed() { return deposed_ = deposed_ || (lease_ && lease_->lost()); }

  bool leading() {
    if (ledger_.generation() == nullptr || (lease_ && !lease_->held())) return false;
    if (!caught_up_ && ledger_.cache().synced(ledger_.scheduler().interest())) {
      caught_up_ = true;
      log_info("scheduling");
    }
    return caught_up_;
  }

  void compete(LeaseOptions& lease) {
    if (lease.name.empty()) lease.name = lease_name_for(reloader_.configuration().profiles.front().scheduler_name);
    // A watch may lag behind what the last leader wrote. A list cannot.
    lease_.emplace(client_, lease, host_name() + "_" + std::to_string(std::random_device{}()),
                   [this] { ledger_.cache().relist(); });
  }

  void stop() {
    log_info("stopping, with " + std::to_string(placer_.busy()) + " bindings and evictions to finish");
    const auto wait_for = [this](Duration limit, const auto& finished) {
      for (const Instant end = Clock::now() + limit; !finished();) {
        if (impatient_ || Clock::now() > end || !turn(50ms)) return false;
      }
      return true;
    };
    if (!wait_for(20s, [this] { return placer_.busy() == 0; })) {
      log_warning("some writes are still unanswered, so the lease is left to run out");
      return;
    }
    wait_for(1s, [this] { return events_.idle(); });
    if (lease_ && wait_for(1s, [this] { return placer_.busy() == 0; })) loop_.run(lease_->release());
  }

  /// Fails if the first answer shows that the credentials are wrong. Any later refusal may pass, and is waited out.
  Task<> greet() {
    for (int failures = 1; ledger_.generation() == nullptr; ++failures) {
      const Reply reply = co_await client_.get("/api");
      if (reply.unauthenticated) throw ApiError("sign in to " + client_.server().host(), reply);
      if (reply.status != 0) co_return;
      co_await loop_.sleep(backoff(failures, 200ms, 5s));
    }
  }

  /// A plugin may depend on something that the engine cannot see change.
  Task<> sweep() {
    while (true) {
      co_await loop_.sleep(5min);
      if (!caught_up_) continue;
      for (const PodId pod : ledger_.scheduler().pending()) ledger_.scheduler().wake(pod);
    }
  }

  Page page(std::string_view path) {
    const bool listed = ledger_.generation() != nullptr;
    if (path == "/healthz" || path == "/livez") return {200, "ok"};
    if (path == "/metrics") {
      const std::string lease = lease_ ? options_.lease->name : "";
      return {200, metrics_.render({ledger_, client_, events_, lease, lease_ && lease_->held()}),
              "text/plain; version=0.0.4; charset=utf-8"};
    }
    constexpr std::string_view explain = "/explain/";
    if (path != "/readyz" && !path.starts_with(explain)) {
      return {404, "served here: /healthz, /readyz, /metrics, /explain/NAMESPACE/POD\n"};
    }
    if (!listed || stopping_) return {503, listed ? "stopping\n" : "the cluster is not listed yet\n"};
    if (path == "/readyz") return {200, "ok"};

    const PodId pod = ledger_.generation()->pod(std::string(path.substr(explain.size())));
    const std::vector<PodId> pending = ledger_.scheduler().pending();
    if (std::find(pending.begin(), pending.end(), pod) == pending.end()) {
      return {404, pod == no_pod ? "there is no such pod\n" : "that pod is not waiting for this scheduler\n"};
    }
    return {200, options_.explain(ledger_.scheduler(), pod), "application/json"};
  }

  ServeOptions options_;
  Signals signals_;
  EventLoop loop_;
  Client client_;
  Metrics metrics_;
  Ledger ledger_{client_};
  EventRecorder events_{client_, host_name()};
  Placer placer_{client_, ledger_, events_, metrics_};
  Reloader reloader_;
  std::optional<Lease> lease_;
  Task<> greeter_ = greet();
  Task<> sweeper_ = sweep();
  std::optional<Endpoints> endpoints_;
  bool caught_up_ = false;
  bool stopping_ = false;
  bool impatient_ = false;  ///< told to stop a second time
  bool deposed_ = false;
};

}  // namespace

Ending serve(ServeOptions options) {
  std::signal(SIGPIPE, SIG_IGN);
  return Service(std::move(options)).run();
}

}  // namespace hoist::kube
