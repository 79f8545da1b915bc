#pragma once

#include <hoist/column.hpp>
#include <set>

#include "attachable.hpp"

namespace hoist::volumes {

class NodeVolumeLimits {
 public:
  static constexpr auto description = "Keeps the volumes of each CSI driver on a node within its CSINode's limit.";
  static constexpr auto depends = Depends::node_and_pods;

  struct Shape {
    int32_t size() const { return static_cast<int32_t>(claims.size() + disks.size()); }

    std::vector<ClaimUse<Attachables::Claim>> claims;
    std::vector<Attachable> disks;
  };

  explicit NodeVolumeLimits(Setup& setup) : cluster_(setup.cluster()), attachables_(setup) {
    setup.declare_object_fields(storage_api, "CSINode", {"spec.drivers.name", "spec.drivers.allocatable.count"});
    setup.declare_object_fields(storage_api, "CSIDriver", {"spec.preventPodSchedulingIfMissing"});
    setup.declare_object_fields(storage_api, "VolumeAttachment", {"spec.nodeName", "spec.source.persistentVolumeName"});
  }

  Shape compile(Pod pod) {
    Shape shape{attachables_.claims(pod), {}};
    for (const Value volume : pod["spec"]["volumes"].items()) {
      if (const Attachable disk = attachables_.of_source(volume); disk.driver) shape.disks.push_back(disk);
    }
    return shape;
  }

  static Skip skips(const Shape& shape) { return skip_if(shape.size() == 0, Skip::filter | Skip::events); }

  void on_node(NodeId node, Value fields) {
    by_node_.resize(cluster_.capacity());
    least_free_.resize(cluster_.capacity());
    Host*& host = by_node_[index(node)];
    if (fields) host = &hosts_(cluster_.name(node));
    host->node = fields ? node : no_node;
    changed(*host);
  }

  void on_object(const ObjectEvent& object) {
    if (object.kind == "CSINode") {
      set_limits(hosts_(object.name), object.fields["spec"]["drivers"]);
    } else if (object.kind == "CSIDriver") {
      required_.erase(object.name);
      if (object.fields["spec"]["preventPodSchedulingIfMissing"].is_true()) required_.insert(object.name);
    } else if (object.kind == "VolumeAttachment") {
      Value& spec = attachments_(object.name);
      count_attachment(spec, false);
      spec = object.fields["spec"];
      count_attachment(spec, true);
    } else {
      attachables_.on_object(object);
      ++objects_version_;
    }
  }

  void on_pod(const PodEvent& event, const Shape& shape) {
    Host& host = *by_node_[index(event.node)];
    enter(host.pods, &shape, event.added());
    host.mentions += event.delta() * shape.size();
    changed(host);
  }

  void filter(const Shape& shape, Nodes nodes) {
    for (const Value driver : required_drivers(shape)) keep_with_driver(driver, nodes);
    tight_.assign(nodes);
    tight_.view().keep_where([free = least_free_.data(), wanted = shape.size()](size_t n) { return free[n] < wanted; });
    if (tight_.view().empty()) return;
    wanted_.clear();
    collect(shape, wanted_);
    make_distinct(wanted_);
    tight_.view().for_each([&](NodeId node) {
      if (!has_capacity(*by_node_[index(node)])) nodes.remove(node);
    });
  }

  void explain(const Shape& shape, Nodes nodes, Reasons reasons) {
    for (const Value driver : required_drivers(shape)) {
      reasons.blame(std::string(driver.text()) + " CSI driver is not installed on the node", nodes, Eviction::may_help,
                    [&](Nodes rest) { keep_with_driver(driver, rest); });
    }
    reasons.add("node(s) exceed max volume count", nodes, Eviction::may_help);
  }

 private:
  struct Limit {
    Value driver;
    int64_t most;
    int64_t used = 0;
  };
  /// By name, since a CSINode and attachments may come before their node.
  struct Host {
    NodeId node = no_node;
    Value drivers;
    std::vector<Limit> limits;
    std::vector<const Shape*> pods;
    std::vector<Value> attachments;  ///< names of volumes
    int32_t mentions = 0;            ///< of volumes by both, repeats included

    uint64_t counted_at = 0;         ///< the `objects_version_` for which `used` and `in_use` hold
    std::vector<Attachable> in_use;  ///< by pods; sorted
  };

  template <class Item>
  static void enter(std::vector<Item>& list, Item item, bool added) {
    if (added) return list.push_back(item);
    list.erase(std::find(list.begin(), list.end(), item));
  }
  static void make_distinct(std::vector<Attachable>& list) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }

  /// The drivers of the pod's volumes that a node must have.
  std::vector<Value> required_drivers(const Shape& shape) {
    std::vector<Value> drivers;
    if (required_.empty()) return drivers;
    wanted_.clear();
    collect(shape, wanted_);
    for (const Attachable& each : wanted_) {
      if (required_.contains(each.driver) && std::ranges::count(drivers, each.driver) == 0)
        drivers.push_back(each.driver);
    }
    return drivers;
  }

  void keep_with_driver(Value name, Nodes nodes) const {
    nodes.keep_if([&](NodeId node) {
      const auto drivers = by_node_[index(node)]->drivers.items();
      return std::any_of(drivers.begin(), drivers.end(), [name](Value driver) { return driver["name"] == name; });
    });
  }

  void set_limits(Host& host, Value drivers) {
    host.drivers = drivers;
    host.limits.clear();
    for (const Value driver : drivers.items()) {
      if (const auto most = driver["allocatable"]["count"].integer()) host.limits.push_back({driver["name"], *most});
    }
    changed(host);
  }

  void count_attachment(Value spec, bool added) {
    const Value volume = spec["source"]["persistentVolumeName"];
    if (!volume) return;
    Host& host = hosts_(spec["nodeName"]);
    enter(host.attachments, volume, added);
    host.mentions += added ? 1 : -1;
    changed(host);
  }

  void changed(Host& host) {
    host.counted_at = 0;
    if (host.node == no_node) return;
    int64_t least = INT32_MAX;
    for (const Limit& limit : host.limits) least = std::clamp<int64_t>(limit.most, 0, least);
    least_free_[index(host.node)] = static_cast<int32_t>(least) - host.mentions;
  }

  void collect(const Shape& shape, std::vector<Attachable>& list) {
    for (const auto& use : shape.claims) list.push_back(attachables_.of_claim(*use.claim));
    list.insert(list.end(), shape.disks.begin(), shape.disks.end());
  }

  void count(Host& host) {
    host.counted_at = objects_version_;
    host.in_use.clear();
    for (const Shape* pod : host.pods) collect(*pod, host.in_use);
    make_distinct(host.in_use);
    std::vector<Attachable> all = host.in_use;
    for (const Value volume : host.attachments) all.push_back(attachables_.of_volume(volume));
    make_distinct(all);
    for (Limit& limit : host.limits) {
      limit.used = std::count_if(all.begin(), all.end(), [&](const auto& each) { return each.driver == limit.driver; });
    }
  }

  bool has_capacity(Host& host) {
    if (host.counted_at != objects_version_) count(host);
    return std::all_of(host.limits.begin(), host.limits.end(), [&](const Limit& limit) {
      const int64_t gained = std::count_if(wanted_.begin(), wanted_.end(), [&](const Attachable& each) {
        return each.driver == limit.driver && !std::binary_search(host.in_use.begin(), host.in_use.end(), each);
      });
      return gained == 0 || limit.used + gained <= limit.most;
    });
  }

  Cluster cluster_;
  Attachables attachables_;
  uint64_t objects_version_ = 1;
  Directory<Host> hosts_;
  Directory<Value> attachments_;  ///< their specs
  std::set<Value> required_;      ///< the drivers with preventPodSchedulingIfMissing
  std::vector<Host*> by_node_;
  /// Volumes that fit even if all are distinct and of the strictest driver. It spares most nodes an exact count.
  Column<int32_t> least_free_;
  NodeSet tight_;
  std::vector<Attachable> wanted_;
};

}  // namespace hoist::volumes
