#include "engine/batch/plan.hpp"

#include <algorithm>

#include "engine/batch/replica_groups.hpp"

namespace hoist::engine {

void Plan::begin(std::span<const PodId> pods, uint32_t least) {
  requests_.clear();
  if (attempts_.size() < pods.size()) attempts_.resize(pods.size());
  least_ = least;
  wakes_on_ = HOIST_ON_NODE_CHANGE | HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_REMOVED;

  const model::Cluster& cluster = runner_.view().cluster();
  const std::vector<uint32_t> groups = replica_groups_of(cluster, pods);
  for (size_t i = 0; i < pods.size(); ++i) {
    requests_.push_back({pods[i], groups[i], cluster.pod(pods[i]).is_placeholder(), &attempts_[i]});
  }
  bans_by_group_.assign(groups.empty() ? 0 : std::ranges::max(groups) + 1, {});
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
  edits_.clear();
  placeholders_ = placed_placeholders_ = 0;
  for (Request& request : requests_) {
    placeholders_ += request.is_placeholder ? 1 : 0;
    request.node = request.planned_node = no_node;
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

std::vector<Request*> Plan::admitted_requests() {
  std::vector<Request*> admitted;
  for (Request& request : requests_) {
    if (request.admitted() && !request.placed()) admitted.push_back(&request);
  }
  return admitted;
}

/// Sets `candidates_` to the nodes that PreFilter and the confinement leave.
void Plan::allowed_nodes(const Request& request) {
  if (confined_to_ == nullptr) return runner_.allowed_nodes(*request.attempt, candidates_);
  candidates_.assign(*confined_to_);  // first, so that the set spans no more blocks than the confinement
  candidates_.view().keep(runner_.view().cluster().nodes());
  if (!request.attempt->narrowed_by.empty()) candidates_.view().keep(request.attempt->allowed);
}

Nodes Plan::candidates(const Request& request) {
  allowed_nodes(request);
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
  if (bans_by_group_[request.replica_group].contains(node)) return false;
  return (confined_to_ == nullptr || confined_to_->contains(node)) && runner_.passes(*request.attempt, node) &&
         !is_vetoed(request, node);
}

bool Plan::is_exhausted(const Request& request) {
  allowed_nodes(request);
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
  const auto number = static_cast<uint32_t>(&request - requests_.data());
  runner_.trial().add(request.pod, node);
  edits_.push_back({mark(), number, no_node, request.planned_node, order_.size()});
  order_.push_back(number);
  set_node(request, node);
}

void Plan::remove(Request& request, bool may_shorten_trial) {
  const auto number = static_cast<uint32_t>(&request - requests_.data());
  if (may_shorten_trial && edits_.back().request == number && edits_.back().mark == mark())
    return roll_back(mark() - 1);
  runner_.trial().remove(request.pod);
  const auto after = order_.erase(std::find(order_.rbegin(), order_.rend(), number).base() - 1);
  edits_.push_back({mark(), number, request.node, request.planned_node, static_cast<size_t>(after - order_.begin())});
  set_node(request, no_node);
}

void Plan::follow_trial() {
  for (; !edits_.empty() && edits_.back().mark > mark(); edits_.pop_back()) {
    const Edit& edit = edits_.back();
    const auto position = order_.begin() + static_cast<ptrdiff_t>(edit.position);
    edit.removed_from == no_node ? order_.erase(position) : order_.insert(position, edit.request);
    set_node(requests_[edit.request], edit.removed_from);
    requests_[edit.request].planned_node = edit.planned_node;
  }
}

void Plan::set_node(Request& request, NodeId node) {
  request.node = node;
  if (request.is_placeholder) node != no_node ? ++placed_placeholders_ : --placed_placeholders_;
}

void Plan::add_steps(Proposal& proposal) const {
  // Placeholders go first: victims are reported with the last step, which must be that of a real pod.
  for (const bool placeholders : {true, false}) {
    for (const uint32_t number : order_) {
      const Request& request = requests_[number];
      if (request.is_placeholder != placeholders) continue;
      proposal.add(placeholders ? HOIST_STEP_RESERVE : HOIST_STEP_PLACE, request.pod, request.node);
      proposal.attempts.push_back(request.attempt);
    }
  }
}

}  // namespace hoist::engine
