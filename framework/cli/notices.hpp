#pragma once

#include <span>
#include <string>
#include <vector>

#include "offline/simulation.hpp"

/// Warnings about what a command's result leaves out, which several commands give.
namespace hoist::cli {

/// Logs the first few, and records them all.
void log_warnings(std::span<const std::string> warnings);

/// Warns if the pod is in a gang that no plugin with this `interest` knows of. Returns whether it did.
bool warn_of_gang(const model::Interest& interest, const model::PodSpec& pod, const manifest::PodFacts& facts,
                  const std::string& profile = "the profile");
/// The same for the first such pod that is pending in the input.
void warn_of_gangs(const model::Interest& interest, const manifest::Input& input,
                   const std::string& profile = "the profile");
/// The same for the first such pod that `result` placed or left pending.
void warn_of_gangs(offline::Simulation& simulation, const offline::ScheduleResult& result);

/// For a command that does not place evicted pods again: warns of those that have a controller, and returns them as
/// their controllers would make them. `result` is that of scheduling `input`.
std::vector<model::PodSpec> warn_of_returning_victims(const manifest::Input& input,
                                                      const offline::ScheduleResult& result);

/// `kubectl drain` leaves the nodes in the cluster, where they still count, as for topology spread. Warns if the drain
/// ends differently for that reason.
void warn_if_cordoning_differs(const offline::ScheduleResult& removed, const offline::ScheduleResult& cordoned);

}  // namespace hoist::cli
