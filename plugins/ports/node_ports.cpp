#include <hoist/plugin.hpp>
#include <hoist/requests.hpp>
#include <vector>

namespace hoist::ports {

struct HostPort {
  bool clashes_with(const HostPort& other) const {
    return number == other.number && protocol == other.protocol &&
           (address.empty() || other.address.empty() || address == other.address);
  }

  int64_t number;
  std::string_view protocol;
  std::string_view address;  ///< empty for all of the node's
};

class NodePorts {
 public:
  static constexpr auto description = "Keeps pods that want the same host port apart.";
  static constexpr auto depends = Depends::node_and_pods;
  static constexpr auto sleeps_through = Change::pod_added | Change::object;

  using Ports = std::vector<HostPort>;

  explicit NodePorts(Setup& setup) {
    setup.declare_pod_fields({"spec.containers.ports.hostPort", "spec.containers.ports.hostIP",
                              "spec.containers.ports.protocol", "spec.initContainers.ports.hostPort",
                              "spec.initContainers.ports.hostIP", "spec.initContainers.ports.protocol",
                              "spec.initContainers.restartPolicy"});
  }

  static Ports compile(Pod pod) {
    Ports ports;
    for (const Value container : pod["spec"]["containers"].items()) add_ports(container, ports);
    for (const Value container : pod["spec"]["initContainers"].items()) {
      if (is_sidecar(container)) add_ports(container, ports);
    }
    return ports;
  }

  static Skip skips(const Ports& ports) { return skip_if(ports.empty(), Skip::filter | Skip::events); }

  void on_node(NodeId node, Value /*fields*/) {
    if (taken_.size() <= index(node)) taken_.resize(index(node) + 1);
  }

  void on_pod(const PodEvent& event, const Ports& ports) {
    auto& taken = taken_[index(event.node)];
    if (event.added()) {
      taken.push_back(&ports);
    } else {
      taken.erase(std::find(taken.begin(), taken.end(), &ports));
    }
  }

  Verdict filter(const Ports& wanted, Node node) const {
    for (const Ports* ports : taken_[index(node)]) {
      if (std::find_first_of(wanted.begin(), wanted.end(), ports->begin(), ports->end(),
                             std::mem_fn(&HostPort::clashes_with)) != wanted.end()) {
        return reject("node(s) didn't have free ports for the requested pod ports", Eviction::may_help);
      }
    }
    return pass;
  }

  /// An eviction takes no port.
  void eviction_matters(const Ports& wanted, int32_t /*priority*/, Nodes nodes) const {
    nodes.keep_if([&](NodeId node) { return !filter(wanted, node).passes; });
  }

 private:
  static void add_ports(Value container, Ports& ports) {
    for (const Value port : container["ports"].items()) {
      const int64_t number = port["hostPort"].integer().value_or(0);
      const std::string_view protocol = port["protocol"].text();
      const std::string_view address = port["hostIP"].text();
      if (number > 0)
        ports.push_back({number, protocol.empty() ? "TCP" : protocol, address == "0.0.0.0" ? "" : address});
    }
  }

  std::vector<std::vector<const Ports*>> taken_;  ///< by node
};

}  // namespace hoist::ports

HOIST_PLUGINS(hoist::ports::NodePorts)
