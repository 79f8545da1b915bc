#include "kube/serve.hpp"

#include <csignal>

#include "kube/api/connection_probe.hpp"
#include "kube/io/log.hpp"
#include "kube/io/signals.hpp"
#include "kube/live/measures.hpp"
#include "kube/live/placer.hpp"
#include "kube/live/reloader.hpp"

namespace hoist::kube {
namespace {

class Service {
 public:
  Service(ServeOptions options, Restarter& restarter)
      : options_(std::move(options)),
        restarter_(restarter),
        client_(loop_, options_.access, options_.rate_limit),
        reloader_(loop_, cache_, metrics_, restarter, [this] { return load(); }) {
    if (options_.listen) endpoints_.emplace(loop_, *options_.listen, [this](const auto& path) { return page(path); });
    if (options_.lease) compete(*options_.lease);
    for (const loader::Profile& profile : reloader_.configuration().profiles) {
      log_info("profile " + profile.name + " takes the pods whose schedulerName is " + profile.scheduler_name);
      if (profile.scheduler_name == default_scheduler && !lease_) {
        log_warning("without --leader-elect, nothing keeps kube-scheduler from placing the same pods at the same time");
      }
    }
    credentials_check_.start();
    sweeper_.start();
  }

  Ending run() {
    for (Duration pause = 0s; poll(pause) && !stopping_;) {
      reloader_.update();
      pause = leading() ? placer_.work() : 1s;
      pass_on_writes();
      if (reloader_.busy()) pause = std::min<Duration>(pause, 10ms);
    }
    if (!lease_lost()) stop();
    if (!lease_lost_) return Ending::signalled;
    log_error("lost the lease, and stopped writing");
    return Ending::lease_lost;
  }

 private:
  /// Runs the event loop once. Returns false if the lease is lost.
  bool poll(Duration pause) {
    loop_.wait(pause, Signals::descriptor());
    if (endpoints_) endpoints_->note_progress();
    // A process that was frozen past its lease must not send the requests that it had ready.
    if (lease_lost()) return false;
    const Signals::Received signals = Signals::take();
    stopping_ = signals.stop;
    if (signals.reload && !stopping_) reloader_.reload();
    cache_.advance_clock();
    loop_.dispatch();
    if (lease_lost()) return false;
    pass_on_writes();
    return true;
  }

  /// May run on any thread.
  Configuration load() {
    Configuration configuration = options_.load();
    configuration.options.callback_requested = [this] { loop_.post([] {}); };
    configuration.options.pod_uid = [this](const std::string& pod) { return uid_of(pod_kind, pod); };
    return configuration;
  }

  std::string uid_of(const model::Kind& kind, const std::string& key) {
    const Cached* cached = cache_.observed().find(kind, key);
    return cached != nullptr ? cached->uid : "";
  }

  void pass_on_writes() {
    if (cache_.engine() == nullptr) return;
    engine::Outbox outbox = cache_.scheduler().take_outbox();
    for (engine::ApiAction& write : outbox.to_send) writes_.send(std::move(write));
    for (engine::ApiAction& patch : outbox.to_keep) writes_.keep(std::move(patch));
    for (const auto& [plugin, about, reason, note, is_warning] : outbox.events) {
      const model::Kind kind{about.api_version, about.kind};
      events_.record({.reason = Event::Reason::from_plugin,
                      .pod = {about.space, about.name, uid_of(kind, cache_key(about.space, about.name))},
                      .note = note,
                      .controller = "hoist.dev/" + plugin,
                      .kind = kind,
                      .own_reason = reason,
                      .is_warning = is_warning});
    }
    if (caught_up_) writes_.work();
  }

  bool lease_lost() { return lease_lost_ = lease_lost_ || (lease_ && lease_->lost()); }

  bool leading() {
    if (cache_.engine() == nullptr || (lease_ && !lease_->held())) return false;
    if (!caught_up_ && cache_.observed().synced(cache_.scheduler().interest())) {
      caught_up_ = true;
      log_info("scheduling");
      cache_.lead();
      cache_.advance_clock();
    }
    return caught_up_;
  }

  void compete(const LeaseOptions& lease) {
    // A watch may lag behind what the last leader wrote. A list cannot.
    lease_.emplace(client_, lease, restarter_.identity(), [this] { cache_.observed().relist(); });
  }

  void stop() {
    log_info("stopping, with " + std::to_string(placer_.busy()) + " bindings and evictions to finish");
    const auto wait_for = [this](Duration limit, const auto& finished) {
      for (const Instant end = Clock::now() + limit; !finished();) {
        if (Clock::now() > end || !poll(50ms)) return false;
      }
      return true;
    };
    if (!wait_for(20s, [this] { return placer_.busy() == 0; })) {
      log_warning("some writes are still unanswered, so the lease is left to run out");
      return;
    }
    wait_for(5s, [this] { return writes_.idle(); });
    wait_for(1s, [this] { return events_.idle(); });
    if (lease_ && wait_for(1s, [this] { return placer_.busy() == 0; })) loop_.run(lease_->release());
  }

  /// Fails if the first answer shows that the credentials are wrong. A later refusal may be temporary, so it is
  /// retried.
  Task<> check_credentials() {
    for (int failures = 1; cache_.engine() == nullptr; ++failures) {
      const Reply reply = co_await client_.get("/api");
      if (reply.unauthenticated) throw ApiError("sign in to " + client_.server().host(), reply);
      if (reply.status != 0) co_return;
      co_await loop_.sleep(backoff(failures, 200ms, 5s));
    }
  }

  /// Retries every pending pod now and then, because a plugin may depend on something that the engine cannot see.
  Task<> sweep() {
    while (true) {
      co_await loop_.sleep(options_.sweep_period);
      if (caught_up_) placer_.sweep();
    }
  }

  /// Why this replica cannot schedule, or could not if it were the leader. Empty if it is ready.
  Problems problems() {
    Problems found;
    if (stopping_) found.emplace_back("stopping");
    if (cache_.engine() == nullptr) found.emplace_back("the cluster is not listed yet");
    probe_.report(found);
    if (lease_) lease_->report(found);
    cache_.observed().report(found);
    placer_.report(found);
    return found;
  }

  Page page(std::string_view path) {
    if (path == "/healthz" || path == "/livez") return {200, "ok"};
    if (path == "/readyz") {
      std::string body;
      for (const std::string& problem : problems()) body.append(problem).append("\n");
      return body.empty() ? Page{200, "ok"} : Page{503, body};
    }
    if (path == "/metrics") {
      const std::string lease = lease_ ? options_.lease->name : "";
      return {200,
              metrics_.render({cache_, client_, events_, lease, lease_ && lease_->held(), problems().empty(),
                               restarter_.restarts()}),
              "text/plain; version=0.0.4; charset=utf-8"};
    }
    constexpr std::string_view explain = "/explain/";
    if (path != "/queues" && !path.starts_with(explain)) {
      return {404, "served here: /healthz, /readyz, /metrics, /queues, /explain/NAMESPACE/POD\n"};
    }
    if (cache_.engine() == nullptr) return {503, "the cluster is not listed yet\n"};
    if (path == "/queues") return {200, queues_page(live_measures(cache_.scheduler())), "application/json"};
    return explanation(std::string(path.substr(explain.size())));
  }

  Page explanation(const std::string& key) {
    const Cached* cached = cache_.observed().find(pod_kind, key);
    if (cached == nullptr) return {404, "there is no such pod\n"};
    if (const std::string why = cache_.why_withheld(key, *cached); !why.empty()) return {422, why + "\n"};
    const PodId pod = cache_.engine()->pod(key);
    const std::vector<PodId> pending = cache_.scheduler().pending();
    if (std::ranges::find(pending, pod) == pending.end()) return {404, "that pod is not waiting for this scheduler\n"};
    return {200, options_.explain(cache_.scheduler(), pod), "application/json"};
  }

  ServeOptions options_;
  Restarter& restarter_;
  Signals signals_;
  EventLoop loop_;
  Client client_;
  Metrics metrics_;
  AssumeCache cache_{client_, restarter_.held_pods(),
                     [this](bool gated) { metrics_.entered(gated ? "gated" : "active", "PodAdd"); }};
  EventRecorder events_{client_, host_name()};
  WriteQueue writes_{client_};
  /// A pod's FailedScheduling is repeated at every third or fourth sweep, well within the hour that an event lasts.
  Placer placer_{client_, cache_, writes_, events_, metrics_, 3 * options_.sweep_period};
  ConnectionProbe probe_{client_};
  Reloader reloader_;
  std::optional<Lease> lease_;
  Task<> credentials_check_ = check_credentials();
  Task<> sweeper_ = sweep();
  std::optional<Endpoints> endpoints_;
  bool caught_up_ = false;
  bool stopping_ = false;
  bool lease_lost_ = false;
};

}  // namespace

Ending serve(ServeOptions options, Restarter& restarter) {
  std::signal(SIGPIPE, SIG_IGN);
  return Service(std::move(options), restarter).run();
}

}  // namespace hoist::kube
