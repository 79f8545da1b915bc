#pragma once

#include "tree.hpp"

namespace hoist::headroom {

struct Shape {
  Pod fields;
  Identity identity;
  Amounts requests;
  Total request_sum = 0;  ///< the sum of `requests` over all resources
  bool never_finishes = false;
  bool is_daemon = false;
  bool goes_first = false;  ///< before all pods of the tree

  Assignment assignment{};
  uint64_t tree_version = 0;  ///< of the tree that `assignment` points into
};

}  // namespace hoist::headroom
