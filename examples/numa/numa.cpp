#include <algorithm>
#include <hoist/plugin.hpp>
#include <hoist/quantity.hpp>
#include <map>
#include <tuple>

/// A kubelet whose topology manager has the policy single-numa-node rejects a Guaranteed pod that no one NUMA zone has
/// room for. This plugin keeps such a pod off that node. Like the scope `pod`, it takes the pod as a whole.
///
/// A node's NodeResourceTopology lags behind the pods that have just been placed. So the plugin notes on each pod the
/// zone that it expects, and keeps books of its own beside the node's report.
class Numa {
 public:
  static constexpr auto description = "Places Guaranteed pods only where one NUMA zone has room for them.";
  static constexpr auto depends = hoist::Depends::node_and_pods;
  static constexpr auto sleeps_through = hoist::Change::pod_added;

  struct Shape {
    hoist::Value requests;  ///< null unless the pod is Guaranteed
    hoist::Value zone;      ///< of a pod that has been placed
  };

  explicit Numa(hoist::Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"requests", "spec.containers.resources", "spec.initContainers.resources",
                              "metadata.annotations[example.com/numa-zone]"});
    setup.declare_object_fields("topology.node.k8s.io/v1alpha2", "NodeResourceTopology",
                                {"attributes", "zones.name", "zones.type", "zones.resources"});
  }

  static Shape compile(hoist::Pod pod) {
    for (const hoist::Value containers : {pod["spec"]["containers"], pod["spec"]["initContainers"]}) {
      for (const hoist::Value container : containers.items()) {
        const hoist::Value resources = container["resources"];
        for (const char* name : {"cpu", "memory"}) {
          const auto limit = hoist::parse_quantity(resources["limits"][name].text());
          if (!limit || limit != hoist::parse_quantity(resources["requests"][name].text())) return {};
        }
      }
    }
    return {pod["requests"], pod["metadata"]["annotations"]["example.com/numa-zone"]};
  }

  static hoist::Skip skips(const Shape& shape) {
    return hoist::skip_if(!shape.requests, hoist::Skip::filter | hoist::Skip::commit | hoist::Skip::events);
  }

  hoist::Verdict filter(const Shape& shape, hoist::Node node) const {
    if (!zones_of(node) || zone_for(shape, node)) return hoist::pass;
    return hoist::reject("node(s) had no NUMA zone with room for the pod");
  }

  void apply(hoist::PodState /*pod*/, const Shape& shape, hoist::Node node, hoist::Binding binding) const {
    if (const hoist::Value zone = zone_for(shape, node)) binding.annotate("example.com/numa-zone", zone.text());
  }

  void on_pod(const hoist::PodEvent& event, const Shape& shape) {
    if (!shape.zone) return;
    for (const auto [resource, amount] : shape.requests.members()) {
      booked_[{event.node, shape.zone, resource}] += event.delta() * amount.integer().value_or(0);
    }
  }

  void on_object(const hoist::ObjectEvent& report) {
    zones_.erase(report.name);
    for (const hoist::Value attribute : report.fields["attributes"].items()) {
      if (attribute["name"] != "topologyManagerPolicy" || attribute["value"] != "single-numa-node") continue;
      zones_[report.name] = report.fields["zones"];
    }
  }

 private:
  /// Null if the node's kubelet does not insist on one zone.
  hoist::Value zones_of(hoist::Node node) const {
    const auto zones = zones_.find(cluster_.name(node));
    return zones != zones_.end() ? zones->second : hoist::Value();
  }

  /// The name of the first zone with room, which is the one that the kubelet takes. Null if there is none.
  hoist::Value zone_for(const Shape& shape, hoist::Node node) const {
    for (const hoist::Value zone : zones_of(node).items()) {
      const auto has_room = [&](hoist::Value resource) {
        const hoist::Value name = resource["name"];
        const auto amount = [&](const char* key) {
          return hoist::to_amount(name.text(), hoist::parse_quantity(resource[key].text()).value_or(0));
        };
        const auto booked = booked_.find({node, zone["name"], name});
        const int64_t unbooked = amount("allocatable") - (booked != booked_.end() ? booked->second : 0);
        const int64_t wanted = shape.requests[name].integer().value_or(0);
        return wanted == 0 || wanted <= std::min(unbooked, amount("available"));
      };
      const auto resources = zone["resources"].items();
      if (zone["type"] == "Node" && std::all_of(resources.begin(), resources.end(), has_room)) return zone["name"];
    }
    return {};
  }

  hoist::Cluster cluster_;
  std::map<hoist::Value, hoist::Value> zones_;                                     ///< by the node's name
  std::map<std::tuple<hoist::Node, hoist::Value, hoist::Value>, int64_t> booked_;  ///< by node, zone and resource
};

HOIST_PLUGINS(Numa)
