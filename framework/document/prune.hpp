#pragma once

#include <hoist/value.hpp>
#include <string>
#include <string_view>

#include "model/input_error.hpp"

/// An API server stores JSON that hoist's parser refuses: it nests up to 10,000 levels, and passes some fields through
/// without decoding them. One such value must not cost the reader the rest of an object, or the rest of a list.
namespace hoist::document {

/// Returns `json` with a marker in the place of each value that the parser would refuse: a container nested too
/// deeply, a number beyond a double, or a string that is not Unicode. Malformed text stays malformed.
std::string prune_json(std::string_view json);

/// Returns `read(json)`. If that throws InputError, returns `read(prune_json(json))`, so `read` must be able to start
/// over.
template <class Read>
auto read_or_prune(std::string_view json, const Read& read) try {
  return read(json);
} catch (const model::InputError&) {
  return read(prune_json(json));
}

/// Whether `value` holds such a marker, at any depth.
bool is_pruned(Value value);

}  // namespace hoist::document
