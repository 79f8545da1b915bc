#pragma once

#include <memory>
#include <vector>

#include "engine/options.hpp"
#include "loader/profile.hpp"
#include "model/value_pool.hpp"

namespace hoist::kube {

/// Everything that a reload replaces.
struct Configuration {
  std::vector<loader::Profile> profiles;
  engine::Options options;
  std::shared_ptr<model::ValuePool> pool;  ///< owns the values of `options.inputs`
};

}  // namespace hoist::kube
