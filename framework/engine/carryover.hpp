#pragma once

#include <string>
#include <vector>

namespace hoist::engine {

/// What a scheduler knows that the cluster's objects do not say. A long-running host takes it from the scheduler that
/// it replaces, and gives it to the new one. Pods are named as "namespace/name", so nothing here points into either.
///
/// Nominations are not here, since they are part of each pod's spec. Nor are placeholders: a new scheduler creates them
/// again before its first attempt.
struct Carryover {
  /// See abi/memory.h.
  struct Note {
    std::string plugin;
    std::string pod;
    std::string key;
    std::string content;
  };

  std::vector<std::string> quota_holders;
  std::vector<Note> notes;
};

}  // namespace hoist::engine
