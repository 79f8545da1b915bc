#pragma once

#include <hoist/abi.h>

#include <array>
#include <string_view>

namespace hoist::loader {

struct ExtensionPoint {
  std::string_view name;       ///< in a profile's "disable"
  std::string_view kube_name;  ///< its counterpart in a KubeSchedulerConfiguration, if any
  std::string_view id;
};

/// Those that a profile can turn off.
inline constexpr std::array extension_points{
    ExtensionPoint{"order", "queueSort", HOIST_ORDER}, ExtensionPoint{"preFilter", "preFilter", HOIST_PRE_FILTER},
    ExtensionPoint{"filter", "filter", HOIST_FILTER},  ExtensionPoint{"postFilter", "postFilter", HOIST_POST_FILTER},
    ExtensionPoint{"score", "score", HOIST_SCORE},     ExtensionPoint{"commit", "reserve", HOIST_COMMIT},
};

}  // namespace hoist::loader
