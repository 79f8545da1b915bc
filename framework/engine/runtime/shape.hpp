#pragma once

#include <hoist/column.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/ranking.hpp"

namespace hoist::engine {

/// One plugin's Filter or Score results for one shape, on every node.
struct CachedResult {
  NodeSet passing;
  Column<int32_t> scores;
  std::vector<uint64_t> stamps;  ///< see ScoreColumn
  Bounds bounds;                 ///< of every score that it has held since it was last filled

  std::optional<uint64_t> epoch;  ///< the instance's, while the results hold
  uint64_t cluster_position = 0;  ///< how far it has read each journal
  uint64_t plugin_position = 0;
  std::vector<NodeId> invalidated;  ///< by the plugin, for this shape alone
  uint64_t last_used = 0;
};

struct CacheSlot {
  std::unique_ptr<CachedResult> result;
  bool seen = false;  ///< a shape is admitted when it comes a second time
};

/// The pods that agree on one plugin's declared fields.
struct Shape {
  Value fields;
  void* compiled = nullptr;  ///< null until it is first needed, and if that failed
  uint32_t skips = 0;
  std::unique_ptr<std::string> failure;
  CacheSlot filter;
  CacheSlot score;
};

}  // namespace hoist::engine
