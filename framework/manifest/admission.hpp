#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "manifest/editor.hpp"
#include "manifest/records.hpp"

namespace hoist::manifest {

/// An API server's admission of new pods and claims, with the classes and ranges that it has learnt of.
class Admission {
 public:
  Admission(Editor& editor, Warnings& warnings);

  /// Ignores kinds that take no part in admission.
  void learn(const ObjectRecord& object);
  /// Notes what the classes of a pod that was admitted gave it.
  void learn_from(const PodRecord& pod);

  /// Throws InputError if an API server would refuse the pod. `trusted` says that it comes from a workload which was
  /// admitted, so that its classes exist even if the input lacks them.
  Value admit_pod(Value draft, Value space, const Subject& subject, bool trusted);
  Value admit_claim(Value claim) const;

 private:
  struct Classes {
    std::string_view kind;
    std::string_view field;
    std::unordered_map<Value, Value> given;
    /// The spec of an admitted pod of each class.
    std::unordered_map<Value, Value> examples;
  };

  Value apply_limit_ranges(Value draft, Value space);
  Value apply_priority(Value draft, const Subject& subject, bool trusted);
  Value apply_runtime_class(Value draft, const Subject& subject, bool trusted);
  Value example_of(const Classes& classes, Value name, const Subject& subject, bool trusted);
  Value default_priority_class() const;

  Editor& editor_;
  Warnings& warnings_;
  Classes priorities_{"PriorityClass", "priorityClassName"};
  Classes runtimes_{"RuntimeClass", "runtimeClassName"};
  /// By namespace, then name.
  std::unordered_map<Value, std::map<std::string_view, Value>> limit_ranges_;
  std::map<std::string_view, Time> default_storage_classes_;
  /// By draft and namespace. What took trust is not here.
  std::unordered_map<uint64_t, Value> admitted_;
  bool took_trust_ = false;
};

}  // namespace hoist::manifest
