#pragma once

#include <string>

#include "manifest/store/builtin.hpp"
#include "manifest/store/editor.hpp"

/// Digests tell whether an apply changes a pod template, without keeping the template's environment or commands.
///
/// The digests of a spec are a tree of the spec's shape, in which every key and every value is replaced by a hash of 32
/// bits. Values that are equal to the API server, such as `0.5` and `500m`, get equal hashes. A value that only spells
/// out a default becomes "". A list that `kubectl apply` merges by a key, such as `env` by `name`, stays a list, and
/// each element has the hash of that key under "#". Any other list is one hash. So the three-way merge of an apply can
/// be carried out on digests alone.
namespace hoist::manifest {

/// The member of an object in a snapshot that holds its digests.
inline constexpr std::string_view digests_key = "digests";

/// For an object of a kind that has revisions: {spec, lastApplied}. The second is that of the spec in `kubectl apply`'s
/// annotation, if there is one. Null for an object from a snapshot that holds no digests.
Value digests_of(Editor& editor, Value object, Builtin kind);

/// The hash that stands for a key, or for a value.
std::string digest(std::string_view text);

/// What identifies the pod template within the digests of a spec. Templates are equal exactly if these are.
Value template_identity(Editor& editor, Value spec_digests);

/// The field by which `kubectl apply` matches the elements of the list with this name, or "" if it replaces the list.
std::string_view merge_key_of(std::string_view list);

}  // namespace hoist::manifest
