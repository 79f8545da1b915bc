#pragma once

#include <hoist/column.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/ranking/ranking.hpp"

namespace hoist::engine {

/// One plugin's Filter or Score results for one shape, on every node.
struct CachedResult {
  NodeSet passing;
  bool passes_all = false;  ///< as most Filters do that depend only on the node; not worked out for the others
  Column<int32_t> scores;
  std::vector<uint64_t> stamps;  ///< see ScoreColumn
  Bounds bounds;                 ///< of every score since the whole column was last computed

  std::optional<uint64_t> epoch;  ///< Instance::epoch at the time of the results; none if they are stale
  uint64_t cluster_position = 0;  ///< how far the results reflect the cluster's journal, and the plugin's
  uint64_t plugin_position = 0;
  std::vector<NodeId> invalidated;  ///< by the plugin, for this shape alone
  uint64_t last_used = 0;
};

struct CacheSlot {
  std::unique_ptr<CachedResult> result;
  bool seen = false;  ///< results are cached only when a second pod of the shape comes
};

/// The pods that agree on one plugin's declared fields.
struct Shape {
  Value fields;
  void* compiled = nullptr;  ///< null until the shape is first needed, and if compiling failed
  uint32_t skips = 0;
  std::unique_ptr<std::string> failure;
  CacheSlot filter;
  CacheSlot score;
};

}  // namespace hoist::engine
