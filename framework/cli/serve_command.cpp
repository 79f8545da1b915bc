#include <algorithm>
#include <cmath>
#include <sstream>

#include "cli/flags.hpp"
#include "cli/logging.hpp"
#include "document/document.hpp"
#include "kube/serve.hpp"
#include "loader/serve_settings.hpp"
#include "model/input_error.hpp"
#include "report/explanation.hpp"

namespace hoist::cli {
namespace {

std::string explain_as_json(engine::Scheduler& scheduler, PodId pod) {
  std::ostringstream out;
  report::JsonWriter json(out);
  report::write_json(json, scheduler, scheduler.explain(pod));
  return out.str();
}

class Serve final : public Command {
 public:
  void describe(Options& options) override {
    cluster_.describe(options);
    profiles_.describe(options);
    options.push_back({"--scheduler-name", &scheduler_name_,
                       "The spec.schedulerName that the first profile answers to, in place of its own", "NAME"});
    options.push_back({.names = "--qps",
                       .target = &qps_,
                       .help = "Writes to the API server a second, and in one burst; 200 by default",
                       .value_name = "N",
                       .least = 0.1});
    options.push_back({"--listen", &listen_,
                       "Serve /healthz, /readyz, /metrics, /queues and /explain on PORT (loopback), :PORT or HOST:PORT",
                       "ADDR"});
    options.push_back(
        {"--leader-elect", &leader_elect_, "Schedule only while holding a Lease, and stand by until then"});
    options.push_back({"--lease-name", &lease_name_,
                       "By default the first profile's scheduler name, or kube-scheduler for default-scheduler",
                       "NAME"});
    options.push_back({"--lease-namespace", &lease_space_, "Where the Lease is; kube-system by default", "NAME"});
    options.push_back({.names = "--lease-seconds",
                       .target = &lease_seconds_,
                       .help = "How long a standby waits for a leader that has gone silent; 15 by default",
                       .value_name = "N",
                       .least = 2,
                       .most = 3600});
    options.push_back({.names = "--sweep-seconds",
                       .target = &sweep_seconds_,
                       .help = "How often every pending pod is tried again, although nothing has changed",
                       .value_name = "N",
                       .least = 1,
                       .most = 600});
    engine_.describe_cache(options);
  }

  ExitStatus run() override {
    kube::Restarter restarter;
    if (std::isnan(qps_)) throw model::InputError("--qps: expected a number");
    if (!listen_.empty()) options_.listen = kube::ListenAddress::parse(listen_);
    const std::vector<loader::Profile> profiles = load().profiles;
    settings_ = loader::read_serve_settings(profiles);
    const loader::ServeSettings settings = settings_.value_or(loader::ServeSettings{.leader_elect = false});
    for (const std::string& warning : settings.warnings) log_warning(warning);

    options_.access =
        kube::find_access(cluster_.kubeconfig.empty() ? settings.kubeconfig : cluster_.kubeconfig, cluster_.context);
    options_.rate_limit = rate_limit(settings);
    if (leader_elect_ || settings.leader_elect) options_.lease = lease(settings, profiles);
    options_.sweep_period = std::chrono::seconds(sweep_seconds_);
    options_.load = [this] {
      kube::Configuration configuration = load();
      if (loader::read_serve_settings(configuration.profiles) != settings_) {
        log_warning("a change to leaderElection or clientConnection takes effect only after a restart");
      }
      return configuration;
    };
    options_.explain = explain_as_json;
    log_with_timestamps();
    // kube-scheduler also exits with 1 when it loses its Lease.
    return kube::serve(options_, restarter) == kube::Ending::signalled ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  /// In these two, a flag overrides the KubeSchedulerConfiguration.
  kube::RateLimit rate_limit(const loader::ServeSettings& settings) const {
    if (qps_ > 0) return {qps_};
    if (settings.qps && *settings.qps < 0) return {1e9};
    kube::RateLimit limit{settings.qps.value_or(kube::RateLimit().per_second)};
    if (settings.burst) limit.burst = *settings.burst;
    return limit;
  }

  kube::LeaseOptions lease(const loader::ServeSettings& settings, const std::vector<loader::Profile>& profiles) const {
    kube::LeaseOptions options{.duration = settings.lease_duration,
                               .renew_deadline = settings.renew_deadline,
                               .retry_period = settings.retry_period};
    if (lease_seconds_ > 0) options.set_duration(std::chrono::seconds(lease_seconds_));
    const auto in_place = std::ranges::find(profiles, kube::default_scheduler, &loader::Profile::scheduler_name);
    options.name = kube::lease_name_for((in_place != profiles.end() ? *in_place : profiles.front()).scheduler_name);
    for (const std::string& name : {settings.lease_name, lease_name_})
      options.name = name.empty() ? options.name : name;
    for (const std::string& space : {settings.lease_space, lease_space_})
      options.space = space.empty() ? options.space : space;
    return options;
  }

  kube::Configuration load() const {
    kube::Configuration configuration{profiles_.load(true), engine_.options(), std::make_shared<model::ValuePool>()};
    configuration.options.time_plugins = !listen_.empty();
    profiles_.read_inputs(*configuration.pool, configuration.options);
    if (scheduler_name_.empty()) return configuration;
    for (const loader::Profile& other : std::span(configuration.profiles).subspan(1)) {
      if (other.scheduler_name != scheduler_name_) continue;
      throw model::InputError("--scheduler-name: the profile " + document::quote(other.name) + " already has " +
                              document::quote(scheduler_name_));
    }
    configuration.profiles.front().scheduler_name = scheduler_name_;
    return configuration;
  }

  ClusterFlags cluster_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  kube::ServeOptions options_;
  std::optional<loader::ServeSettings> settings_;
  std::string lease_name_;
  std::string lease_space_;
  std::string scheduler_name_;
  std::string listen_;
  bool leader_elect_ = false;
  double qps_ = 0;              ///< 0 if the flag is not given
  unsigned lease_seconds_ = 0;  ///< likewise
  unsigned sweep_seconds_ = 300;
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<Serve>(); }

}  // namespace hoist::cli
