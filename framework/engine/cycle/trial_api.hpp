#pragma once

#include <hoist/abi/trial.h>

#include <exception>
#include <forward_list>
#include <functional>
#include <optional>
#include <vector>

#include "engine/cycle/memo_keys.hpp"
#include "engine/cycle/outlook.hpp"

/// The host's side of hoist_trial.
namespace hoist::engine {

extern const hoist_trial trial_api;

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
  std::vector<hoist_demand> needs;
  std::forward_list<Outlook> outlooks;
  std::exception_ptr failure;
  std::function<void()> after_roll_back;  ///< lets a plan follow the trial
  TrialScope* outer;
};

}  // namespace hoist::engine
