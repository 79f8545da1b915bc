#pragma once

#include <array>
#include <compare>

#include "claims.hpp"

namespace hoist::volumes {

/// A volume as a CSI driver counts it.
struct Attachable {
  auto operator<=>(const Attachable&) const = default;

  Value driver;  ///< null if none counts it
  Value handle;
  Value space{};  ///< set where a claim's name stands in for the handle of a volume yet to be made
};

/// Says which volume of which driver a claim, a PersistentVolume or a pod's own disk is.
class Attachables {
 public:
  struct Claim {
    Value space;
    Value name;
    Value volume;
    Value storage_class;
  };

  explicit Attachables(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"metadata.namespace", claim_path, ephemeral_path});
    setup.declare_object_fields("v1", "PersistentVolumeClaim",
                                {"spec.volumeName", "spec.storageClassName", old_class_path});
    setup.declare_object_fields("v1", "PersistentVolume", {"spec.csi.driver", "spec.csi.volumeHandle"});
    setup.declare_object_fields(storage_api, "StorageClass", {"provisioner"});
    for (const Migration& migration : migrations) {
      const std::string path = std::string(migration.source).append(".").append(migration.handle);
      setup.declare_pod_fields({"spec.volumes." + path});
      setup.declare_object_fields("v1", "PersistentVolume", {"spec." + path});
    }
  }

  void on_object(const ObjectEvent& object) {
    const Value spec = object.fields["spec"];
    if (object.kind == "PersistentVolumeClaim") {
      claims_(object.name_space, object.name) = {object.name_space, object.name, spec["volumeName"],
                                                 class_name(object.fields)};
    } else if (object.kind == "PersistentVolume") {
      volumes_(object.name) = object.fields ? std::optional(of_source(spec)) : std::nullopt;
    } else {
      drivers_(object.name) = driver_of(object.fields["provisioner"]);
    }
  }

  std::vector<ClaimUse<Claim>> claims(Pod pod) { return claims_of(pod, claims_); }

  /// From a pod's volume, or a PersistentVolume's spec.
  Attachable of_source(Value source) const {
    if (const Value csi = source["csi"]) return {csi["driver"], csi["volumeHandle"]};
    for (const Migration& migration : migrations) {
      const Value handle = source[migration.source][migration.handle];
      if (handle) return {cluster_.string(migration.driver), handle};
    }
    return {};
  }

  Attachable of_volume(Value name) { return volumes_(name).value_or(Attachable()); }

  Attachable of_claim(const Claim& claim) {
    if (const auto& volume = volumes_(claim.volume)) return *volume;
    return {drivers_(claim.storage_class), claim.name, claim.space};
  }

 private:
  /// A type of volume that was built into Kubernetes, and the CSI driver that now serves it.
  struct Migration {
    std::string_view source;
    std::string_view handle;
    std::string_view provisioner;
    std::string_view driver;
  };
  static constexpr std::array migrations{
      Migration{"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
      Migration{"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
      Migration{"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
      Migration{"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
      Migration{"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"}};

  Value driver_of(Value provisioner) const {
    for (const Migration& migration : migrations) {
      if (provisioner == migration.provisioner) return cluster_.string(migration.driver);
    }
    return provisioner;
  }

  Cluster cluster_;
  Directory<Claim> claims_;
  Directory<std::optional<Attachable>> volumes_;
  Directory<Value> drivers_;  ///< by class
};

}  // namespace hoist::volumes
