#pragma once

#include "kube/live/binder.hpp"
#include "kube/live/metrics.hpp"
#include "kube/live/status_writer.hpp"

namespace hoist::kube {

/// Runs the engine's attempts, and turns its decisions into API requests.
class Placer final : engine::Listener {
 public:
  Placer(Client& client, AssumeCache& cache, EventRecorder& events, Metrics& metrics);

  /// Makes attempts for a few milliseconds at most. Returns true if more pods are ready.
  bool work();
  /// Bindings and evictions under way.
  size_t busy() const { return binder_.busy() + evictions_.size(); }
  /// The engine stays only a little ahead of the API server, so that it decides on fresh facts and an urgent pod does
  /// not queue behind thousands of bindings.
  bool saturated() const { return busy() >= window_; }

 private:
  enum class Outcome { placed, nominated, nomination_cleared, evicted, refused };
  struct Decision {
    Outcome outcome;
    engine::Placement placement;
  };
  struct Eviction {
    PodReference victim;
    PodReference preemptor;  ///< the victim itself, if the eviction is not for any one pod
    std::string node;
    std::string scheduler;
  };

  void placed(engine::Placement&& placement) override;
  void nominated(engine::Placement&& nomination) override;
  void nomination_cleared(const engine::PodName& pod) override;
  void evicted(const engine::PodName& victim) override;
  void refused(const engine::PodName& pod) override;

  void carry_out(Decision& decision, Instant began);
  void finish(const Binding& binding, const std::string& failure);
  Task<> evict(Eviction eviction);

  Client& client_;
  AssumeCache& cache_;
  EventRecorder& events_;
  Metrics& metrics_;
  size_t window_;
  std::vector<Decision> decisions_;
  StatusWriter status_;
  Binder binder_;
  TaskSet evictions_;
};

}  // namespace hoist::kube
