#pragma once

#include <functional>
#include <set>

#include "rig/local_plugin.hpp"

namespace hoist::rig {

/// Sends the pod named "asker" straight to PostFilter, holds all others, and proposes what the test says, once.
/// Another pod passes PreFilter only while the committer checks a proposal that names the pod.
struct Scripted {
  static inline std::function<void(Proposal&)> script;
  static inline std::set<PodId> named;

  static Admission pre_filter(PodState pod, Pod /*shape*/) {
    if (pod.name() == "asker") return Admission::refuse("scripted", Eviction::may_help);
    return named.erase(pod.id()) > 0 ? Admission::go_on() : Admission::hold("held");
  }
  static void post_filter(PodState /*pod*/, Pod /*shape*/, Trial /*trial*/, Proposal& proposal) {
    if (script) std::exchange(script, nullptr)(proposal);
    named.clear();
    for (const hoist_step& step : proposal.steps) named.insert(PodId(step.pod));
  }
};

struct ScriptedRig : Rig {
  explicit ScriptedRig(const Setting& setting = {{profile()}, {.mode = engine::Mode::simulated}})
      : Rig({{with<Scripted>("Scripted", setting.profiles.at(0))}, setting.options, setting.inputs}) {}

  /// Whether the committer accepts it.
  bool propose(std::function<void(Proposal&)> script) {
    Scripted::named.clear();
    Scripted::script = std::move(script);
    const uint64_t refused = scheduler().stats().proposals_refused;
    scheduler().wake(id("asker"));
    return run().scheduler().stats().proposals_refused == refused;
  }
};

}  // namespace hoist::rig
