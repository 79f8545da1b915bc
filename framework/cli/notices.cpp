#include "cli/notices.hpp"

#include <algorithm>
#include <set>

#include "cli/logging.hpp"
#include "manifest/store/gangs.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::cli {

void log_warnings(std::span<const std::string> warnings) {
  constexpr size_t most_logged = 20;
  for (size_t i = 0; i < warnings.size(); ++i) i < most_logged ? log_warning(warnings[i]) : record_warning(warnings[i]);
  if (warnings.size() > most_logged)
    log_info("and " + report::counted(warnings.size() - most_logged, "more warning") + " (-o json lists them)");
}

namespace {

bool warn_of_topology(const model::Interest& interest, const model::PodSpec& pod, Value level,
                      const std::string& profile) {
  if (!level) return false;
  model::FieldSet annotation;
  annotation.add("metadata.annotations[" + std::string(manifest::required_topology_key) + "]");
  if (interest.pod.covers(annotation)) return false;
  log_warning(engine::PodName{no_pod, pod.space, pod.name}.text() + " asks Kueue for one domain of " +
              std::string(level.text()) + ", but " + profile +
              " has no plugin for that, so the workload's pods may be placed in several; `--profile batch` keeps them "
              "together");
  return true;
}

}  // namespace

bool warn_of_gang(const model::Interest& interest, const model::PodSpec& pod, const manifest::PodFacts& facts,
                  const std::string& profile) {
  if (!facts.gang) return warn_of_topology(interest, pod, facts.required_topology, profile);
  const std::string group(facts.gang_group.text());
  const auto reads_gang = [&group](const auto& declared) {
    // A profile without gangs reads Kubernetes' own PodGroups too, to hold their pods back.
    const bool tells = !group.empty() || !declared.first.api_version.starts_with("scheduling.k8s.io/");
    return declared.first.name == "PodGroup" && tells && declared.first.api_version.starts_with(group);
  };
  if (std::ranges::any_of(interest.objects, reads_gang)) return false;
  log_warning(engine::PodName{no_pod, pod.space, pod.name}.text() + " is in the gang " +
              std::string(facts.gang.text()) + " (" +
              (group.empty() ? "a task group of yunikorn.apache.org" : "a PodGroup of " + group) + "), but " + profile +
              " has no plugin for such gangs, so their pods are placed one by one; `--profile batch` starts a gang "
              "whole or not at all");
  return true;
}

void warn_of_gangs(const model::Interest& interest, const manifest::Input& input, const std::string& profile) {
  for (size_t i = 0; i < input.facts.size(); ++i) {
    const model::PodSpec& pod = input.snapshot.pods[i];
    if (!pod.node && warn_of_gang(interest, pod, input.facts[i], profile)) return;
  }
}

void warn_of_gangs(offline::Simulation& simulation, const offline::ScheduleResult& result) {
  std::set<std::pair<Value, Value>> tried;
  for (const engine::Placement& placement : result.placements) tried.emplace(placement.pod.space, placement.pod.name);
  for (const engine::Unschedulable& pending : result.unschedulable) tried.emplace(pending.pod.space, pending.pod.name);
  for (uint32_t i = 0; i < simulation.pod_count(); ++i) {
    const offline::Simulation::Pod& pod = simulation[offline::PodHandle(i)];
    if (!tried.contains({pod.spec.space, pod.spec.name})) continue;
    if (warn_of_gang(simulation.scheduler().interest(), pod.spec, pod.facts)) return;
  }
}

std::vector<model::PodSpec> warn_of_returning_victims(const manifest::Input& input,
                                                      const offline::ScheduleResult& result) {
  std::vector<engine::PodName> names;
  std::vector<model::PodSpec> pods;
  for (const engine::PodName& victim : offline::all_evicted(result)) {
    const model::PodSpec& pod = input.snapshot.pods.at(index(victim.id));
    if (!offline::comes_back(pod, input.facts.at(index(victim.id)))) continue;
    names.push_back(victim);
    pods.emplace_back(pod).node = {};
    pods.back().started = model::never;
  }
  if (names.empty()) return pods;
  log_warning(report::counted(names.size(), "evicted pod") +
              " would be made again by a controller, and may fit nowhere: " + report::pod_listing(names, {}) +
              "; this command does not place evicted pods again, but `hoist rollout` does");
  return pods;
}

void warn_if_cordoning_differs(const offline::ScheduleResult& removed, const offline::ScheduleResult& cordoned) {
  const size_t count = cordoned.unschedulable.size();
  if (count == removed.unschedulable.size()) return;
  std::string warning = "while the nodes are still there, cordoned, as `kubectl drain` leaves them, " +
                        report::counted(count, "pod") + " would stay pending, and not " +
                        report::figure(removed.unschedulable.size());
  for (const engine::Unschedulable& pod : cordoned.unschedulable) {
    const auto is_same = [&](const engine::Unschedulable& other) {
      return other.pod.name == pod.pod.name && other.pod.space == pod.pod.space;
    };
    if (std::ranges::any_of(removed.unschedulable, is_same)) continue;
    warning += "; " + pod.pod.text() + ": " + pod.message;
    break;
  }
  log_warning(warning);
}

}  // namespace hoist::cli
