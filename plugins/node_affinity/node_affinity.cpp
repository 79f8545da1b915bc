#include "node_affinity.hpp"

#include "node_declared_features.hpp"
#include "node_name.hpp"

HOIST_PLUGINS(hoist::node_affinity::NodeName, hoist::node_affinity::NodeAffinity,
              hoist::node_affinity::NodeDeclaredFeatures)
