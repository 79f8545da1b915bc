#pragma once

#include <hoist/device_classes.hpp>
#include <hoist/plugin.hpp>
#include <hoist/requests.hpp>
#include <map>
#include <string>
#include <vector>

#include "ceilings.hpp"
#include "estimates.hpp"
#include "free_capacity.hpp"
#include "strategy.hpp"
#include "vector_scores.hpp"

namespace hoist::resource_fit {

/// For scoring, a container that names no cpu or memory counts as a small one, so that such pods still spread out.
inline Milli request_if_unset(std::string_view resource) {
  if (resource == "cpu") return 100;
  return resource == "memory" ? Milli{200 << 20} * 1000 : 0;
}

/// What the pod being placed counts as. kube-scheduler leaves pod-level requests out here.
inline int64_t scored_as_incoming(Value spec, std::string_view resource) {
  return to_amount(resource, containers_request(spec, resource, request_if_unset(resource)) + overhead(spec, resource));
}

/// Whether a placed pod counts as its real request: it has pod-level requests, and names the resource somewhere.
inline bool scored_as_requested(Value spec, std::string_view resource) {
  if (spec["resources"]["requests"].empty()) return false;
  const auto names_it = [resource](Value owner) { return bool(owner["resources"]["requests"][resource]); };
  const auto any_names_it = [&](Value list) { return std::any_of(list.items().begin(), list.items().end(), names_it); };
  return names_it(spec) || spec["overhead"][resource] || any_names_it(spec["containers"]) ||
         any_names_it(spec["initContainers"]);
}

class NodeResourcesFit {
 public:
  static constexpr auto description =
      "Keeps pods off nodes that lack room, and scores nodes by how full they would be.";
  static constexpr auto depends = Depends::node_and_pods;
  static constexpr auto sleeps_through = Change::pod_added | Change::object;
  static constexpr bool invalidates_itself = true;

  struct Need {
    Value name;
    FreeCapacity* capacity;
    int64_t amount;
  };
  struct Shape {
    std::vector<Need> needs;
    std::vector<hoist_demand> demands;  ///< the needs as the host reads them; made when it first asks
    std::vector<Ask> asks;
    std::vector<int64_t> holds;  ///< of each scored resource, once it is placed
  };

  explicit NodeResourcesFit(Setup& setup)
      : NodeResourcesFit(setup, setup.argument("scoringStrategy",
                                               "`type` is LeastAllocated (the default), MostAllocated or "
                                               "RequestedToCapacityRatio; `resources` lists {name, weight}; "
                                               "`requestedToCapacityRatio.shape` lists {utilization, score}.")) {}

  Shape compile(Pod pod) {
    Shape shape;
    shape.needs.reserve(pod["requests"].size());
    for (const auto [name, amount] : pod["requests"].members()) {
      if (is_checked(name.text())) shape.needs.push_back({name, &capacity_for(name), amount.integer().value_or(0)});
    }
    const Value spec = pod["spec"];
    shape.asks.reserve(usages_.size());
    shape.holds.reserve(usages_.size());
    for (const Usage& usage : usages_) {
      const std::string_view name = usage.name().text();
      const int64_t incoming = scored_as_incoming(spec, name);
      if (!usage.omitted(incoming)) shape.asks.push_back({&usage, incoming});
      shape.holds.push_back(scored_as_requested(spec, name) ? pod_request(spec, name) : incoming);
    }
    return shape;
  }

  void on_node(NodeId node, Value fields) {
    for (Usage& usage : usages_) usage.on_node(node, bool(fields));
    for (auto& [name, capacity] : capacities_) capacity.on_node(node, bool(fields));
  }

  void on_pod(const PodEvent& event, const Shape& shape) {
    for (size_t i = 0; i < usages_.size(); ++i) usages_[i].add(event.node, event.delta() * shape.holds[i]);
    for (const Need& need : shape.needs) need.capacity->note_change(event.node);
  }

  void on_object(const ObjectEvent& object) {
    backed_.on_object(object);
    cluster_.invalidate();
  }

  void filter(const Shape& shape, Nodes nodes) const {
    for (const Need& need : shape.needs) {
      if (!backed_.class_of(need.name)) {
        need.capacity->keep_with(need.amount, nodes);
        continue;
      }
      const Resource resource = need.capacity->resource();
      nodes.keep_if([&](NodeId node) { return leaves_to_devices(need, node) || need.amount <= resource.free(node); });
    }
  }

  std::span<const hoist_demand> filter_needs(Shape& shape) const {
    if (std::ranges::any_of(shape.needs, [this](const Need& need) { return bool(backed_.class_of(need.name)); }))
      return {};
    for (size_t i = shape.demands.size(); i < shape.needs.size(); ++i) {
      shape.demands.push_back({shape.needs[i].capacity->resource().raw(), shape.needs[i].amount});
    }
    return shape.demands;
  }

  void explain(const Shape& shape, Nodes nodes, Reasons reasons) {
    for (const Need& need : shape.needs) {
      with_enough_.assign(nodes);
      need.capacity->keep_with(need.amount, with_enough_);
      lacking_.assign(nodes);
      lacking_.view().remove(with_enough_);
      if (backed_.class_of(need.name))
        lacking_.view().keep_if([&](NodeId node) { return !leaves_to_devices(need, node); });
      if (lacking_.view().empty()) continue;
      const bool counts_pods = need.name == "pods";
      const std::string reason = counts_pods ? "Too many pods" : "Insufficient " + std::string(need.name.text());
      if (!counts_pods && need.amount > need.capacity->smallest_total()) {
        reasons.blame(reason, lacking_, Eviction::cannot_help, [&](Nodes rest) {
          rest.keep_where([amount = need.amount, totals = need.capacity->resource().allocatable()](size_t n) {
            return amount <= totals[n];
          });
        });
      }
      reasons.add(reason, lacking_, Eviction::may_help);
    }
  }

  void score(const Shape& shape, Nodes nodes, int32_t* scores) const {
    const std::span<const Ask> asks = shape.asks;
    const auto one = [=, this](NodeId node) { scores[index(node)] = strategy_.score(asks, node); };
    if (strategy_.type() == Strategy::Type::by_shape || asks.empty() || !doubles_are_exact(asks))
      return nodes.for_each(one);
    const bool most = strategy_.type() == Strategy::Type::most_allocated;
    nodes.for_each_block(
        [=](size_t base, uint64_t /*members*/) {
          most ? score_block<true>(asks, base, scores) : score_block<false>(asks, base, scores);
        },
        one);
  }

  bool score_ceilings(const Shape& shape, Nodes nodes, uint8_t* ceilings) const {
    if (strategy_.type() == Strategy::Type::by_shape) return false;
    return strategy_.type() == Strategy::Type::most_allocated
               ? write_allocated_ceilings<true>(shape.asks, nodes, ceilings)
               : write_allocated_ceilings<false>(shape.asks, nodes, ceilings);
  }

 private:
  NodeResourcesFit(Setup& setup, const Argument& strategy)
      : cluster_(setup.cluster()),
        backed_(setup),
        strategy_(strategy.only({"type", "resources", "requestedToCapacityRatio"})),
        usages_(scored_resources(cluster_, strategy["resources"])),
        ignored_(strings(setup.argument("ignoredResources", "Extended resources that the filter does not check."))),
        ignored_groups_(strings(setup.argument("ignoredResourceGroups", "The same, by the part before the slash."))) {
    setup.declare_pod_fields({"requests", "spec.containers.resources.requests",
                              "spec.initContainers.resources.requests", "spec.initContainers.restartPolicy",
                              "spec.resources.requests", "spec.overhead"});
  }

  static std::vector<std::string_view> strings(const Argument& list) {
    std::vector<std::string_view> texts;
    for (const Argument& item : list.items()) texts.push_back(item.string());
    return texts;
  }

  /// For a resource that a DeviceClass backs: DynamicResources meets the need on a node that has none of it.
  static bool leaves_to_devices(const Need& need, NodeId node) {
    return need.capacity->resource().allocatable(node) == 0;
  }

  bool is_checked(std::string_view name) const {
    const size_t slash = name.find('/');
    if (slash == std::string_view::npos) return name == "pods" || is_standard(name) || is_scalar(name);
    const auto lists = [](const auto& list, std::string_view text) {
      return std::find(list.begin(), list.end(), text) != list.end();
    };
    const bool extended = name.find("kubernetes.io/") == std::string_view::npos;
    return !extended || !(lists(ignored_, name) || lists(ignored_groups_, name.substr(0, slash)));
  }

  FreeCapacity& capacity_for(Value name) {
    if (const auto known = capacities_.find(name); known != capacities_.end()) return known->second;
    FreeCapacity& made = capacities_.emplace(name, cluster_.resource(name)).first->second;
    cluster_.nodes().for_each([&](NodeId node) { made.on_node(node, true); });
    return made;
  }

  template <bool Most>
  static void score_block(std::span<const Ask> asks, size_t base, int32_t* scores) {
    if (asks.size() == 2 && estimate_allocated_block<Most>(asks[0], asks[1], base, scores)) return;
    score_allocated_block<Most>(asks, base, scores);
  }

  Cluster cluster_;
  BackedResources backed_;
  NodeSet with_enough_;
  NodeSet lacking_;
  Strategy strategy_;
  std::vector<Usage> usages_;
  std::map<Value, FreeCapacity> capacities_;
  std::vector<std::string_view> ignored_;
  std::vector<std::string_view> ignored_groups_;
};

}  // namespace hoist::resource_fit
