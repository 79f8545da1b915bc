#pragma once

#include <hoist/value.hpp>
#include <vector>

namespace hoist::model {

/// Brings `values`, and the values inside them, into the processor's cache, up to `most` values in all.
///
/// Reading one value waits for memory at each level of its tree. This goes through all trees a level at a time, so the
/// waits overlap.
inline void prefetch_trees(std::vector<Value>& values, size_t most) {
  const auto prefetch = [](Value value) {
    __builtin_prefetch(value.raw());
    __builtin_prefetch(value.raw() + 2);  // the text or the items follow the value
  };
  for (const Value root : values) prefetch(root);
  for (size_t i = 0; i < values.size() && values.size() < most; ++i) {
    const Value parent = values[i];
    for (const Value item : parent.items()) prefetch(values.emplace_back(item));
    for (const Member member : parent.members()) prefetch(values.emplace_back(member.value));
  }
}

}  // namespace hoist::model
