#include "victim_choice.hpp"

#include <hoist/victim_search.hpp>

namespace hoist::extenders {

class VictimChoice::Policy final : public LowerPriority {
 public:
  Policy(VictimChoice& owner, PodState preemptor, Trial trial) : LowerPriority(preemptor, trial), owner_(owner) {}

  void start_budget_walk() override { owner_.budgets_.start_walk(); }
  bool spend_budget(PodState pod) override {
    return owner_.budgets_.spend(pod, owner_.budgets_.group_of(owner_.cluster_.shape<Shape>(pod.id())->fields));
  }

 private:
  VictimChoice& owner_;
};

void VictimChoice::post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal) {
  // In these two cases the next plugin evicts nobody either, and has the right message.
  if (shape.fields["spec"]["preemptionPolicy"] == "Never" || awaits_victims(pod, trial)) return;
  Shared& inquiry = inquiries_[pod.id()];
  if (inquiry && inquiry->pod != PodKey(pod)) inquiry.reset();
  if (proposal.wants_note) {
    proposal.is_final = !find_candidates(pod, trial).empty();
    const bool failed = inquiry && inquiry->is_used && !inquiry->failure.empty();
    if (proposal.is_final)
      proposal.note = "preemption: " + (failed ? inquiry->failure : "no extender has agreed to any victims") + '.';
    return;
  }

  if (!inquiry || inquiry->is_used) {
    Candidates candidates = find_candidates(pod, trial);
    if (candidates.empty()) return;
    inquiry =
        std::make_shared<Inquiry>(Inquiry{PodKey(pod), shape, objects_.pod(pod, shape.fields), std::move(candidates)});
    ask(inquiry, 0);
  }
  proposal.is_final = true;
  inquiry->was_left_pending = !inquiry->answered;
  if (!inquiry->answered) return;
  inquiry->is_used = true;
  if (!inquiry->failure.empty()) {
    // As in kube-scheduler, the pod counts as unschedulable. No event will show that the failure is over.
    if (cluster_.role() != Role::offline) cluster_.wake(pod.id(), cluster_.now() + 10 * second);
    return;
  }
  propose(*inquiry, trial, proposal);
  const auto is_current = [this](const auto& entry) { return still_runs(entry.second); };
  if (proposal.steps.empty() && !std::ranges::all_of(inquiry->candidates, is_current)) cluster_.wake(pod.id());
  inquiry.reset();
}

bool VictimChoice::awaits_victims(PodState pod, Trial trial) const {
  const auto is_leaving = [&](PodId id) {
    const PodState other = cluster_.pod(id);
    return other.priority() < pod.priority() && other.terminating() && other.preempted();
  };
  return pod.reserved() != no_node && std::ranges::any_of(cluster_.pods_on(pod.reserved()), is_leaving) &&
         trial.candidates().contains(pod.reserved());
}

/// On as many nodes as kube-scheduler compares by default.
VictimChoice::Candidates VictimChoice::find_candidates(PodState pod, Trial trial) {
  Policy policy(*this, pod, trial);
  VictimSearch search(cluster_, trial, policy, pod);
  const Nodes nodes = trial.candidates();
  const size_t wanted = std::max<size_t>(100, nodes.count() / 10);
  Candidates candidates;
  nodes.for_each([&](NodeId node) {
    const auto cost = candidates.size() < wanted ? search.on_node(node) : std::nullopt;
    if (!cost || cost->count == 0) return;
    Candidate& candidate = candidates[cluster_.name(node).text()] = {node, {}, cost->violations};
    for (const Victim& victim : search.victims()) candidate.victims.emplace_back(cluster_.pod(victim.pod));
  });
  return candidates;
}

void VictimChoice::ask(const Shared& inquiry, size_t position) {
  if (inquiry->candidates.empty() || !inquiry->failure.empty() || position == inquiry->shape.extenders.size()) {
    inquiry->answered = true;
    if (inquiry->was_left_pending && inquiry->pod.exists(cluster_)) cluster_.wake(inquiry->pod.id);
    return;
  }
  const Extender& extender = *inquiry->shape.extenders[position];
  if (extender.preempt_verb.empty()) return ask(inquiry, position + 1);
  calls_.post(
      extender, extender.preempt_verb, arguments(*inquiry, extender),
      [this, inquiry, &extender](Value reply) { read(*inquiry, extender, reply); },
      [this, inquiry, &extender, position](const std::string& failure) {
        if (!failure.empty() && extender.ignorable) calls_.ignore(extender, failure);
        if (!extender.ignorable) inquiry->failure = failure;
        ask(inquiry, position + 1);
      });
}

std::string VictimChoice::arguments(Inquiry& inquiry, const Extender& extender) const {
  std::erase_if(inquiry.candidates, [this](const auto& entry) { return !still_runs(entry.second); });
  const auto victim = [&](PodKey key) {
    const PodState pod = cluster_.pod(key.id);
    if (extender.takes_names) return R"({"UID":)" + json_string(objects_.uid(pod)) + '}';
    return objects_.pod(pod, cluster_.shape<Shape>(key.id)->fields);
  };
  const auto node = [&](const auto& entry) {
    return json_string(entry.first) + R"(:{"Pods":[)" + joined(entry.second.victims, victim) +
           R"(],"NumPDBViolations":)" + std::to_string(entry.second.violations) + '}';
  };
  const std::string nodes = '{' + joined(inquiry.candidates, node) + '}';
  return R"({"Pod":)" + inquiry.pod_json + R"(,"NodeNameToVictims":)" + (extender.takes_names ? "null" : nodes) +
         R"(,"NodeNameToMetaVictims":)" + (extender.takes_names ? nodes : "null") + '}';
}

void VictimChoice::read(Inquiry& inquiry, const Extender& extender, Value reply) const {
  Candidates revised;
  for (const auto [name, victims] : field(reply, "NodeNameToMetaVictims").members()) {
    const auto offered = inquiry.candidates.find(name.text());
    if (offered == inquiry.candidates.end())
      throw std::runtime_error("it returned the node " + to_json(name) + ", which it was not offered");
    Candidate candidate{offered->second.node, {}, field(victims, "NumPDBViolations").integer().value_or(0)};
    std::map<std::string, PodKey, std::less<>> known;
    for (const PodId pod : cluster_.pods_on(candidate.node))
      known.emplace(objects_.uid(cluster_.pod(pod)), cluster_.pod(pod));
    // A job that goes whole has victims on other nodes too.
    for (const PodKey pod : offered->second.victims) {
      if (pod.exists(cluster_)) known.emplace(objects_.uid(cluster_.pod(pod.id)), pod);
    }
    for (const Value victim : field(victims, "Pods").items()) {
      const auto pod = known.find(field(victim, "UID").text());
      if (pod == known.end()) throw std::runtime_error("it named a victim that is not on the node " + to_json(name));
      if (std::ranges::count(candidate.victims, pod->second) == 0) candidate.victims.push_back(pod->second);
    }
    if (!candidate.victims.empty()) {
      revised.emplace(offered->first, std::move(candidate));
    } else if (!extender.ignorable) {
      throw std::runtime_error("it named no victim on the node " + to_json(name));
    }
  }
  inquiry.candidates = std::move(revised);
}

bool VictimChoice::still_runs(const Candidate& candidate) const {
  const auto runs = [this](PodKey pod) { return pod.exists(cluster_) && cluster_.pod(pod.id).node() != no_node; };
  return cluster_.nodes().contains(candidate.node) && std::ranges::all_of(candidate.victims, runs);
}

void VictimChoice::propose(const Inquiry& inquiry, Trial trial, Proposal& proposal) const {
  std::optional<EvictionCost> least;
  for (const auto& [name, candidate] : inquiry.candidates) {
    if (!still_runs(candidate)) continue;
    std::vector<Victim> victims;
    for (const PodKey key : candidate.victims) {
      const PodState pod = cluster_.pod(key.id);
      victims.push_back({key.id, pod.node(), {pod.priority(), false, pod.started()}});
    }
    EvictionCost cost = EvictionCost::of(victims);
    cost.violations = static_cast<int32_t>(std::clamp<int64_t>(candidate.violations, 0, INT32_MAX));
    if (least && !(cost < *least)) continue;

    const Trial::Point start = trial.mark();
    for (const Victim& victim : victims) trial.remove(victim.pod);
    const bool fits = trial.fits(candidate.node);
    trial.roll_back(start);
    if (!fits) continue;
    least = cost;
    proposal.steps.clear();
    for (const Victim& victim : victims) proposal.evict(victim.pod, victim.node);
    proposal.place(inquiry.pod.id, candidate.node);
  }
}

}  // namespace hoist::extenders
