#pragma once

#include <hoist/plugin.hpp>

#include "rig/rig.hpp"

namespace hoist::rig {

/// `base` with a plugin class of the test's own at its end.
template <class Plugin>
loader::Profile with(const char* name, loader::Profile base = profile()) {
  return with_plugin(std::move(base), detail::describe<Plugin>(name));
}

}  // namespace hoist::rig
