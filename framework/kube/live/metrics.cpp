#include "kube/live/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "kube/live/measures.hpp"

namespace hoist::kube {
namespace {

using prometheus::Registry;

auto& counters(Registry& registry, const std::string& name, const std::string& help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}
auto& gauges(Registry& registry, const std::string& name, const std::string& help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}
auto& histograms(Registry& registry, const std::string& name, const std::string& help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

std::vector<double> doubling(double first, size_t count) {
  std::vector<double> bounds{first};
  while (bounds.size() < count) bounds.push_back(2 * bounds.back());
  return bounds;
}

double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

std::string as_identifier(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
  return text;
}

void sample_pods(Registry& registry, AssumeCache& cache) {
  auto& pending = gauges(registry, "scheduler_pending_pods", "Pods that have yet to be placed, by what they wait for.");
  for (const char* queue : {"active", "backoff", "unschedulable", "gated"}) pending.Add({{"queue", queue}});
  for (const PodId id : cache.scheduler().pending()) {
    const std::string key = cache.scheduler().name(id).text();
    const AssumedPod& state = cache.assumed(key);
    const char* queue = is_gated(cache.observed().find(pod_kind, key)->pod()) ? "gated"
                        : state.errors > 0 && state.not_before > cache.now()  ? "backoff"
                        : state.refusals > 0 || state.nomination              ? "unschedulable"
                                                                              : "active";
    pending.Add({{"queue", queue}}).Increment();
  }

  auto& size = gauges(registry, "scheduler_cache_size", "Nodes, placed pods, and those of them not yet seen bound.");
  size.Add({{"type", "nodes"}}).Set(static_cast<double>(cache.observed().objects(node_kind).size()));
  auto& unreadable = gauges(registry, "hoist_unreadable_pods", "Pods that cannot be read in full.").Add({});
  auto& placed = size.Add({{"type", "pods"}});
  auto& assumed = size.Add({{"type", "assumed_pods"}});
  for (const auto& [key, cached] : cache.observed().objects(pod_kind)) {
    const bool is_assumed = !cached.pod().node && !cache.assumed(key).node.empty();
    if (is_assumed) assumed.Increment();
    if (!cached.error.empty()) unreadable.Increment();
    if (is_assumed || cached.pod().node) placed.Increment();
  }
}

void sample_engine(Registry& registry, AssumeCache& cache) {
  auto& seconds = counters(registry, "hoist_plugin_seconds_total", "Time spent in each plugin.");
  auto& calls = counters(registry, "hoist_plugin_calls_total", "Calls to each plugin.");
  for (const auto& [name, stats] : cache.plugin_stats()) {
    seconds.Add({{"plugin", name}}).Increment(stats.seconds);
    for (const auto& [point, count] : {std::pair{"PreFilter", stats.pre_filter_calls},
                                       {"Filter", stats.filter_calls},
                                       {"Score", stats.score_calls}}) {
      calls.Add({{"plugin", name}, {"extension_point", point}}).Increment(static_cast<double>(count));
    }
  }

  auto& allocatable = gauges(registry, "hoist_cluster_allocatable", "What all nodes offer, with cpu in cores.");
  auto& requested = gauges(registry, "hoist_cluster_requested", "What placed pods request, with cpu in cores.");
  for (const engine::ResourceUse& use : cache.scheduler().resource_use()) {
    allocatable.Add({{"resource", use.resource}}).Set(in_units(use.resource, use.allocatable));
    requested.Add({{"resource", use.resource}}).Set(in_units(use.resource, use.requested));
  }

  for (const engine::Measure& measure : live_measures(cache.scheduler())) {
    try {
      gauges(registry, as_identifier("hoist_" + measure.subject + "_" + measure.quantity),
             "Reported by a plugin, with cpu in cores.")
          .Add({{as_identifier(measure.subject), measure.name}, {"resource", measure.resource}})
          .Set(in_units(measure.resource, measure.amount));
    } catch (const std::invalid_argument&) {
      continue;  // Prometheus does not allow the name that the plugin chose
    }
  }
  gauges(registry, "hoist_value_pool_bytes", "Interned fields, those of departed objects included.")
      .Add({})
      .Set(static_cast<double>(cache.engine()->pool()->bytes()));
}

void sample_process(Registry& registry, const Metrics::Sources& sources) {
  auto& requests = counters(registry, "rest_client_requests_total", "Requests to the API server.");
  for (const auto& [request, count] : sources.client.counts()) {
    const auto& [method, status] = request;
    requests.Add({{"method", method}, {"code", status == 0 ? "<error>" : std::to_string(status)}})
        .Increment(static_cast<double>(count));
  }
  counters(registry, "hoist_events_dropped_total", "Events that the API server refused, or that waited too long.")
      .Add({})
      .Increment(static_cast<double>(sources.events.dropped()));
  counters(registry, "hoist_reconnects_total", "Times that the connections to the API server were dropped as silent.")
      .Add({})
      .Increment(static_cast<double>(sources.client.reconnects()));
  counters(registry, "hoist_restarts_total", "Times that hoist started afresh because a plugin crashed or hung.")
      .Add({})
      .Increment(static_cast<double>(sources.restarts));
  gauges(registry, "hoist_ready", "1 while /readyz answers 200.").Add({}).Set(sources.ready ? 1 : 0);
  if (!sources.lease.empty()) {
    gauges(registry, "leader_election_master_status", "1 while this replica holds the lease.")
        .Add({{"name", sources.lease}})
        .Set(sources.leading ? 1 : 0);
  }

  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  gauges(registry, "process_resident_memory_bytes", "Resident memory.").Add({}).Set(pages * getpagesize());
  counters(registry, "process_cpu_seconds_total", "User and system time.")
      .Add({})
      .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

}  // namespace

struct Metrics::Parts {
  using Counters = prometheus::Family<prometheus::Counter>;
  using Histograms = prometheus::Family<prometheus::Histogram>;

  Registry registry;
  /// kube-scheduler's buckets, which start at a millisecond, and six below them.
  std::vector<double> time_buckets = doubling(0.001 / 64, 21);
  Counters& attempts = counters(registry, "scheduler_schedule_attempts_total", "Attempts to place a pod, by result.");
  Counters& reloads = counters(registry, "hoist_reloads_total", "Reloads of the configuration, by result.");
  prometheus::Counter& compactions =
      counters(registry, "hoist_compactions_total", "Rebuilds of the engine to free memory.").Add({});
  prometheus::Counter& preemption_attempts =
      counters(registry, "scheduler_preemption_attempts_total", "Attempts that found no node without evictions.")
          .Add({});
  Histograms& attempt_time =
      histograms(registry, "scheduler_scheduling_attempt_duration_seconds", "Time to decide and to bind.");
  prometheus::Histogram& algorithm_time =
      histograms(registry, "scheduler_scheduling_algorithm_duration_seconds", "Time to decide.").Add({}, time_buckets);
  prometheus::Histogram& pod_attempts =
      histograms(registry, "scheduler_pod_scheduling_attempts", "Attempts until a pod was bound.")
          .Add({}, doubling(1, 5));
  prometheus::Histogram& victims =
      histograms(registry, "scheduler_preemption_victims", "Victims of each preemption.").Add({}, doubling(1, 7));

  Counters& incoming =
      counters(registry, "scheduler_queue_incoming_pods_total", "Pods that entered each queue, by event.");
  Histograms& point_time = histograms(registry, "scheduler_framework_extension_point_duration_seconds",
                                      "Time in all plugins of an extension point, for one attempt.");
  std::vector<double> point_buckets = doubling(0.0001 / 64, 18);
  Histograms& pod_time = histograms(registry, "scheduler_pod_scheduling_sli_duration_seconds",
                                    "Time from a pod's entering the queue to its binding.");
  Histograms& queue_wait = histograms(registry, "hoist_queue_wait_seconds", "The same time, by the pod's queue.");
  std::vector<double> wait_buckets = doubling(0.01, 20);
  Counters& queue_evictions =
      counters(registry, "hoist_queue_evictions_total", "Pods that were evicted, by their queue.");
  prometheus::Counter& lost_wakeups =
      counters(registry, "hoist_lost_wakeups_total", "Pods that only the periodic sweep got placed.").Add({});

  void observe_point(std::string_view point, const char* status, const std::string& profile, double seconds) {
    point_time.Add({{"extension_point", std::string(point)}, {"profile", profile}, {"status", status}}, point_buckets)
        .Observe(seconds);
  }
};

Metrics::Metrics() : parts_(std::make_unique<Parts>()) {
  for (const char* result : {"success", "failure"}) parts_->reloads.Add({{"result", result}});
}
Metrics::~Metrics() = default;

void Metrics::entered(const char* queue, const char* event) {
  parts_->incoming.Add({{"queue", queue}, {"event", event}}).Increment();
}

void Metrics::decided(const std::string& profile, Duration took, const engine::SecondsByPoint& plugin_seconds,
                      bool placed) {
  parts_->algorithm_time.Observe(in_seconds(took));
  for (size_t point = 0; point < plugin_seconds.size(); ++point) {
    if (plugin_seconds[point] == 0) continue;
    parts_->observe_point(engine::timed_points[point], placed ? "Success" : "Unschedulable", profile,
                          plugin_seconds[point]);
  }
}

void Metrics::attempted(Result result, const std::string& profile, Duration took) {
  static constexpr std::array names = {"scheduled", "unschedulable", "error"};
  const prometheus::Labels labels = {{"profile", profile}, {"result", names.at(static_cast<size_t>(result))}};
  parts_->attempts.Add(labels).Increment();
  parts_->attempt_time.Add(labels, parts_->time_buckets).Observe(in_seconds(took));
  if (result == Result::unschedulable) parts_->preemption_attempts.Increment();
  if (result != Result::scheduled)
    entered(result == Result::error ? "backoff" : "unschedulable", "ScheduleAttemptFailure");
}

void Metrics::finished(const Binding& binding, bool bound) {
  const std::string& profile = binding.scheduler;
  attempted(bound ? Result::scheduled : Result::error, profile, Clock::now() - binding.decided);
  if (!binding.pre_bind.empty())
    parts_->observe_point("PreBind", binding.bind_time ? "Success" : "Error", profile,
                          in_seconds(binding.pre_bind_time));
  if (binding.bind_time)
    parts_->observe_point("Bind", bound ? "Success" : "Error", profile, in_seconds(*binding.bind_time));
  if (!bound) return;

  parts_->pod_attempts.Observe(binding.attempts);
  constexpr int most_attempts = 15;
  const std::string attempts = binding.attempts < most_attempts ? std::to_string(binding.attempts) : "15+";
  const double waited = in_seconds(Clock::now() - binding.enqueued);
  parts_->pod_time.Add({{"attempts", attempts}}, parts_->wait_buckets).Observe(waited);
  if (!binding.queue.empty()) parts_->queue_wait.Add({{"queue", binding.queue}}, parts_->wait_buckets).Observe(waited);
}

void Metrics::evicted(const std::string& queue) {
  if (!queue.empty()) parts_->queue_evictions.Add({{"queue", queue}}).Increment();
}

void Metrics::lost_wakeup() { parts_->lost_wakeups.Increment(); }
void Metrics::preempted(size_t victims) { parts_->victims.Observe(static_cast<double>(victims)); }
void Metrics::compacted() { parts_->compactions.Increment(); }
void Metrics::reloaded(bool succeeded) {
  parts_->reloads.Add({{"result", succeeded ? "success" : "failure"}}).Increment();
}

std::string Metrics::render(const Sources& sources) const {
  Registry sampled;
  sample_process(sampled, sources);
  if (sources.cache.engine() != nullptr) {
    sample_pods(sampled, sources.cache);
    sample_engine(sampled, sources.cache);
  }
  const prometheus::TextSerializer text;
  return text.Serialize(parts_->registry.Collect()) + text.Serialize(sampled.Collect());
}

}  // namespace hoist::kube
