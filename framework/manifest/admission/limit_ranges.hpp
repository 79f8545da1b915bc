#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "manifest/store/editor.hpp"
#include "manifest/store/records.hpp"

namespace hoist::manifest {

/// A pod's spec in which each request is replaced by the limit, so that limits can be added up as requests are.
Value limits_as_requests(Editor& editor, Value body);

/// The defaults and bounds of each namespace's LimitRanges.
class LimitRanges {
 public:
  explicit LimitRanges(Editor& editor) : editor_(editor) {}

  void learn(const ObjectRecord& range) { ranges_[range.space][range.name.text()] = range.fields["spec"]["limits"]; }

  /// `body` with the default requests and limits in each container that lacks them.
  Value with_defaults(Value body, Value space);
  /// These two give the bound that is broken, or "".
  std::string check_pod(Value body, Value space);
  std::string check_claim(Value claim, Value space) const;

 private:
  Editor& editor_;
  /// By namespace, then name.
  std::unordered_map<Value, std::map<std::string_view, Value>> ranges_;
};

}  // namespace hoist::manifest
