#pragma once

#include <hoist/device_classes.hpp>
#include <map>

#include "shape.hpp"

namespace hoist::headroom {

/// Adds to a pod's requests the devices that its claims ask for, under the names that a ResourceQuota gives them:
/// CLASS.deviceclass.resource.k8s.io/devices. A class's extended resource counts the same devices, so that neither way
/// of asking for a GPU escapes a quota on the other.
class DeviceCounts {
 public:
  DeviceCounts(Setup& setup, ResourceNames& names) : cluster_(setup.cluster()), names_(names), backed_(setup) {
    setup.declare_pod_fields({"metadata.namespace", claim_entries_path, claim_statuses_path});
    setup.declare_object_fields(resource_api, "ResourceClaim", {"spec.devices.requests"});
  }

  /// Returns whether the requests of a pod that counts toward a quota may have changed. A claim that is deleted counts
  /// as before.
  bool on_object(const ObjectEvent& object) {
    if (backed_.on_object(object)) {
      ++classes_version_;
      return has_counted_;
    }
    if (!object.fields) return false;
    DeviceClaim& claim = claims_[{object.name_space, object.name}];
    const Value requests = object.fields["spec"]["devices"]["requests"];
    if (std::exchange(claim.requests, requests) == requests) return false;
    ++claim.version;
    return claim.is_counted;
  }

  /// The shape's requests are those that `count` would give now.
  bool is_current(const Shape& shape) const {
    return !shape.may_need_devices || shape.devices_version == version_of(shape);
  }

  void find_claims(Shape& shape) {
    const Value pod = shape.fields;
    for (const Value entry : pod["spec"]["resourceClaims"].items()) {
      const Value name = claim_name_of(pod, entry);
      DeviceClaim* claim = name ? &claims_[{pod["metadata"]["namespace"], name}] : nullptr;
      if (claim != nullptr && std::ranges::count(shape.claims, claim, &Shape::Claim::source) == 0) {
        shape.claims.push_back({claim, {}});
      }
    }
    const auto is_extended = [](Member request) { return request.key.text().find('/') != std::string_view::npos; };
    const auto requests = pod["requests"].members();
    shape.may_need_devices = !shape.claims.empty() || std::any_of(requests.begin(), requests.end(), is_extended);
  }

  /// Sets the shape's requests. No pod of the shape may be counted anywhere meanwhile.
  void count(Shape& shape) {
    shape.requests.clear();
    for (const auto [name, amount] : shape.fields["requests"].members()) {
      const Value device_class = backed_.class_of(name);
      if (device_class) add_devices(shape.requests, device_class, amount.integer().value_or(0));
      if (!device_class || name != backed_.resource_of(device_class))
        add(shape.requests, name, amount.integer().value_or(0));
    }
    for (auto& [claim, amounts] : shape.claims) {
      amounts = amounts_of(claim->requests);
      for (const auto [resource, amount] : amounts) add(shape.requests, names_[resource], amount);
    }
    shape.devices_version = version_of(shape);
  }

  /// A pod of the shape is counted in some quota.
  void note_counted(const Shape& shape) {
    has_counted_ = has_counted_ || shape.may_need_devices;
    for (const Shape::Claim& claim : shape.claims) claim.source->is_counted = true;
  }

 private:
  uint64_t version_of(const Shape& shape) const {
    uint64_t sum = classes_version_;
    for (const Shape::Claim& claim : shape.claims) sum += claim.source->version;
    return sum;
  }

  void add(Amounts& amounts, Value name, int64_t amount) {
    const uint32_t resource = names_.number(name);
    const auto known = std::ranges::find(amounts, resource, &Amount::resource);
    if (known == amounts.end()) return amounts.push_back({resource, amount});
    known->amount = saturating_add(known->amount, amount);
  }

  void add_devices(Amounts& amounts, Value device_class, int64_t count) {
    add(amounts, cluster_.string(std::string(device_class.text()) + ".deviceclass.resource.k8s.io/devices"), count);
    if (const Value resource = backed_.resource_of(device_class)) add(amounts, resource, count);
  }

  /// As in a ResourceQuota, a request counts as the most that it could get of each class.
  Amounts amounts_of(Value requests) {
    constexpr int64_t most_in_a_claim = 32;
    Amounts amounts;
    for (const Value request : requests.items()) {
      std::map<Value, int64_t> most;
      const auto consider = [&most](Value asked) {
        if (!asked["deviceClassName"] || asked["adminAccess"].is_true()) return;
        const int64_t count = asked["allocationMode"] == "All" ? most_in_a_claim : asked["count"].integer().value_or(1);
        int64_t& known = most[asked["deviceClassName"]];
        known = std::max({known, count, int64_t{1}});
      };
      consider(request["exactly"] ? request["exactly"] : request);
      for (const Value alternative : request["firstAvailable"].items()) consider(alternative);
      for (const auto& [device_class, count] : most) add_devices(amounts, device_class, count);
    }
    return amounts;
  }

  Cluster cluster_;
  ResourceNames& names_;
  BackedResources backed_;
  std::map<std::pair<Value, Value>, DeviceClaim> claims_;
  uint64_t classes_version_ = 1;
  bool has_counted_ = false;
};

}  // namespace hoist::headroom
