#pragma once

#include <unordered_map>

#include "manifest/editor.hpp"
#include "manifest/records.hpp"

namespace hoist::manifest {

/// The entry of a pod's or workload's `status.conditions` that has this type, or null.
Value condition_of(Value object, std::string_view type);
/// The entry of `metadata.ownerReferences` that is the controller, or null.
Value controller_of(Value object);

/// Who and where a transient object is. Its namespace is defaulted, or dropped if the kind has none.
Subject identify(Value object, const KindInfo& kind, const std::string* file);

/// Keeps what is needed of transient objects, and no more: a pool never frees.
class Decoder {
 public:
  Decoder(Editor& editor, const Kinds& kinds);

  NodeRecord node(Value object, const Subject& subject);
  PodRecord pod(Value object, const Subject& subject, bool admitted);
  ObjectRecord object(Value object, const KindInfo& kind, const Subject& subject, bool admitted);

 private:
  Value allocatable(Value quantities);
  Value draft(Value pod, bool with_volumes);
  Value resized(Value draft, Value pod);

  Editor& editor_;
  const model::FieldSet& node_fields_;
  const model::FieldSet& pod_fields_;
  /// Volume names differ between replicas, so they are kept only where claims are made from them.
  model::FieldSet pod_and_volume_fields_;
  model::FieldSet everything_;
  std::unordered_map<Value, Value> allocatables_;
};

}  // namespace hoist::manifest
