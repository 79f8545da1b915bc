#pragma once

#include <string>

#include "kube/api/kubeconfig.hpp"
#include "loader/profile.hpp"
#include "model/field_set.hpp"

namespace hoist::kube {

/// A cluster as a v1 List in JSON, one object a line, with only what the manifest reader and plugins read.
/// Nothing is written to the API. If listing a kind is forbidden, the kind is left out with a warning, unless it is
/// Node, Pod or one that `needed` names. Each of `sources` is read once, and becomes an object.
std::string take_snapshot(Access access, const model::Interest& needed, const model::Interest& useful = {},
                          const std::map<std::string, loader::Source>& sources = {});

/// Appends the `fields` of an object as JSON, but never those that tend to hold secrets: containers'
/// environments, commands, probes and hooks, and the copy of the manifest that `kubectl apply` leaves.
void append_redacted(std::string& json, Value object, const model::FieldSet& fields);

}  // namespace hoist::kube
