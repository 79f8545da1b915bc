#pragma once

#include <unordered_map>
#include <vector>

#include "manifest/editor.hpp"
#include "manifest/records.hpp"

namespace hoist::manifest {

/// The claim of a pod's generic ephemeral volume.
std::string ephemeral_claim_name(Value pod_name, Value volume);

/// The last step: records that were admitted become what the engine takes.
class Specs {
 public:
  Specs(Editor& editor, const model::Interest& interest);

  model::PodSpec pod(const PodRecord& record);
  /// One for each version in which the kind was declared.
  void add_object(const ObjectRecord& record, std::vector<model::ObjectSpec>& objects);

 private:
  struct Shared {
    Value body;
    int32_t priority = 0;
  };

  Value personalise(Value draft, Value name);
  Shared share(Value draft, Value space);
  Value requests(Value spec);
  Value default_object(const ObjectRecord& record);

  Editor& editor_;
  model::FieldSet pod_fields_;
  bool reads_pod_name_ = false;
  /// By draft and namespace.
  std::unordered_map<uint64_t, Shared> shared_;
};

}  // namespace hoist::manifest
