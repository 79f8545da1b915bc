#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "manifest/store/records.hpp"

namespace hoist::manifest {

using Pods = std::vector<const PodRecord*>;

/// Finds pods by selector, without trying each selector on each pod.
class LabelIndex {
 public:
  void add(const PodRecord& pod);
  Pods select(Value space, Value selector) const;

 private:
  /// Ids of a namespace, a key and a value. The last two are 0 for the whole namespace.
  using Label = std::tuple<uint32_t, uint32_t, uint32_t>;

  /// Pods with the same namespace and labels.
  std::unordered_map<uint64_t, Pods> groups_;
  std::map<Label, std::vector<const Pods*>> groups_with_;
};

}  // namespace hoist::manifest
