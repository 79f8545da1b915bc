#pragma once

#include "manifest/store/editor.hpp"

/// The three-way merge of `kubectl apply`: what the manifest sets wins, what only the last apply set is removed, and
/// all else in the live object stays. `last` and `given_digests` are digests of specs: see decode/digests.hpp.
namespace hoist::manifest {

/// The digests of the spec after the apply.
Value merge_digests(Editor& editor, Value live_digests, Value given_digests, Value last);

/// The same for the fields of the spec that were decoded.
Value merge_fields(Editor& editor, Value live, Value given, Value given_digests, Value last);

/// What to take for `last` when a tool wrote the whole live spec, and removes whatever its new manifest lacks. That
/// leaves out what others commonly change: `replicas`, and the annotation of `kubectl rollout restart`.
Value as_last_applied(Editor& editor, Value live_digests);

}  // namespace hoist::manifest
