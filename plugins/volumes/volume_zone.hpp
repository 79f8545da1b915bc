#pragma once

#include <array>

#include "claims.hpp"

namespace hoist::volumes {

class VolumeZone {
 public:
  static constexpr auto description = "Keeps a pod in the zones and regions that its volumes are labelled with.";
  static constexpr auto depends = Depends::node;
  static constexpr auto sleeps_through = Change::pods;

  /// The records are the claims' declared fields.
  using Claims = std::vector<ClaimUse<Value>>;

  explicit VolumeZone(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"metadata.namespace", claim_path});
    setup.declare_object_fields("v1", "PersistentVolumeClaim", {"spec.volumeName"});
    for (const std::string_view key : keys) {
      setup.declare_object_fields("v1", "PersistentVolume", {"metadata.labels[" + std::string(key) + "]"});
      labels_.push_back(cluster_.label(key));
    }
  }

  Claims compile(Pod pod) { return claims_of(pod, claims_); }
  static Skip skips(const Claims& claims) { return skip_if(claims.empty(), Skip::pre_filter | Skip::filter); }

  void on_object(const ObjectEvent& object) {
    (object.kind == "PersistentVolume" ? volumes_ : claims_)(object.name_space, object.name) = object.fields;
  }

  Admission pre_filter(PodState /*pod*/, const Claims& claims) {
    bool labelled = false;
    for (const auto& use : claims) {
      if (!*use.claim) return not_found("persistentvolumeclaim", use.name);
      const Value name = volume_name(*use.claim);
      if (!name) continue;
      if (!volumes_(name)) return not_found("persistentvolume", name);
      labelled = labelled || !volumes_(name).empty();
    }
    return Admission::go_on(skip_if(!labelled, Skip::filter));
  }

  void filter(const Claims& claims, Nodes nodes) {
    for (const auto& use : claims) {
      const Value labels = volumes_(volume_name(*use.claim))["metadata"]["labels"];
      for (size_t key = 0; key < keys.size(); ++key) keep_within(key, labels[keys[key]].text(), nodes);
    }
  }

  static void explain(const Claims& /*claims*/, Nodes nodes, Reasons reasons) {
    reasons.add("node(s) had no available volume zone", nodes, Eviction::cannot_help);
  }

 private:
  /// Each older key is two places after the one that replaced it.
  static constexpr std::array<std::string_view, 4> keys{"topology.kubernetes.io/zone", "topology.kubernetes.io/region",
                                                        "failure-domain.beta.kubernetes.io/zone",
                                                        "failure-domain.beta.kubernetes.io/region"};

  static Value volume_name(Value claim) { return unless_empty(claim["spec"]["volumeName"]); }

  /// `list` is such as "a__b". One with an empty part restricts nothing.
  void keep_within(size_t key, std::string_view list, Nodes nodes) const {
    std::vector<Value> places;
    for (const std::string_view place : split(list, "__")) {
      if (place.empty()) return;
      places.push_back(cluster_.string(place));
    }
    nodes.keep_if([&](NodeId node) {
      const Value place = labels_[key](node) ? labels_[key](node) : labels_[key % 2](node);
      if (place) return std::find(places.begin(), places.end(), place) != places.end();
      return std::none_of(labels_.begin(), labels_.end(), [node](Label label) { return label.domain(node) != 0; });
    });
  }

  Cluster cluster_;
  std::vector<Label> labels_;  ///< as `keys`
  Directory<Value> claims_;
  Directory<Value> volumes_;
};

}  // namespace hoist::volumes
