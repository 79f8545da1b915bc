#pragma once

#include <unordered_map>

#include "manifest/store/editor.hpp"
#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// Every field of an object of this kind that the decoder reads. Other fields may be dropped from the input.
model::FieldSet decoded_fields(const Kinds& kinds, const KindInfo& kind);

/// The kind, name and location of a transient object. Its namespace is defaulted, or dropped if the
/// kind has none.
Subject identify(Value object, const KindInfo& kind, const std::string* file,
                 std::string_view default_namespace = "default");

/// Turns transient objects into records. Only the fields that are needed are interned, because a pool never frees.
class Decoder {
 public:
  Decoder(Editor& editor, const Kinds& kinds);

  NodeRecord node(Value object, const Subject& subject);
  PodRecord pod(Value object, const Subject& subject, bool admitted);
  ObjectRecord object(Value object, const KindInfo& kind, const Subject& subject, bool admitted);
  /// Sets what rolling updates need of an object whose kind has revisions.
  void add_revision(ObjectRecord& record, Value object);
  /// Sets a workload's `pod_template`, and what follows from that.
  void set_template(ObjectRecord& record, Value pod_template);
  Value pod_body(Value pod, bool with_volumes);
  /// Gives a pod's body or template the Validator's message about a value that hoist does not know, if there is one.
  Value with_unknown_value(Value pod, std::string_view message);

 private:
  Value allocatable(Value quantities);

  Editor& editor_;
  const model::FieldSet& node_fields_;
  const model::FieldSet& pod_fields_;
  /// Volume names differ between replicas, so they are kept only where claims are made from them.
  model::FieldSet pod_and_volume_fields_;
  model::FieldSet template_fields_;
  model::FieldSet everything_;
  std::unordered_map<Value, Value> allocatables_;
};

}  // namespace hoist::manifest
