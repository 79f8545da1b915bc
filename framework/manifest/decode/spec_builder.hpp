#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "manifest/store/editor.hpp"
#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// The claim of a pod's generic ephemeral volume.
std::string ephemeral_claim_name(Value pod_name, Value volume);

/// The last step: records that were admitted become what the engine takes.
class SpecBuilder {
 public:
  SpecBuilder(Editor& editor, const model::Interest& interest);

  model::PodSpec pod(const PodRecord& record);
  /// From Kubernetes 1.35, a binding copies the node's zone and region labels to the pod. That makes pods differ, so it
  /// is imitated only if some pod's rule selects pods by those labels. Call this for each pod before any call of `pod`.
  void note_rules(Value body);
  /// Appends one spec for each version in which the kind was declared.
  void add_object(const ObjectRecord& record, std::vector<model::ObjectSpec>& objects);

 private:
  struct Shared {
    Value body;
    int32_t priority = 0;
  };

  Value with_name(Value body, Value name);
  Shared share(Value body, Value space);
  Value requests(Value spec);
  Value extended_requests(Value spec);
  Value default_object(const ObjectRecord& record);

  Editor& editor_;
  model::FieldSet pod_fields_;
  Value node_labels_;  ///< the keys of the labels that a pod gets from its node
  std::unordered_set<uint64_t> noted_rules_;
  bool reads_pod_name_ = false;
  bool reads_extended_requests_ = false;
  /// By body and namespace.
  std::unordered_map<uint64_t, Shared> shared_;
};

}  // namespace hoist::manifest
