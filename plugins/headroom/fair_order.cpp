#include "fair_order.hpp"

#include <utility>

namespace hoist::headroom {
namespace {

double to_double(Total total) { return static_cast<double>(clamped(total)); }

double ratio(Total used, Total whole) {
  if (whole > 0) return to_double(used) / to_double(whole);
  return used > 0 ? 1 : 0;
}

/// The application's dominant share of its leaf's guarantee, or the sum of its usage if the leaf has no guarantee.
double share_of_leaf(const Application& application) {
  double share = 0;
  const Amounts& guaranteed = application.parent->guaranteed;
  for (const auto [resource, amount] : guaranteed) share = std::max(share, ratio(application.used[resource], amount));
  for (uint32_t resource = 0; guaranteed.empty() && resource < application.used.size(); ++resource) {
    share += to_double(application.used[resource]);
  }
  return share;
}

Rank rank_of(const Application& application) {
  const Policy& policy = application.parent->policy;
  const double urgency = -static_cast<double>(application.priority);
  const auto created = static_cast<double>(application.submitted.first);
  const auto arrival = static_cast<double>(application.submitted.second);
  if (!policy.fair) return policy.priority_first ? Rank{urgency, created, arrival} : Rank{created, arrival};
  const double share = share_of_leaf(application);
  return policy.priority_first ? Rank{urgency, share, created, arrival} : Rank{share, urgency, created, arrival};
}

void enter(TreeEntry& entry, const Rank& rank) {
  Queue& parent = *entry.parent;
  parent.ordered.set(entry, rank);
  if (!parent.policy.priority_first) parent.by_priority.set(entry, {-static_cast<double>(entry.priority)});
}

void withdraw(TreeEntry& entry) {
  entry.parent->ordered.remove(entry);
  entry.parent->by_priority.remove(entry);
}

/// An application's submission time is that of its oldest pod since the application last had no pods.
void note_submission(Application& application, PodState pod) {
  const std::pair time(pod.created(), pod.arrival());
  const bool idle = application.running == 0 && application.requests.empty();
  if (idle || time < application.submitted) application.submitted = time;
}

Request request_ahead(PodState pod, const Shape& shape) {
  Request request(pod);
  if (shape.goes_first) request.priority = INT32_MAX;
  return request;
}

}  // namespace

void FairOrder::push(PodState pod, Shape& shape) {
  if (shapes_.size() <= index(pod.id())) shapes_.resize(index(pod.id()) + 1);
  shapes_[index(pod.id())] = &shape;
  Application* application = shape.assignment.application;
  if (application == nullptr || pod.reserved() != no_node || shape.goes_first) {
    ahead_.insert(request_ahead(pod, shape));
    return;
  }
  note_submission(*application, pod);
  application->requests.insert(Request(pod));
  application->pending_change += shape.request_sum;
  touch(*application);
}

void FairOrder::erase(PodState pod, const Shape& shape) {
  shapes_[index(pod.id())] = nullptr;
  if (ahead_.erase(request_ahead(pod, shape)) > 0) return;
  Application& application = *shape.assignment.application;
  application.requests.erase(Request(pod));
  application.pending_change -= shape.request_sum;
  touch(application);
}

PodId FairOrder::pop(Tree& tree) {
  refresh(tree);
  TreeEntry* next = tree.root().ordered.empty() ? nullptr : &tree.root();
  while (next != nullptr && !next->is_application) next = &static_cast<Queue*>(next)->ordered.first();
  auto* application = static_cast<Application*>(next);

  if (!ahead_.empty() && (application == nullptr || ahead_.begin()->priority >= application->priority)) {
    const PodId pod = ahead_.extract(ahead_.begin()).value().id;
    shapes_[index(pod)] = nullptr;
    return pod;
  }
  if (application == nullptr) return no_pod;
  const PodId pod = application->requests.front().id;
  application->requests.pop_front();
  application->pending_change -= std::exchange(shapes_[index(pod)], nullptr)->request_sum;
  touch(*application);
  return pod;
}

void FairOrder::on_use(const PodEvent& event, Application& application) {
  if (event.added()) note_submission(application, event.pod);
  touch(application);
}

std::vector<std::pair<PodId, Shape*>> FairOrder::take_all() {
  std::vector<std::pair<PodId, Shape*>> held;
  for (size_t pod = 0; pod < shapes_.size(); ++pod) {
    if (shapes_[pod] != nullptr) held.emplace_back(PodId(pod), shapes_[pod]);
  }
  shapes_.clear();
  stale_.clear();
  ahead_.clear();
  return held;
}

void FairOrder::touch(Application& application) {
  if (!std::exchange(application.stale, true)) stale_.push_back(&application);
}

void FairOrder::refresh(Tree& tree) {
  for (Application* application : stale_) rank_path(*application);
  stale_.clear();
  // An updated node is removed and added again, usually with the same capacity. The ranks then still hold.
  if (!std::exchange(capacity_changed_, false) || capacity_ == ranked_capacity_) return;
  ranked_capacity_ = capacity_;
  for (Queue& queue : tree.queues()) {
    if (queue.position != unranked) rank(queue);
  }
}

void FairOrder::rank_path(Application& application) {
  application.stale = false;
  if (application.requests.empty()) {
    withdraw(application);
  } else {
    application.priority = application.requests.front().priority;
    enter(application, rank_of(application));
  }
  const Total change = std::exchange(application.pending_change, 0);
  for (Queue* queue = application.parent; queue->parent != nullptr; queue = queue->parent) {
    queue->pending += change;
    queue->ordered.empty() ? withdraw(*queue) : rank(*queue);
  }
}

void FairOrder::rank(Queue& queue) {
  const TreeEntry& most_urgent = queue.policy.priority_first ? queue.ordered.first() : queue.by_priority.first();
  queue.priority = queue.priority_for_parent(most_urgent.priority);
  Rank rank{-static_cast<double>(queue.priority), share_of(queue), -to_double(queue.pending),
            static_cast<double>(queue.number)};
  if (!queue.parent->policy.priority_first) std::swap(rank[0], rank[1]);
  enter(queue, rank);
}

/// The queue's dominant share. Each resource's usage is divided by the queue's guarantee, or without one by the nearest
/// max upward, or without that by the cluster's capacity.
double FairOrder::share_of(const Queue& queue) const {
  double share = 0;
  for (uint32_t resource = 0; resource < queue.quota.used.size(); ++resource) {
    const Amount* whole = find(queue.guaranteed, resource);
    for (const Queue* above = &queue; whole == nullptr && above != nullptr; above = above->parent) {
      whole = find(above->quota.max, resource);
    }
    if (whole == nullptr && capacity_[resource] == 0) continue;  // devices, which no node lists
    share = std::max(share, ratio(queue.quota.used[resource], whole != nullptr ? whole->amount : capacity_[resource]));
  }
  return share;
}

}  // namespace hoist::headroom
