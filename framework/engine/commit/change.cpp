#include "engine/commit/change.hpp"

namespace hoist::engine {
namespace {

void place(View& view, PodId pod, NodeId node, Value annotated_body) {
  model::Cluster& cluster = view.cluster();
  view.release_quota(pod);
  if (annotated_body) {
    model::PodSpec spec = cluster.spec(pod);
    spec.body = annotated_body;
    cluster.update_pod(pod, spec);
  }
  const Environment& environment = view.environment();
  cluster.bind(pod, node, environment.options.mode == Mode::simulated ? environment.now : model::never);
  view.attach(pod, node);
}

void terminate(View& view, PodId pod) {
  model::PodSpec spec = view.cluster().spec(pod);
  spec.flags |= HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED;
  view.update_pod(pod, spec, HOIST_EVENT_EVICTED);
}

PodId create_placeholder(View& view, PodId owner, Value body) {
  const model::PodSpec spec = view.cluster().spec(owner);
  return view.add_pod({spec.space, spec.name, body, {}, {}, spec.priority, HOIST_POD_PLACEHOLDER, spec.created});
}

}  // namespace

PodId Change::apply_to(View& view) const {
  switch (action) {
    case Action::place:
      place(view, pod, node, body);
      break;
    case Action::evict:
      view.remove_pod(pod, HOIST_EVENT_EVICTED);
      break;
    case Action::terminate:
      terminate(view, pod);
      break;
    case Action::nominate:
      view.release_quota(pod);
      view.nominate(pod, node);
      break;
    case Action::clear_nomination:
      view.clear_nomination(pod);
      break;
    case Action::hold_quota:
      view.hold_quota(pod);
      break;
    case Action::create_placeholder:
      return create_placeholder(view, pod, body);
    case Action::delete_placeholder:
      view.remove_pod(pod);
      break;
  }
  return pod;
}

uint32_t Change::effect() const {
  if (action == Action::place) return HOIST_ON_POD_ADDED;
  const bool frees = action == Action::evict || action == Action::terminate || action == Action::clear_nomination;
  return frees ? HOIST_ON_POD_REMOVED : 0;
}

}  // namespace hoist::engine
