#pragma once

#include <hoist/abi/trial.h>

#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "engine/cycle/plugin_runner.hpp"

/// The host's side of hoist_trial.
namespace hoist::engine {

extern const hoist_trial trial_api;

/// Hands out hoist_trial.memo_key. Two attempts get the same key if the same Filter plugins run for them with the same
/// shapes, because a trial on a node then ends alike for both. If one of those plugins depends on anything, the key
/// lasts only until the cluster or the time changes. That still serves a row of replicas that fit nowhere.
class MemoKeys {
 public:
  /// `is_fresh` says that no pod has been placed since the attempt's PreFilter ran.
  uint64_t of(const Attempt& attempt, const View& view, bool is_fresh);

 private:
  struct Entry {
    uint64_t changes = 0;
    uint64_t key = 0;
  };

  std::map<std::vector<const Shape*>, Entry> known_;
  uint64_t last_ = 0;
};

/// While a scope exists, plugins can run trials about its attempt. Its destructor undoes the changes that they left.
struct TrialScope {
  TrialScope(PluginRunner& its_runner, MemoKeys& keys, const Attempt& its_attempt);
  TrialScope(const TrialScope&) = delete;
  TrialScope& operator=(const TrialScope&) = delete;
  ~TrialScope();

  /// Call after each call to a plugin: undoes the plugin's trial, and throws the first failure in that trial.
  void finish_call();
  void roll_back(size_t point);

  PluginRunner& runner;
  MemoKeys& memo_keys;
  const Attempt* attempt;
  size_t floor;           ///< plugins cannot roll back further
  bool is_fresh = false;  ///< see MemoKeys::of
  std::optional<NodeSet> candidates;
  hoist_nodes raw_candidates{};
  std::exception_ptr failure;
  std::function<void()> after_roll_back;  ///< lets a plan follow the trial
  TrialScope* outer;
};

}  // namespace hoist::engine
