#pragma once

#include <vector>

#include "engine/runtime/trial.hpp"

namespace hoist::engine {

/// Keeps Filter and Score results per plugin and shape, and brings them up to date from the journals.
class ResultCache {
 public:
  ResultCache(View& view, Trial& trial) : view_(view), trial_(trial) {}

  /// These two return results that are up to date for every node, or null if the caller must run the plugin itself.
  const CachedResult* filter(Instance& instance, Shape& shape);
  const CachedResult* score(Instance& instance, Shape& shape);

  /// The nodes that last passed a Filter which depends only on the node. The set may be out of date. Null if that is
  /// not cached, or if all nodes passed.
  static const NodeSet* last_passing(const Instance& instance, const Shape& shape) {
    const CachedResult* result = shape.filter.result.get();
    const bool narrows =
        result != nullptr && !result->passes_all && instance.tables().filter.depends == HOIST_DEPENDS_ON_NODE;
    return narrows ? &result->passing : nullptr;
  }

  /// Drops results until they fit the bound. Call this only while no result is in use.
  void trim() {
    if (bytes_ > view_.environment().options.cache_bytes) drop_least_used();
  }

 private:
  template <class Refresh>
  const CachedResult* look_up(Instance& instance, Shape& shape, CacheSlot& slot, uint32_t depends,
                              const Refresh& refresh);
  /// Puts the nodes to compute in `outdated_`. True if that is all of them.
  bool find_outdated(const Instance& instance, const CachedResult& result, const model::Journal& journal);
  static size_t size_of(const CachedResult& result);
  void drop_least_used();

  View& view_;
  Trial& trial_;
  std::vector<CacheSlot*> admitted_;
  size_t bytes_ = 0;
  uint64_t uses_ = 0;
  NodeSet outdated_;
};

}  // namespace hoist::engine
