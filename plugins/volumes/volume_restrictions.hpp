#pragma once

#include "claims.hpp"

namespace hoist::volumes {

/// A disk that a pod names itself, without a claim.
struct Disk {
  enum class Type { gce, ebs, iscsi, rbd };

  static std::optional<Disk> of(Value volume) {
    if (const Value disk = volume["gcePersistentDisk"]) return Disk{Type::gce, disk["pdName"], is_read_only(disk)};
    if (const Value disk = volume["awsElasticBlockStore"]) return Disk{Type::ebs, disk["volumeID"], false};
    if (const Value disk = volume["iscsi"]) return Disk{Type::iscsi, disk["iqn"], is_read_only(disk)};
    const Value disk = volume["rbd"];
    if (!disk) return std::nullopt;
    const std::string_view pool = disk["pool"].text();
    return Disk{Type::rbd, disk["image"], is_read_only(disk), pool.empty() ? "rbd" : pool, disk["monitors"]};
  }
  static bool is_read_only(Value disk) { return disk["readOnly"].is_true(); }

  bool clashes_with(const Disk& other) const {
    if (type != other.type || id != other.id || pool != other.pool || (shareable && other.shareable)) return false;
    return type != Type::rbd || std::any_of(monitors.items().begin(), monitors.items().end(),
                                            [&](Value monitor) { return lists(other.monitors, monitor); });
  }

  Type type;
  Value id;
  bool shareable;
  std::string_view pool{};
  Value monitors{};
};

class VolumeRestrictions {
 public:
  static constexpr auto description = "Keeps pods from sharing a ReadWriteOncePod claim, or a disk on one node.";
  static constexpr auto sleeps_through = Change::pod_added;

  struct Claim {
    bool exists = false;
    bool exclusive = false;
    int32_t users = 0;
  };
  struct Shape {
    std::vector<ClaimUse<Claim>> claims;
    std::vector<Disk> disks;
  };

  explicit VolumeRestrictions(Setup& setup) : exclusive_mode_(setup.cluster().string("ReadWriteOncePod")) {
    setup.declare_pod_fields({"metadata.namespace", claim_path, "spec.volumes.gcePersistentDisk.pdName",
                              "spec.volumes.gcePersistentDisk.readOnly", "spec.volumes.awsElasticBlockStore.volumeID",
                              "spec.volumes.iscsi.iqn", "spec.volumes.iscsi.readOnly", "spec.volumes.rbd.monitors",
                              "spec.volumes.rbd.pool", "spec.volumes.rbd.image", "spec.volumes.rbd.readOnly"});
    setup.declare_object_fields("v1", "PersistentVolumeClaim", {"spec.accessModes"});
  }

  Shape compile(Pod pod) {
    Shape shape{claims_of(pod, claims_), {}};
    for (const Value volume : pod["spec"]["volumes"].items()) {
      if (const auto disk = Disk::of(volume)) shape.disks.push_back(*disk);
    }
    return shape;
  }

  static Skip skips(const Shape& shape) {
    return skip_if(shape.claims.empty() && shape.disks.empty(), Skip::pre_filter | Skip::filter | Skip::events);
  }

  void on_node(NodeId node, Value /*fields*/) {
    if (disks_.size() <= index(node)) disks_.resize(index(node) + 1);
  }

  void on_object(const ObjectEvent& object) {
    Claim& claim = claims_(object.name_space, object.name);
    claim.exists = static_cast<bool>(object.fields);
    claim.exclusive = lists(object.fields["spec"]["accessModes"], exclusive_mode_);
  }

  void on_pod(const PodEvent& event, const Shape& shape) {
    for (const auto& use : shape.claims) use.claim->users += event.delta();
    auto& in_use = disks_[index(event.node)];
    for (const Disk& disk : shape.disks) {
      if (event.added()) {
        in_use.push_back(&disk);
      } else {
        in_use.erase(std::find(in_use.begin(), in_use.end(), &disk));
      }
    }
  }

  static Admission pre_filter(PodState /*pod*/, const Shape& shape) {
    bool restricted = !shape.disks.empty();
    for (const auto& use : shape.claims) {
      if (!use.claim->exists) return not_found("persistentvolumeclaim", use.name);
      restricted = restricted || use.claim->exclusive;
    }
    return Admission::go_on(skip_if(!restricted, Skip::filter));
  }

  void filter(const Shape& shape, Nodes nodes) const {
    const auto is_taken = [](const auto& use) { return use.claim->exclusive && use.claim->users > 0; };
    if (std::any_of(shape.claims.begin(), shape.claims.end(), is_taken)) return nodes.clear();
    filter_disks(shape, nodes);
  }

  void explain(const Shape& shape, Nodes nodes, Reasons reasons) const {
    reasons.blame("node(s) had no available disk", nodes, Eviction::may_help,
                  [&](Nodes rest) { filter_disks(shape, rest); });
    reasons.add(
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by "
        "another pod",
        nodes, Eviction::may_help);
  }

 private:
  void filter_disks(const Shape& shape, Nodes nodes) const {
    for (const Disk& wanted : shape.disks) {
      nodes.keep_if([&](NodeId node) {
        const auto& in_use = disks_[index(node)];
        return std::none_of(in_use.begin(), in_use.end(), [&](const Disk* disk) { return wanted.clashes_with(*disk); });
      });
    }
  }

  Value exclusive_mode_;
  Directory<Claim> claims_;
  std::vector<std::vector<const Disk*>> disks_;  ///< by node
};

}  // namespace hoist::volumes
