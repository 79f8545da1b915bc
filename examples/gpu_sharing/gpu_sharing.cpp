#include <hoist/plugin.hpp>
#include <hoist/requests.hpp>
#include <unordered_map>

#include "waste.hpp"

namespace gpu_sharing {

class GpuSharing {
 public:
  static constexpr auto description = "Gives pods fractions of single GPUs, where that wastes least.";
  static constexpr auto filter_depends = hoist::Depends::node_and_pods;  // a score depends on the whole cluster's mix
  static constexpr auto sleeps_through = hoist::Change::pod_added | hoist::Change::object;

  struct Shape {
    Demand demand;
    std::vector<hoist::Value> models;  ///< any will do, if there are none
    DeviceSet recorded = 0;            ///< in its annotation
  };

  explicit GpuSharing(hoist::Setup& setup)
      : cluster_(setup.cluster()),
        cpu_(cluster_.resource("cpu")),
        memory_(cluster_.resource("memory")),
        node_count_(setup.node_label<int>(count_key)),
        node_model_(setup.node_label<hoist::Value>("example.com/gpu-model")),
        count_(setup.pod_annotation<int>(count_key)),
        share_(setup.pod_annotation<int>(share_key)),
        models_(setup.pod_annotation<std::string_view>("example.com/gpu-models")),
        devices_(setup.pod_annotation<std::string_view>(devices_key)) {
    setup.declare_pod_fields({"spec.containers.resources.requests", "spec.initContainers.resources.requests",
                              "spec.initContainers.restartPolicy", "spec.resources.requests", "spec.overhead"});
  }

  Shape compile(hoist::Pod pod) const {
    Shape shape;
    Demand& demand = shape.demand;
    demand.count = checked(count_key, count_(pod).value_or(share_(pod).value_or(0) != 0 ? 1 : 0), 1'000'000);
    demand.share = checked(share_key, share_(pod).value_or(whole), whole);
    demand.cpu = hoist::pod_request(pod["spec"], "cpu");
    demand.memory = hoist::pod_request(pod["spec"], "memory");
    for (const auto model : split(models_(pod).value_or(""), '|')) shape.models.push_back(cluster_.string(model));
    shape.recorded = parse_devices(devices_(pod).value_or(""));
    return shape;
  }

  static hoist::Skip skips(const Shape& shape) {
    if (shape.demand.count > 0) return hoist::Skip::nothing;
    return hoist::Skip::commit | hoist::Skip::events | skip_if(shape.models.empty(), hoist::Skip::filter);
  }

  hoist::Verdict filter(const Shape& shape, hoist::Node node) const {
    const Machine& machine = machines_[index(node)];
    const auto& models = shape.models;
    if (machine.devices.count() < shape.demand.count) return hoist::reject("node(s) had too few GPUs");
    if (!models.empty() && std::find(models.begin(), models.end(), machine.model) == models.end()) {
      return hoist::reject("node(s) had another GPU model");
    }
    if (machine.unaccounted > 0 && shape.demand.count > 0) {
      return hoist::reject("node(s) had a GPU pod whose devices are unknown", hoist::Eviction::may_help);
    }
    if (machine.devices.has_room(shape.demand)) return hoist::pass;
    return hoist::reject("node(s) had too little free GPU", hoist::Eviction::may_help);
  }

  /// Scores are whole numbers up to 100, so only the very best nodes get 100: rounding must not make others their
  /// equal.
  void score(const Shape& shape, hoist::Nodes nodes, int32_t* scores) {
    constexpr double fuller_first = 1e-6;  // small enough only to break ties
    const Mix& mix = mix_.refresh();
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
    nodes.for_each([&](hoist::Node node) {
      const Devices& devices = machines_[index(node)].devices;
      const double cost = waste_growth(mix, devices, cpu_.free(node), memory_.free(node), shape.demand) +
                          fuller_first * devices.total_free();
      costs_[index(node)] = cost;
      least = std::min(least, cost);
      most = std::max(most, cost);
    });
    const double scale = most > least ? 99 / (most - least) : 0;
    nodes.for_each([&](hoist::Node node) {
      const double cost = costs_[index(node)];
      scores[index(node)] = cost == least ? 100 : static_cast<int32_t>((most - cost) * scale);
    });
  }

  void apply(hoist::PodState /*pod*/, const Shape& shape, hoist::Node node, hoist::Binding binding) {
    binding.annotate(devices_key, format_devices(choose(shape, node)));
  }

  void on_node(hoist::Node node, hoist::Value /*fields*/) {
    machines_.resize(cluster_.capacity());
    costs_.resize(cluster_.capacity());
    Machine& machine = machines_[index(node)] = Machine();
    machine.model = node_model_(node).value_or(hoist::Value());
    machine.devices = Devices(checked(count_key, node_count_(node).value_or(0), most_devices));
  }

  void on_pod(const hoist::PodEvent& event, const Shape& shape) {
    const DeviceSet devices = devices_of(event, shape);
    Machine& machine = machines_[index(event.node)];
    if (std::popcount(devices) == shape.demand.count && machine.devices.includes(devices)) {
      machine.devices.take(devices, event.delta() * shape.demand.share);
    } else {
      machine.unaccounted += event.delta();
    }
    mix_.add(shape.demand, event.delta());
  }

 private:
  static constexpr std::string_view count_key = "example.com/gpu-count";
  static constexpr std::string_view share_key = "example.com/gpu-milli";
  static constexpr std::string_view devices_key = "example.com/gpu-devices";

  struct Machine {
    Devices devices;
    hoist::Value model;
    int unaccounted = 0;  ///< pods that may be using any of the devices
  };

  static int checked(std::string_view key, int value, int most) {
    if (value >= 0 && value <= most) return value;
    throw std::invalid_argument(std::string(key) + ": must be from 0 to " + std::to_string(most) + ", not " +
                                std::to_string(value));
  }

  DeviceSet choose(const Shape& shape, hoist::Node node) {
    return choose_devices(mix_.refresh(), machines_[index(node)].devices, shape.demand).devices;
  }

  /// A pod that runs on the node has the devices that it records. One that only a trial puts there, such as a
  /// preemptor or a member of a gang, has those that `apply` would give it.
  DeviceSet devices_of(const hoist::PodEvent& event, const Shape& shape) {
    const hoist::PodId pod = event.pod.id();
    if (!event.tentative()) {
      if (event.added()) homes_[pod] = event.node;
      if (!event.added()) homes_.erase(pod);
      return shape.recorded;
    }
    if (const auto home = homes_.find(pod); home != homes_.end() && home->second == event.node) return shape.recorded;
    return event.added() ? on_trial_[pod] = choose(shape, event.node) : on_trial_.extract(pod).mapped();
  }

  hoist::Cluster cluster_;
  hoist::Resource cpu_;
  hoist::Resource memory_;
  hoist::NodeField<int> node_count_;
  hoist::NodeField<hoist::Value> node_model_;
  hoist::PodField<int> count_;
  hoist::PodField<int> share_;
  hoist::PodField<std::string_view> models_;
  hoist::PodField<std::string_view> devices_;

  Mix mix_;
  std::vector<Machine> machines_;  ///< by node
  std::vector<double> costs_;      ///< by node, during `score`
  std::unordered_map<hoist::PodId, hoist::Node> homes_;
  std::unordered_map<hoist::PodId, DeviceSet> on_trial_;
};

}  // namespace gpu_sharing

HOIST_PLUGINS(gpu_sharing::GpuSharing)
