#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <string_view>
#include <unordered_map>

/// What plugins other than the allocator need of dynamic resource allocation.
namespace hoist {

inline constexpr std::string_view resource_api = "resource.k8s.io/v1";

/// The pod fields to declare for `claim_name_of`.
inline constexpr std::string_view claim_entries_path = "spec.resourceClaims";
inline constexpr std::string_view claim_statuses_path = "status.resourceClaimStatuses";

/// The row of a pod's status for one entry of its `spec.resourceClaims`, or null.
inline Value claim_status_of(Value pod, Value entry) {
  for (const Value row : pod["status"]["resourceClaimStatuses"].items()) {
    if (row["name"] == entry["name"]) return row;
  }
  return {};
}

/// The ResourceClaim that an entry stands for. Null if a template's claim is not made yet, or is not needed.
inline Value claim_name_of(Value pod, Value entry) {
  return (entry["resourceClaimName"] ? entry : claim_status_of(pod, entry))["resourceClaimName"];
}

/// The extended resources, such as nvidia.com/gpu, that a DeviceClass backs. Call `on_object` from the plugin's own.
class BackedResources {
 public:
  explicit BackedResources(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_object_fields(resource_api, "DeviceClass",
                                {"spec.extendedResourceName", "metadata.creationTimestamp"});
  }

  /// Returns whether the object was a DeviceClass.
  bool on_object(const ObjectEvent& object) {
    if (object.kind != "DeviceClass") return false;
    object.fields ? void(classes_[object.name.text()] = object) : void(classes_.erase(object.name.text()));
    // Of two classes with one name the newer wins, and then the first by name.
    by_resource_.clear();
    for (const auto& [name, each] : classes_) {
      by_resource_[cluster_.string("deviceclass.resource.kubernetes.io/" + std::string(name))] = &each;
      const Value resource = each.fields["spec"]["extendedResourceName"];
      if (!resource) continue;
      const ObjectEvent*& holder = by_resource_[resource];
      if (holder == nullptr || created(*holder) < created(each)) holder = &each;
    }
    return true;
  }

  /// The name of the class that backs the resource, or null.
  Value class_of(Value resource) const {
    if (by_resource_.empty()) return {};
    const auto found = by_resource_.find(resource);
    return found != by_resource_.end() ? found->second->name : Value();
  }
  /// The class's `extendedResourceName`, or null if it has none or another class has won it.
  Value resource_of(Value class_name) const {
    const auto found = classes_.find(class_name.text());
    const Value resource = found != classes_.end() ? found->second.fields["spec"]["extendedResourceName"] : Value();
    return class_of(resource) == class_name ? resource : Value();
  }

 private:
  static std::string_view created(const ObjectEvent& object) {
    return object.fields["metadata"]["creationTimestamp"].text();
  }

  Cluster cluster_;
  std::map<std::string_view, ObjectEvent> classes_;
  std::unordered_map<Value, const ObjectEvent*> by_resource_;
};

}  // namespace hoist
