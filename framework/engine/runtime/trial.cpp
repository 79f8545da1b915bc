#include "engine/runtime/trial.hpp"

namespace hoist::engine {

void Trial::add(PodId pod, NodeId node) {
  const bool returns = view_.cluster().pod(pod).node_name == view_.cluster().name(node);
  new_pods_ += returns ? 0 : 1;
  log_.push_back({returns ? Action::put_back : Action::add_new, pod, node, 0});
  view_.attach(pod, node, HOIST_EVENT_TENTATIVE);
}

void Trial::remove(PodId pod) {
  const NodeId node = view_.cluster().pod(pod).node();
  log_.push_back({Action::remove, pod, node, view_.detach(pod, HOIST_EVENT_TENTATIVE)});
}

void Trial::evict(PodId pod) {
  const NodeId node = view_.cluster().pod(pod).node();
  log_.push_back({Action::evict, pod, node, view_.detach(pod, HOIST_EVENT_TENTATIVE | HOIST_EVENT_EVICTED)});
}

void Trial::nominate(PodId pod, NodeId node) {
  log_.push_back({Action::nominate, pod, node, 0});
  view_.nominate(pod, node, HOIST_EVENT_TENTATIVE);
}

void Trial::clear_nomination(PodId pod) {
  const NodeId node = view_.cluster().pod(pod).nominated_node();
  log_.push_back({Action::clear_nomination, pod, node, view_.clear_nomination(pod, HOIST_EVENT_TENTATIVE)});
}

void Trial::undo_last() {
  const Entry entry = log_.back();
  log_.pop_back();
  if (invalidated_ > log_.size()) {
    invalidated_ = log_.size();
    view_.cluster().touch_tentatively(entry.node);
  }
  switch (entry.action) {
    case Action::add_new:
      --new_pods_;
      [[fallthrough]];
    case Action::put_back:
      view_.detach(entry.pod, HOIST_EVENT_TENTATIVE);
      break;
    case Action::remove:
      view_.attach(entry.pod, entry.node, HOIST_EVENT_TENTATIVE, entry.position);
      break;
    case Action::evict:
      view_.attach(entry.pod, entry.node, HOIST_EVENT_TENTATIVE | HOIST_EVENT_EVICTED, entry.position);
      break;
    case Action::nominate:
      view_.clear_nomination(entry.pod, HOIST_EVENT_TENTATIVE);
      break;
    case Action::clear_nomination:
      view_.nominate(entry.pod, entry.node, HOIST_EVENT_TENTATIVE, entry.position);
      break;
  }
}

}  // namespace hoist::engine
