#include <cmath>
#include <sstream>

#include "cli/flags.hpp"
#include "cli/logging.hpp"
#include "document/document.hpp"
#include "kube/serve.hpp"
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
                       .target = &options_.requests_per_second,
                       .help = "Writes to the API server a second, and in one burst",
                       .value_name = "N",
                       .least = 0.1});
    options.push_back({"--listen", &listen_,
                       "Serve /healthz, /readyz, /metrics and /explain on PORT (loopback), :PORT or HOST:PORT",
                       "ADDR"});
    options.push_back(
        {"--leader-elect", &leader_elect_, "Schedule only while holding a Lease, and stand by until then"});
    options.push_back({"--lease-name", &lease_.name, "By default the first profile's scheduler name", "NAME"});
    options.push_back({"--lease-namespace", &lease_.space, "Where the Lease is", "NAME"});
    options.push_back({.names = "--lease-seconds",
                       .target = &lease_seconds_,
                       .help = "How long a standby waits for a leader that has gone silent",
                       .value_name = "N",
                       .least = 2,
                       .most = 3600});
    engine_.describe_cache(options);
  }

  ExitStatus run() override {
    if (std::isnan(options_.requests_per_second)) throw model::InputError("--qps: expected a number");
    if (!listen_.empty()) options_.listen = kube::ListenAddress::parse(listen_);
    lease_.duration = std::chrono::seconds(lease_seconds_);
    if (leader_elect_) options_.lease = lease_;
    options_.access = kube::find_access(cluster_.kubeconfig, cluster_.context);
    options_.load = [this] { return load(); };
    options_.explain = explain_as_json;
    log_with_timestamps();
    // kube-scheduler also exits with 1 when it loses its Lease.
    return kube::serve(options_) == kube::Ending::signalled ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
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
  kube::LeaseOptions lease_;
  std::string scheduler_name_;
  std::string listen_;
  bool leader_elect_ = false;
  unsigned lease_seconds_ = static_cast<unsigned>(lease_.duration.count());
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<Serve>(); }

}  // namespace hoist::cli
