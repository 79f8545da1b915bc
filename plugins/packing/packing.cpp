#include "daemons_first.hpp"
#include "least_stranded.hpp"

HOIST_PLUGINS(hoist::packing::LeastStranded, hoist::packing::DaemonsFirstSort)
