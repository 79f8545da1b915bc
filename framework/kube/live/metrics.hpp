#pragma once

#include <memory>
#include <string>

#include "kube/api/event_recorder.hpp"
#include "kube/live/assume_cache.hpp"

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
  };

  Metrics();
  ~Metrics();

  void decided(Duration took);
  /// `took` includes the binding.
  void attempted(Result result, const std::string& profile, Duration took);
  void bound(int attempts);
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
