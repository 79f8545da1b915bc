#pragma once

#include "catch.hpp"
#include "rig/rig.hpp"

/// Storage objects for tests. All that is provisioned belongs to one CSI driver.
namespace hoist::rig {

inline const std::string driver = "csi.example.com";
inline const std::string no_volume = "didn't find available persistent volumes to bind";

inline Object storage_object(const std::string& kind, const std::string& name) {
  return object("storage.k8s.io/v1", kind, name);
}

inline Object delayed_class(const std::string& name, const std::string& provisioner = driver) {
  return storage_object("StorageClass", name)
      .set_text("provisioner", provisioner)
      .set_text("volumeBindingMode", "WaitForFirstConsumer");
}
inline Object local_class() { return delayed_class("local", "kubernetes.io/no-provisioner"); }

inline Object claim(const std::string& name, const std::string& storage_class, const std::string& size = "1Gi") {
  return object("v1", "PersistentVolumeClaim", name)
      .set_text("spec.storageClassName", storage_class)
      .set("spec.accessModes", "[ReadWriteOnce]")
      .set_text("spec.resources.requests.storage", size);
}

inline Object bound_claim(const std::string& name, const std::string& volume) {
  return claim(name, "").set_text("spec.volumeName", volume).annotation("pv.kubernetes.io/bind-completed", "yes");
}

inline Object volume(const std::string& name, const std::string& size = "1Gi") {
  return object("v1", "PersistentVolume", name)
      .set_text("spec.storageClassName", "local")
      .set("spec.accessModes", "[ReadWriteOnce]")
      .set_text("spec.capacity.storage", size)
      .set("spec.csi", "{driver: " + driver + ", volumeHandle: " + name + "}");
}

inline Object local_volume(const std::string& name, const std::string& node, const std::string& size = "1Gi") {
  return volume(name, size)
      .set("spec.nodeAffinity.required.nodeSelectorTerms",
           std::string("[{matchExpressions: [{key: ") + host_key + ", operator: In, values: [" + node + "]}]}]");
}

inline Object volume_limit(const std::string& node, int count, const std::string& of = driver) {
  return storage_object("CSINode", node)
      .set("spec.drivers", "[{name: " + of + ", allocatable: {count: " + std::to_string(count) + "}}]");
}

inline Object pod_with(const std::string& name, const Names& claims) {
  std::string volumes;
  for (const std::string& each : claims) {
    volumes.append("{name: ").append(each).append(", persistentVolumeClaim: {claimName: ").append(each).append("}},");
  }
  return pod(name).set("spec.volumes", "[" + volumes + "]");
}

/// Not yet admitted, so that reading it makes the claim NAME-tmp.
inline Object pod_with_ephemeral(const std::string& name, const std::string& storage_class) {
  return pod(name)
      .set("metadata.uid", "null")
      .set("spec.volumes",
           "[{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: " + storage_class + "}}}}]");
}

}  // namespace hoist::rig
