#include "offline/plan/why_unmet.hpp"

#include <set>

#include "model/cluster.hpp"

namespace hoist::offline::planning {
namespace {

/// "a, b, c and 4 more".
std::string type_listing(const Problem& problem, std::span<const size_t> types) {
  constexpr size_t most_named = 3;
  std::string text;
  for (const size_t type : types.first(std::min(types.size(), most_named)))
    text.append(text.empty() ? "" : ", ").append(problem.types[type].node.name.text());
  return types.size() > most_named ? text + " and " + std::to_string(types.size() - most_named) + " more" : text;
}

/// Offers pending pods one more node of each type.
class SpareNodes {
 public:
  SpareNodes(Problem& problem, const Counts& counts, engine::Scheduler& scheduler)
      : problem_(problem), counts_(counts), scheduler_(scheduler) {
    for (size_t type = 0; type < problem.types.size(); ++type) {
      const NewNode& node = problem.new_node(type, counts[type]);
      for (const model::ObjectSpec& object : node.objects) scheduler.set_object(object);
      scheduler.set_node(node.spec);
      for (const manifest::Daemon& daemon : node.daemons) {
        model::PodSpec pod = daemon.replica.pod;
        pod.node = node.spec.name;
        scheduler.add_pod(pod);
      }
      type_of_.emplace(scheduler.cluster().find_node(node.spec.name), type);
    }
  }

  /// A sentence to follow the scheduler's message, or nothing if that says it all.
  const std::string& verdict(const engine::Unschedulable& pending) {
    const auto [entry, is_new] = verdicts_.try_emplace(scheduler_.cluster().spec(pending.pod.id).body);
    if (is_new) entry->second = explain(pending);
    return entry->second;
  }

 private:
  std::vector<size_t> types_among(std::span<const NodeId> nodes) const {
    std::vector<size_t> types;
    for (const NodeId node : nodes) {
      if (const auto found = type_of_.find(node); found != type_of_.end()) types.push_back(found->second);
    }
    return types;
  }

  std::string explain(const engine::Unschedulable& pending) const {
    if (problem_.types.empty()) return " There is no type of node to add.";
    const engine::Explanation explanation = scheduler_.explain(pending.pod.id);
    std::vector<bool> is_refused(problem_.types.size());
    std::string reasons;
    const auto add = [&](const std::string& reason, std::span<const size_t> types) {
      if (!types.empty())
        reasons.append(reasons.empty() ? "" : "; ").append(reason + " (" + type_listing(problem_, types) + ")");
    };
    for (const engine::Reason& reason : explanation.rejected) {
      if (reason.text == pending.message) return "";  // the pod is held back, whatever the nodes
      const std::vector<size_t> types = types_among(reason.nodes);
      for (const size_t type : types) is_refused[type] = true;
      add(reason.text, types);
    }
    std::vector<size_t> used_up;
    std::vector<size_t> in_vain;
    for (size_t type = 0; type < is_refused.size(); ++type) {
      if (!is_refused[type]) (counts_[type] >= problem_.types[type].most ? used_up : in_vain).push_back(type);
    }
    add("the plan already has the most nodes that are allowed", used_up);
    add("more nodes were tried, and placed no more pods", in_vain);
    return " No new node can take it: " + reasons + ".";
  }

  const Problem& problem_;
  const Counts& counts_;
  engine::Scheduler& scheduler_;
  std::map<NodeId, size_t> type_of_;
  std::map<Value, std::string> verdicts_;
};

}  // namespace

std::vector<engine::Unschedulable> why_unmet(Problem& problem, Trials& trials, const Counts& counts, Run& run) {
  std::vector<engine::Unschedulable> unmet;
  std::set<std::pair<Value, Value>> listed;
  const auto add = [&](engine::Unschedulable pod, const std::string& before, const std::string& after = "") {
    if (!listed.emplace(pod.pod.space, pod.pod.name).second) return;
    pod.message = before + pod.message + (after.empty() || pod.message.ends_with('.') ? "" : ".") + after;
    unmet.push_back(std::move(pod));
  };
  const auto add_outages = [&](const Run& played, const std::string& start) {
    for (const auto& [domain, result] : played.outages) {
      for (const engine::Unschedulable& pod : result.unschedulable)
        add(pod, start + std::string(domain.text()) + " fails: ");
    }
  };

  if (!run.result.unschedulable.empty()) {
    SpareNodes spare(problem, counts, *run.scheduler);
    for (const engine::Unschedulable& pod : run.result.unschedulable) add(pod, "", spare.verdict(pod));
  }
  add_outages(run, "if ");

  const Failures failures = trials.outcome_of(counts).failures;
  if (failures.in_check == 0) return unmet;
  Run check = trials.play(counts, Trials::Way::checked, failures.pending == 0);
  const std::string command = problem.shrinks ? "`hoist drain`" : "`hoist schedule`";
  for (const engine::Unschedulable& pod : check.result.unschedulable) {
    const bool is_new_daemon = problem.survey.find(pod.pod) == none;
    add(pod, "under " + command + " with the new nodes: ",
        is_new_daemon ? " Other pods fill the node first, so give the DaemonSet a higher priority than they have."
                      : "");
  }
  for (const engine::PodName& victim : all_evicted(check.result)) add({victim, "would be evicted by " + command}, "");
  trials.play_outages(check, counts, failures.in_outages == 0);
  add_outages(check, "after " + command + ", if ");
  return unmet;
}

}  // namespace hoist::offline::planning
