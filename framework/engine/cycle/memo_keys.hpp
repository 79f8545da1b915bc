#pragma once

#include <map>
#include <vector>

#include "engine/cycle/attempt.hpp"

namespace hoist::engine {

/// Hands out the keys under which PostFilter plugins may remember what they learnt in an attempt.
class MemoKeys {
 public:
  /// For hoist_trial.memo_key. Two attempts get the same key if the same Filter plugins run for them with the same
  /// shapes, because a trial on a node then ends alike for both. If one of those plugins depends on anything, the key
  /// lasts only until the cluster or the time changes. That still serves a row of replicas that fit nowhere.
  ///
  /// `is_fresh` says that no pod has been placed since the attempt's PreFilter ran.
  uint64_t of(const Attempt& attempt, const View& view, bool is_fresh);
  /// For hoist_trial.protection_key.
  uint64_t of_protection(const Attempt& attempt, const View& view);

 private:
  struct Entry {
    uint64_t changes = 0;
    uint64_t key = 0;
  };

  std::map<std::vector<const Shape*>, Entry> known_;
  std::map<std::vector<uint64_t>, Entry> protections_;
  uint64_t last_ = 0;
};

}  // namespace hoist::engine
