#pragma once

#include "kube/live/binder.hpp"
#include "kube/live/metrics.hpp"
#include "kube/live/retry_budget.hpp"
#include "kube/live/status_writer.hpp"

namespace hoist::kube {

/// Runs the engine's attempts, and turns its decisions into API requests.
class Placer final : engine::Listener {
 public:
  Placer(Client& client, AssumeCache& cache, const WriteQueue& writes, EventRecorder& events, Metrics& metrics,
         Duration event_period);

  /// Makes attempts for a few milliseconds at most. Returns how long the caller may sleep, if the cluster does not
  /// change and no request is answered.
  Duration work();
  /// Has every pending pod tried again, and its condition checked.
  void sweep();
  /// Adds a problem if the engine has long been stopped by writes that do not finish.
  void report(Problems& problems) const { saturation_.report(problems, 30s); }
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
    std::string queue;  ///< the victim's
  };

  void placed(engine::Placement&& placement) override;
  void nominated(engine::Placement&& nomination) override;
  void nomination_cleared(const engine::PodName& pod) override;
  void evicted(const engine::PodName& victim) override;
  void refused(const engine::PodName& pod) override;

  bool attempt(engine::Pick pick);
  void account_for_attempt(const engine::StepDetails& details, Duration took);
  void carry_out(Decision& decision, Instant began);
  void bind(const PodReference& pod, engine::Placement& placement, Instant began);
  void nominate(const PodReference& pod, Nomination nomination);
  void note_victims();
  bool waits_for_victims(const PodReference& pod, const std::string& node);
  void finish(const Binding& binding, const std::string& failure);
  Task<> evict(Eviction eviction);

  Client& client_;
  AssumeCache& cache_;
  EventRecorder& events_;
  Metrics& metrics_;
  size_t window_;
  std::vector<Decision> decisions_;
  RetryBudget budget_;
  FailureStreak saturation_;
  StatusWriter status_;
  Binder binder_;
  TaskSet evictions_;
};

}  // namespace hoist::kube
