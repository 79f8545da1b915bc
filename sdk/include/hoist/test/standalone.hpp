#pragma once

#include <hoist/test/attempt.hpp>
#include <hoist/test/objects.hpp>

namespace hoist::test {

/// The kit for a project that has the SDK and no hoist program. It imitates the host for one plugin, and calls only
/// PreFilter, Filter, Score, `accept`, `apply` and events.
///
/// If the plugin fails during an attempt, the pod stays pending, as it does in hoist. Any
/// other failure is thrown as a std::exception.
class StandaloneCluster {
 public:
  explicit StandaloneCluster(const std::string& library, Settings settings = {})
      : host_(library, std::move(settings)), events_(host_.table<hoist_events>(HOIST_EVENTS)) {}

  /// Adds or replaces a node, a pod that is `on` one, or an object of another kind.
  StandaloneCluster& add(const Object& object) {
    if (object.is("Node")) {
      set_node(object.body());
    } else if (object.is("Pod")) {
      const hoist_node_id node = known_node(object.body()["spec"]["nodeName"]);
      attach(new_pod(object.body()), node);
    } else {
      tell(object.body(), true);
    }
    return *this;
  }

  /// Removes the object of this kind and name. Removing a node also removes its pods.
  StandaloneCluster& remove(const Object& object) {
    if (object.is("Node")) {
      for (const hoist_pod_id pod : take_node(known_node(object.body()["metadata"]["name"])))
        state_.pods[pod].body = {};
    } else if (!object.is("Pod")) {
      tell(object.body(), false);
    } else if (!remove_pod(object.body())) {
      throw std::invalid_argument("no pod \"" + std::string(object.body()["metadata"]["name"].text()) + "\" runs");
    }
    return *this;
  }

  /// A dry run: says where the pod would go, and leaves the cluster as it is.
  Fate judge(const Object& pod) {
    detail::State::Pod& pending = new_pod(pod.body());
    Fate fate = detail::Attempt::judge(host_, pending);
    pending.body = {};
    return fate;
  }

  /// Puts the pod on the best node. If there is none the pod is dropped, and may be placed again later.
  Fate place(const Object& pod) {
    detail::State::Pod& pending = new_pod(pod.body());
    Fate fate = detail::Attempt::judge(host_, pending);
    if (fate.node.empty()) {
      pending.body = {};
      return fate;
    }
    const hoist_node_id node = known_node(detail::make_string(fate.node));
    apply(pending, node, fate);
    attach(pending, node);
    fate.bound = true;
    return fate;
  }

  /// Moves the clock, which starts at 0, and runs the timers that are due.
  void advance_to(Time now) {
    host_.now = now;
    const size_t due = std::erase_if(host_.timers, [now](Time when) { return when <= now; });
    for (size_t i = 0; i < due; ++i) host_.call(events_.timer, now);
  }

 private:
  hoist_node_id find_node(Value name) const {
    hoist_node_id node = 0;
    while (node < state_.nodes.size() && state_.nodes[node].body["metadata"]["name"] != name) ++node;
    return node;
  }
  hoist_node_id known_node(Value name) const {
    if (!name) throw std::invalid_argument("a pod that is added must be `on` a node; `place` finds it one");
    const hoist_node_id node = find_node(name);
    if (node == state_.nodes.size()) throw std::invalid_argument("no node \"" + std::string(name.text()) + '"');
    return node;
  }

  void set_node(Value body) {
    const hoist_node_id node = find_node(body["metadata"]["name"]);
    const auto pods = node < state_.nodes.size() ? take_node(node) : state_.nodes.emplace_back().pods;
    state_.nodes[node].body = body;
    state_.changed(node, false);
    host_.call(events_.node, node, detail::project(body, host_.node_fields).raw());
    for (const hoist_pod_id pod : pods) attach(state_.pods[pod], node);
  }

  /// Removes the node, and returns the pods that were on it.
  std::vector<hoist_pod_id> take_node(hoist_node_id node) {
    std::vector<hoist_pod_id> pods = state_.nodes[node].pods;
    for (const hoist_pod_id pod : pods) detach(state_.pods[pod]);
    state_.nodes[node].body = {};
    state_.changed(node, false);
    host_.call(events_.node, node, nullptr);
    return pods;
  }

  detail::State::Pod& new_pod(Value body) {
    remove_pod(body);
    hoist_pod abi{.size = sizeof abi, .id = static_cast<hoist_pod_id>(state_.pods.size())};
    abi.node = abi.reserved = HOIST_NONE;
    abi.priority = static_cast<int32_t>(body["spec"]["priority"].integer().value_or(0));
    abi.arrival = abi.id;
    abi.created = host_.now;
    abi.started = INT64_MAX;
    abi.name_space = body["metadata"]["namespace"].raw();
    abi.name = body["metadata"]["name"].raw();
    state_.pods.push_back({detail::with(body, detail::Path{"spec", "nodeName"}, {}), abi});
    return state_.pods.back();
  }

  bool remove_pod(Value body) {
    for (detail::State::Pod& pod : state_.pods) {
      const Value wanted = body["metadata"];
      if (!pod.body || pod.abi.name != wanted["name"].raw() || pod.abi.name_space != wanted["namespace"].raw())
        continue;
      detach(pod);
      pod.body = {};
      return true;
    }
    return false;
  }

  void apply(detail::State::Pod& pod, hoist_node_id node, Fate& fate) {
    const auto commit = host_.table<hoist_commit>(HOIST_COMMIT);
    const detail::Host::Shape shape = host_.shape(pod.body);
    if (commit.apply == nullptr || (shape.skips & HOIST_SKIP_COMMIT) != 0) return;

    hoist_binding binding{.size = sizeof binding, .context = &fate};
    binding.annotate = [](void* context, hoist_text key, hoist_text value) {
      static_cast<Fate*>(context)->annotations[std::string(to_view(key))] = to_view(value);
    };
    binding.patch = binding.await = [](void*, const hoist_reference*, hoist_text) {};  // only for a live cluster
    binding.write = [](void*, const hoist_write*) {};
    binding.take_over = [](void*) {};
    binding.annotation = [](void* context, hoist_text key) {
      const auto& annotations = static_cast<Fate*>(context)->annotations;
      const auto found = annotations.find(std::string(to_view(key)));
      return found != annotations.end() ? to_text(found->second) : hoist_text{};
    };
    commit.apply(host_.self(), &pod.abi, shape.compiled, node, &binding);
    for (const auto& [key, value] : fate.annotations) {
      pod.body = detail::with(pod.body, detail::Path{"metadata", "annotations", key}, detail::make_string(value));
    }
  }

  void attach(detail::State::Pod& pod, hoist_node_id node) {
    pod.abi.node = node;
    state_.nodes[node].pods.push_back(pod.abi.id);
    tell(pod, node, HOIST_EVENT_ADDED);
  }
  void detach(detail::State::Pod& pod) {
    const hoist_node_id node = std::exchange(pod.abi.node, HOIST_NONE);
    std::erase(state_.nodes[node].pods, pod.abi.id);
    tell(pod, node, 0);
  }

  void tell(const detail::State::Pod& pod, hoist_node_id node, uint32_t change) {
    state_.changed(node, true);
    if (events_.pod == nullptr) return;
    const detail::Host::Shape shape = host_.shape(pod.body);
    if ((shape.skips & HOIST_SKIP_EVENTS) == 0) host_.call(events_.pod, &pod.abi, shape.compiled, node, change);
  }
  void tell(Value object, bool exists) {
    const auto declared = host_.object_fields.find({object["apiVersion"], object["kind"]});
    if (declared == host_.object_fields.end()) return;
    const hoist_object event{sizeof event,
                             object["apiVersion"].raw(),
                             object["kind"].raw(),
                             object["metadata"]["namespace"].raw(),
                             object["metadata"]["name"].raw(),
                             exists ? detail::project(object, declared->second).raw() : nullptr};
    host_.call(events_.object, &event);
  }

  detail::Host host_;
  detail::State& state_ = host_.state;
  hoist_events events_;
};

}  // namespace hoist::test
