#pragma once

#include <memory>
#include <string>

#include "kube/api/event_recorder.hpp"
#include "kube/live/binder.hpp"

namespace hoist::kube {

/// Prometheus metrics, under kube-scheduler's names where the meaning is the same.
class Metrics {
 public:
  enum class Result { scheduled, unschedulable, error };

  /// What is sampled at each scrape.
  struct Sources {
    AssumeCache& cache;
    const Client& client;
    const EventRecorder& events;
    std::string lease;  ///< empty without leader election
    bool leading = false;
    bool ready = false;
    uint64_t restarts = 0;
  };

  Metrics();
  ~Metrics();

  /// A pod entered one of kube-scheduler's queues, such as "active", because of `event`, such as "PodAdd".
  void entered(const char* queue, const char* event);
  void decided(const std::string& profile, Duration took, const engine::SecondsByPoint& plugin_seconds, bool placed);
  /// `took` includes the binding.
  void attempted(Result result, const std::string& profile, Duration took);
  void finished(const Binding& binding, bool bound);
  void lost_wakeup();
  /// `queue` is the victim's, or empty.
  void evicted(const std::string& queue);
  void preempted(size_t victims);
  void reloaded(bool succeeded);
  void compacted();

  /// In Prometheus' text format.
  std::string render(const Sources& sources) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::kube
