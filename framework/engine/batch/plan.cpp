#include "engine/batch/plan.hpp"

#include <algorithm>

namespace hoist::engine {

/// Controllers label each replica with its index or its name, which would put each replica in a group of its own. So
/// labels whose value is a number or the pod's name are left out. That breaks no rule: groups only guide the search,
/// and the plugins still check every placement for the pod itself.
Plan::ReplicaKey Plan::replica_key(PodId pod) const {
  const model::Pod& known = runner_.view().cluster().pod(pod);
  const Value body = runner_.view().cluster().body(known.template_id);
  ReplicaKey result{known.abi.priority, {}};
  const auto add = [&result](Value object, const auto& counts) {
    for (const Member member : object.members()) {
      if (counts(member)) result.second.insert(result.second.end(), {member.key, member.value});
    }
  };
  add(body, [](Member field) { return field.key != "metadata"; });
  add(body["metadata"], [](Member field) { return field.key != "labels"; });
  add(body["metadata"]["labels"],
      [&](Member label) { return !label.value.integer() && label.value != Value(known.abi.name); });
  return result;
}

void Plan::begin(std::span<const PodId> pods, uint32_t least) {
  requests_.clear();
  if (attempts_.size() < pods.size()) attempts_.resize(pods.size());
  least_ = least;
  wakes_on_ = HOIST_ON_NODE_CHANGE | HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_REMOVED;

  std::map<ReplicaKey, uint32_t> groups;
  uint32_t group = 0;
  const model::Pod* previous = nullptr;
  for (const PodId id : pods) {
    const model::Pod& pod = runner_.view().cluster().pod(id);
    if (previous == nullptr || previous->template_id != pod.template_id || previous->abi.priority != pod.abi.priority) {
      group = groups.try_emplace(replica_key(id), groups.size()).first->second;
    }
    previous = &pod;
    requests_.push_back({id, group, pod.is_placeholder(), &attempts_[requests_.size()]});
  }
  bans_by_group_.assign(groups.size(), {});
  reset();
  pre_filter();
}

void Plan::begin_again() {
  const auto is_bound = [this](const Request& request) { return !runner_.view().cluster().pod(request.pod).pending(); };
  if (std::erase_if(requests_, is_bound) > 0) {
    for (const Request& request : requests_) request.attempt->forget_idle();
  }
  reset();
}

/// Leaves every request unplaced, and tentatively clears the requests' nominations.
void Plan::reset() {
  order_.clear();
  marks_.resize(requests_.size());
  placeholders_ = placed_placeholders_ = 0;
  for (Request& request : requests_) {
    placeholders_ += request.is_placeholder ? 1 : 0;
    request.node = no_node;
    request.nominated_node = runner_.view().cluster().pod(request.pod).nominated_node();
    if (request.nominated_node != no_node) runner_.trial().clear_nomination(request.pod);
  }
}

void Plan::pre_filter() {
  // The earlier pods can be nominated to any node, since PreFilter looks at no node.
  NodeId anywhere = no_node;
  const Nodes nodes = runner_.view().cluster().nodes();
  for (size_t id = nodes.column_begin(); id < nodes.column_end() && anywhere == no_node; ++id) {
    if (nodes.contains(NodeId(id))) anywhere = NodeId(id);
  }

  const Trial::Guard guard(runner_.trial());
  for (const Request& request : requests_) {
    phases_.pre_filter(request.pod, *request.attempt);
    wakes_on_ |= request.attempt->wakes_on;
    if (request.admitted() && anywhere != no_node) runner_.trial().nominate(request.pod, anywhere);
  }
}

size_t Plan::shortfall() const {
  const size_t real = order_.size() - placed_placeholders_;
  return placeholders_ - placed_placeholders_ + least_ - std::min(least_, real);
}

Nodes Plan::candidates(const Request& request) {
  runner_.allowed_nodes(*request.attempt, candidates_);
  wakes_on_ |= runner_.filter(*request.attempt, candidates_);
  candidates_.view().remove(bans_by_group_[request.replica_group]);
  return candidates_;
}

NodeId Plan::best(const Request& request, Nodes among) {
  const NodeId first = runner_.best(*request.attempt, among);
  if (first == no_node || !is_vetoed(request, first)) return first;
  among.keep_if([&](NodeId node) { return !is_vetoed(request, node); });
  return runner_.best(*request.attempt, among);
}

bool Plan::fits(const Request& request, NodeId node) {
  return !is_banned(request, node) && runner_.passes(*request.attempt, node) && !is_vetoed(request, node);
}

bool Plan::is_exhausted(const Request& request) {
  runner_.allowed_nodes(*request.attempt, candidates_);
  for (const Participant& plugin : request.attempt->participants) {
    const bool only_tightens = (plugin.instance->tables().filter.sleeps_through & HOIST_ON_POD_ADDED) != 0;
    if (plugin.runs(Point::filter) && only_tightens) runner_.filter_with(plugin, candidates_);
  }
  return candidates_.view().empty();
}

bool Plan::is_vetoed(const Request& request, NodeId node) {
  if (!runner_.veto(*request.attempt, node)) return false;
  wakes_on_ = Attempt::any_change;
  return true;
}

void Plan::place(Request& request, NodeId node) {
  runner_.trial().add(request.pod, node);
  request.node = node;
  order_.push_back(static_cast<uint32_t>(&request - requests_.data()));
  marks_[order_.back()] = runner_.trial().mark();
  placed_placeholders_ += request.is_placeholder ? 1 : 0;
}

void Plan::remove(Request& request) {
  const auto number = static_cast<uint32_t>(&request - requests_.data());
  Trial& trial = runner_.trial();
  // A search takes back most of what it places, and the trial's log would otherwise grow with each step.
  marks_[number] == trial.mark() ? trial.roll_back(trial.mark() - 1) : trial.remove(request.pod);
  order_.erase(std::find(order_.rbegin(), order_.rend(), number).base() - 1);
  note_unplaced(request);
}

void Plan::roll_back(Mark point) {
  runner_.trial().roll_back(point.trial);
  for (; order_.size() > point.placed; order_.pop_back()) note_unplaced(requests_[order_.back()]);
}

void Plan::note_unplaced(Request& request) {
  request.node = no_node;
  placed_placeholders_ -= request.is_placeholder ? 1 : 0;
}

void Plan::add_steps(Proposal& proposal, uint32_t action) const {
  // Placeholders go first: victims are reported with the last step, which must be that of a real pod.
  for (const bool placeholders : {true, false}) {
    for (const uint32_t number : order_) {
      const Request& request = requests_[number];
      if (request.is_placeholder != placeholders) continue;
      proposal.add(placeholders ? HOIST_STEP_RESERVE : action, request.pod, request.node);
      proposal.attempts.push_back(request.attempt);
    }
  }
}

}  // namespace hoist::engine
