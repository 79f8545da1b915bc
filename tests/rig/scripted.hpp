#pragma once

#include <functional>

#include "rig/local_plugin.hpp"

namespace hoist::rig {

/// Sends the pod named "asker" straight to PostFilter, holds all others, and proposes what the test says, once.
struct Scripted {
  static inline std::function<void(Proposal&)> script;

  static Admission pre_filter(PodState pod, Pod /*shape*/) {
    return pod.name() == "asker" ? Admission::refuse("scripted", Eviction::may_help) : Admission::hold("held");
  }
  static void post_filter(PodState /*pod*/, Pod /*shape*/, Trial /*trial*/, Proposal& proposal) {
    if (script) std::exchange(script, nullptr)(proposal);
  }
};

struct ScriptedRig : Rig {
  explicit ScriptedRig(const Setting& setting = {{profile()}, {.mode = engine::Mode::simulated}})
      : Rig({{with<Scripted>("Scripted", setting.profiles.at(0))}, setting.options, setting.inputs}) {}

  /// Whether the committer accepts it.
  bool propose(std::function<void(Proposal&)> script) {
    Scripted::script = std::move(script);
    const uint64_t refused = scheduler().stats().proposals_refused;
    scheduler().wake(id("asker"));
    return run().scheduler().stats().proposals_refused == refused;
  }
};

}  // namespace hoist::rig
