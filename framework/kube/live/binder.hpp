#pragma once

#include "kube/live/ledger.hpp"

namespace hoist::kube {

/// An assumed pod, on its way to being bound.
struct Binding {
  PodReference pod;
  std::string node;
  Annotations annotations;
  std::vector<engine::ApiDuty> duties;
  std::string scheduler;
  int attempts = 1;
  Instant decided = Clock::now();
};

/// Carries placements out: first the duties that plugins attached, then the Binding.
class Binder {
 public:
  /// `failure` is empty if the pod is bound to its node. Otherwise no request of ours can bind it any more.
  using Done = std::function<void(const Binding& binding, const std::string& failure)>;

  Binder(Client& client, Ledger& ledger, Done done) : client_(client), ledger_(ledger), done_(std::move(done)) {}

  void bind(Binding binding);
  /// Bindings with a request queued, in flight or in doubt. Those that wait for a duty's field are not among them.
  size_t busy() const { return tasks_.size() - waiting_; }

 private:
  Task<> run(Binding binding);
  Task<std::string> patch(const Binding& binding, const engine::ApiDuty& duty);
  Task<std::string> await_field(const Binding& binding, const engine::ApiDuty& duty);
  Task<std::string> post(const Binding& binding);
  Task<std::optional<std::string>> actual_node(const PodReference& pod);
  bool stands(const Binding& binding) const;
  Value fields_of(const engine::ApiDuty& duty) const;

  Client& client_;
  Ledger& ledger_;
  Done done_;
  std::map<model::Kind, Resource> resources_;
  size_t waiting_ = 0;
  TaskSet tasks_;
};

}  // namespace hoist::kube
