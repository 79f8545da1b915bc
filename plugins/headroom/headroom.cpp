#include "headroom.hpp"

#include "reservations.hpp"

HOIST_PLUGINS(hoist::headroom::Headroom, hoist::headroom::Reservations)
