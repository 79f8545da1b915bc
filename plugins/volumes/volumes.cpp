#include "binding.hpp"
#include "limits.hpp"
#include "restrictions.hpp"
#include "zone.hpp"

HOIST_PLUGINS(hoist::volumes::VolumeRestrictions, hoist::volumes::NodeVolumeLimits, hoist::volumes::VolumeBinding,
              hoist::volumes::VolumeZone)
