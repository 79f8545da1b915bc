#pragma once

#include <vector>

#include "loader/profile_reader.hpp"

namespace hoist::loader {

/// The profiles of a KubeSchedulerConfiguration. What hoist must know of kube-scheduler's plugins by name is data, in
/// the bundled kube-scheduler.json. Throws InputError.
std::vector<ProfileSpec> read_kube_configuration(const Setting& root, ProfileReader& reader, model::ValuePool& pool);

}  // namespace hoist::loader
