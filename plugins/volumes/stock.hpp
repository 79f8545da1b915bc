#pragma once

#include <functional>
#include <utility>

#include "areas.hpp"
#include "storage.hpp"

namespace hoist::volumes {

inline constexpr std::string_view bound_key = "pv.kubernetes.io/bind-completed";
inline constexpr std::string_view bound_path = "metadata.annotations[pv.kubernetes.io/bind-completed]";
inline constexpr std::string_view selected_node_key = "volume.kubernetes.io/selected-node";

/// The cluster's storage, less what is promised to placed pods.
class Stock {
 public:
  /// `on_change` hears of nodes where storage was taken or freed. It is not called while `layout` is out of date.
  Stock(Setup& setup, std::function<void(Nodes)> on_change)
      : cluster_(setup.cluster()), areas_(cluster_), on_change_(std::move(on_change)) {
    for (const std::string_view kind : {"PersistentVolumeClaim", "PersistentVolume"}) {
      setup.declare_object_fields(
          "v1", kind,
          {"metadata.resourceVersion", "metadata.deletionTimestamp", old_class_path, "spec.accessModes",
           "spec.storageClassName", "spec.volumeMode", "spec.volumeAttributesClassName", "status.phase"});
    }
    setup.declare_object_fields(
        "v1", "PersistentVolumeClaim",
        {"metadata.uid", "metadata.ownerReferences.kind", "metadata.ownerReferences.name",
         "metadata.ownerReferences.controller", bound_path, "metadata.annotations[volume.kubernetes.io/selected-node]",
         "spec.volumeName", "spec.selector", "spec.resources.requests.storage"});
    setup.declare_object_fields("v1", "PersistentVolume",
                                {"metadata.labels", "spec.capacity.storage", "spec.nodeAffinity.required",
                                 "spec.claimRef.namespace", "spec.claimRef.name", "spec.claimRef.uid"});
    setup.declare_object_fields(storage_api, "StorageClass", {"provisioner", "volumeBindingMode", "allowedTopologies"});
    setup.declare_object_fields(storage_api, "CSIDriver", {"spec.storageCapacity"});
    setup.declare_object_fields(storage_api, "CSIStorageCapacity",
                                {"storageClassName", "nodeTopology", "capacity", "maximumVolumeSize"});
  }

  void on_object(const ObjectEvent& object) {
    if (object.kind == "PersistentVolumeClaim") return set_claim(object);
    if (object.kind == "PersistentVolume") return set_volume(object);
    if (object.kind == "CSIStorageCapacity") return set_pool(object);
    if (object.kind == "StorageClass") {
      set_class(classes_(object.name), object.fields);
    } else {
      tracks_capacity_(object.name) = object.fields["spec"]["storageCapacity"].is_true();
    }
    rearranged_ = true;
  }

  void promise(const Choice& choice, bool added) {
    Claim& claim = *choice.claim;
    release(claim);
    if (added) {
      claim.promises.push_back(choice);
    } else {
      claim.promises.erase(std::find(claim.promises.begin(), claim.promises.end(), choice));
    }
    hold(claim);
  }

  /// Grows when nodes, classes, or the places of shelves and pools have changed.
  uint64_t layout() {
    if (!is_current()) ++layout_;
    rearranged_ = false;
    nodes_version_ = cluster_.nodes_version();
    return layout_;
  }

  /// Brings the class's `by_node` and `allowed` up to date.
  void index_by_node(StorageClass& storage) {
    if (storage.indexed_at == layout()) return;
    storage.allowed = areas_.of_class(storage.fields["allowedTopologies"]);
    storage.by_node.assign(cluster_.capacity(), {});
    for (auto& entry : storage.shelves) {
      areas_.of_volume(entry.first).view().for_each([&](NodeId node) {
        storage.by_node[index(node)].shelves.push_back(&entry.second);
      });
    }
    for (Pool* pool : storage.pools) {
      areas_.of_pool(pool->topology).view().for_each([&](NodeId node) {
        storage.by_node[index(node)].pools.push_back(pool);
      });
    }
    storage.indexed_at = layout_;
  }

  const NodeSet& area_of(const Volume& volume) { return areas_.of_volume(volume.affinity); }
  Directory<Claim>& claims() { return claims_; }
  Volume& volume(Value name) {
    Volume& found = volumes_(name);
    found.name = name;
    return found;
  }
  Pool& pool(Value space, Value name) {
    Pool& found = pools_(space, name);
    found.space = space;
    found.name = name;
    return found;
  }

 private:
  static std::optional<Milli> quantity(Value value, const char* path) {
    if (!value) return std::nullopt;
    const auto amount = parse_quantity(value.text());
    if (!amount) Argument(value, path).fail("\"" + std::string(value.text()) + "\" is not a quantity");
    return amount;
  }

  bool is_current() const { return !rearranged_ && nodes_version_ == cluster_.nodes_version(); }

  void set_class(StorageClass& storage, Value fields) {
    const Value provisioner = unless_empty(fields["provisioner"]);
    const bool provisions = provisioner && provisioner != "kubernetes.io/no-provisioner";
    storage.fields = fields;
    storage.delayed = fields["volumeBindingMode"] == "WaitForFirstConsumer";
    storage.tracks_capacity = provisions ? &tracks_capacity_(provisioner) : nullptr;
  }

  void set_claim(const ObjectEvent& object) {
    const Value spec = object.fields["spec"];
    const Value annotations = object.fields["metadata"]["annotations"];
    const auto size = quantity(spec["resources"]["requests"]["storage"], "spec.resources.requests.storage");
    LabelSelector selector(spec["selector"]);

    Claim& claim = claims_(object.name_space, object.name);
    release(claim);
    claim.space = object.name_space;
    claim.name = object.name;
    claim.fields = object.fields;
    claim.spec = spec;
    claim.selected_node = annotations[selected_node_key];
    claim.selector = std::move(selector);
    claim.size = size.value_or(0);
    claim.storage_class = &classes_(class_name(object.fields));
    claim.volume = unless_empty(spec["volumeName"]) ? &volume(spec["volumeName"]) : nullptr;
    claim.bound = claim.volume != nullptr && annotations[bound_key];
    hold(claim);
  }

  void set_volume(const ObjectEvent& object) {
    const Value spec = object.fields["spec"];
    const auto size = quantity(spec["capacity"]["storage"], "spec.capacity.storage");

    Volume& changed = volume(object.name);
    shelve(changed, false);
    if (changed.reserved_for != nullptr) std::erase(changed.reserved_for->reserved, &changed);
    changed = {object.name, object.fields, spec["nodeAffinity"]["required"], size.value_or(0), {}, {}, changed.holds};
    if (const Value owner = spec["claimRef"]) {
      changed.reserved_for = &claims_(owner["namespace"], owner["name"]);
      changed.reserved_for->reserved.push_back(&changed);
    } else if (object.fields["status"]["phase"] == "Available") {
      const auto [entry, is_new] = classes_(class_name(object.fields)).shelves.try_emplace(changed.affinity);
      rearranged_ = rearranged_ || is_new;
      changed.shelf = &entry->second;
      shelve(changed, true);
    }
  }

  void set_pool(const ObjectEvent& object) {
    const auto total = quantity(object.fields["capacity"], "capacity");
    const auto largest = quantity(object.fields["maximumVolumeSize"], "maximumVolumeSize");
    const Value topology = object.fields["nodeTopology"];
    StorageClass* storage = object.fields ? &classes_(object.fields["storageClassName"]) : nullptr;

    Pool& changed = pool(object.name_space, object.name);
    if (changed.storage_class != storage) {
      if (changed.storage_class != nullptr) std::erase(changed.storage_class->pools, &changed);
      if (storage != nullptr) storage->pools.push_back(&changed);
    }
    rearranged_ = rearranged_ || changed.storage_class != storage || changed.topology != topology;
    changed = {object.name_space, object.name, topology, storage, total, largest, changed.held};
    draw(changed, 0);
  }

  /// A promise lapses once the claim has some other volume. A pool's driver then reports the new capacity itself.
  void hold(Claim& claim) {
    if (!claim.fields || claim.promises.empty()) return;
    const Choice& choice = claim.promises.front();
    if (claim.volume != nullptr && claim.volume != choice.volume) return;
    claim.held = choice;
    if (choice.pool != nullptr) draw(*choice.pool, claim.size);
    if (choice.volume == nullptr) return;
    shelve(*choice.volume, false);
    ++choice.volume->holds;
  }

  void release(Claim& claim) {
    const std::optional<Choice> choice = std::exchange(claim.held, std::nullopt);
    if (!choice) return;
    if (choice->pool != nullptr) draw(*choice->pool, -claim.size);
    if (choice->volume == nullptr) return;
    --choice->volume->holds;
    shelve(*choice->volume, true);
  }

  void shelve(Volume& moved, bool present) {
    if (moved.shelf == nullptr || moved.holds > 0) return;
    present ? moved.shelf->put(moved) : moved.shelf->take(moved);
    if (is_current()) on_change_(area_of(moved));
  }

  void draw(Pool& source, Milli size) {
    source.held += size;
    if (is_current()) on_change_(areas_.of_pool(source.topology));
  }

  Cluster cluster_;
  Areas areas_;
  std::function<void(Nodes)> on_change_;
  Directory<Claim> claims_;
  Directory<Volume> volumes_;
  Directory<StorageClass> classes_;
  Directory<Pool> pools_;
  Directory<bool> tracks_capacity_;  ///< by driver
  uint64_t layout_ = 0;
  uint32_t nodes_version_ = 0;
  bool rearranged_ = true;
};

}  // namespace hoist::volumes
