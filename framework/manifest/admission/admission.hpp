#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "manifest/admission/limit_ranges.hpp"
#include "manifest/store/editor.hpp"
#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// An API server's admission of new pods and claims, with the classes and ranges that it has learnt of.
class Admission {
 public:
  Admission(Editor& editor, Warnings& warnings);

  /// Ignores kinds that take no part in admission.
  void learn(const ObjectRecord& object);
  /// Remembers an admitted pod's priority and overhead, in case the input lacks the classes that they came from.
  void learn_classes_of(const PodRecord& pod);

  /// Throws InputError if an API server would refuse the pod. `classes_exist` is for the pod of a workload that was
  /// admitted: a class that the input lacks is then no error, and its values are taken from another pod of that class.
  Value admit_pod(Value body, Value space, const Subject& subject, bool classes_exist);
  Value admit_claim(Value claim) const;
  LimitRanges& limit_ranges() { return limit_ranges_; }

 private:
  struct Classes {
    std::string_view kind;
    std::string_view field;
    std::unordered_map<Value, Value> given;
    /// The spec of an admitted pod of each class.
    std::unordered_map<Value, Value> admitted_specs;
  };

  Value apply_priority(Value body, const Subject& subject, bool classes_exist);
  Value apply_runtime_class(Value body, const Subject& subject, bool classes_exist);
  Value spec_of_sibling(const Classes& classes, Value name, const Subject& subject, bool classes_exist);
  Value default_priority_class() const;

  Editor& editor_;
  Warnings& warnings_;
  Classes priorities_{"PriorityClass", "priorityClassName"};
  Classes runtimes_{"RuntimeClass", "runtimeClassName"};
  LimitRanges limit_ranges_{editor_};
  std::map<std::string_view, Time> default_storage_classes_;
  /// Results by body and namespace. A result that relied on `classes_exist` is not kept, as it is not true of all pods.
  std::unordered_map<uint64_t, Value> admitted_;
  bool used_missing_class_ = false;
};

}  // namespace hoist::manifest
