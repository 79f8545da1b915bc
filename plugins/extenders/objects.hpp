#pragma once

#include <hoist/fields.hpp>
#include <hoist/json.hpp>
#include <hoist/setup.hpp>

#include "extender.hpp"

namespace hoist::extenders {

struct Shape {
  Pod fields;
  std::vector<const Extender*> extenders;  ///< those that are interested in the pod
};

/// A pod, told apart from a later one with the same id.
struct PodKey {
  explicit PodKey(PodState pod) : id(pod.id()), arrival(pod.arrival()) {}
  bool operator==(const PodKey&) const = default;
  bool exists(const Cluster& cluster) const { return cluster.has(id) && cluster.pod(id).arrival() == arrival; }

  PodId id;
  uint64_t arrival;
};

/// `"a","b"`, from what `write` makes of each item.
template <class Items, class Write>
std::string joined(const Items& items, const Write& write) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(write(item));
  return text;
}

/// Pods and nodes as extenders get them.
class Objects {
 public:
  Objects(Setup& setup, const std::vector<Extender>& extenders) : cluster_(setup.cluster()) {
    // Not the status or the resourceVersion, which the scheduler's own writes change.
    setup.declare_pod_fields(
        {"metadata.labels", "metadata.annotations", "metadata.ownerReferences", "metadata.generateName", "spec"});
    for (const Extender& each : extenders) {
      if (each.takes_names || (each.filter_verb.empty() && each.prioritize_verb.empty())) continue;
      setup.declare_node_fields({"metadata.uid", "metadata.labels", "metadata.annotations", "spec", "status"});
    }
  }

  void on_node(NodeId node, Value fields) {
    nodes_.resize(cluster_.capacity());
    nodes_[index(node)] = fields;
  }

  /// Offline a pod has no UID, and its name stands in.
  std::string uid(PodState pod) const {
    const std::string uid = cluster_.uid(pod.id());
    return uid.empty() ? std::string(pod.name_space().text()).append("/").append(pod.name().text()) : uid;
  }

  std::string pod(PodState pod, Value fields) const {
    const bool runs = pod.node() != no_node;
    return R"({"metadata":{"name":)" + to_json(pod.name()) + R"(,"namespace":)" + to_json(pod.name_space()) +
           R"(,"uid":)" + json_string(uid(pod)) + more(fields["metadata"]) + R"(},"spec":{"nodeName":)" +
           json_string(runs ? cluster_.name(pod.node()).text() : "") + more(fields["spec"], "nodeName") +
           R"(},"status":{"phase":")" + (runs ? "Running" : "Pending") + "\"}}";
  }

  std::string node(NodeId node) const {
    const Value fields = nodes_[index(node)];
    const auto part = [&](const char* key) { return fields[key] ? to_json(fields[key]) : "{}"; };
    return R"({"metadata":{"name":)" + to_json(cluster_.name(node)) + more(fields["metadata"]) + R"(},"spec":)" +
           part("spec") + R"(,"status":)" + part("status") + '}';
  }

 private:
  /// The object's members, each after a comma.
  static std::string more(Value object, std::string_view except = {}) {
    std::string text;
    for (const auto [key, value] : object.members()) {
      if (key != except) text.append(",").append(to_json(key)).append(":").append(to_json(value));
    }
    return text;
  }

  Cluster cluster_;
  std::vector<Value> nodes_;
};

}  // namespace hoist::extenders
