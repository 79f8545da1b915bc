#include "node_volume_limits.hpp"
#include "volume_binding.hpp"
#include "volume_restrictions.hpp"
#include "volume_zone.hpp"

HOIST_PLUGINS(hoist::volumes::VolumeRestrictions, hoist::volumes::NodeVolumeLimits, hoist::volumes::VolumeBinding,
              hoist::volumes::VolumeZone)
