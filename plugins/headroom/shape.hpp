#pragma once

#include "tree.hpp"

namespace hoist::headroom {

struct Shape {
  Pod fields;
  Identity identity;
  Amounts demands;
  Total bulk = 0;  ///< the sum of its demands

  Seat seat{};
  uint64_t tree_version = 0;  ///< of the tree that `seat` points into
};

}  // namespace hoist::headroom
