#include "engine/commit/change.hpp"

namespace hoist::engine {

void Change::apply_to(View& view) const {
  model::Cluster& cluster = view.cluster();
  switch (kind) {
    case Kind::place: {
      if (annotated_body) {
        model::PodSpec spec = cluster.spec(pod);
        spec.body = annotated_body;
        cluster.update_pod(pod, spec);
      }
      const Environment& environment = view.environment();
      cluster.bind(pod, node, environment.options.mode == Mode::simulated ? environment.now : model::never);
      return view.attach(pod, node);
    }
    case Kind::evict:
      return view.remove_pod(pod, HOIST_EVENT_EVICTED);
    case Kind::terminate: {
      model::PodSpec spec = cluster.spec(pod);
      spec.flags |= HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED;
      return view.update_pod(pod, spec, HOIST_EVENT_EVICTED);
    }
    case Kind::nominate:
      return view.nominate(pod, node);
    case Kind::clear_nomination:
      view.clear_nomination(pod);
      return;
    case Kind::add_placeholder:
      view.add_pod(placeholder(cluster));
      return;
    case Kind::drop_placeholder:
      return view.remove_pod(pod);
  }
}

model::PodSpec Change::placeholder(const model::Cluster& cluster) const {
  const model::PodSpec pattern = cluster.spec(pod);
  return {pattern.space,    pattern.name,          annotated_body, {}, {},
          pattern.priority, HOIST_POD_PLACEHOLDER, pattern.created};
}

}  // namespace hoist::engine
