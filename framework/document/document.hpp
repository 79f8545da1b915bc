#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/value_pool.hpp"

/// Small JSON or YAML documents, read whole: profiles, queue trees, arguments.
namespace hoist::document {

/// Reads exactly one document. Throws InputError, with `origin` and the line, if it is malformed.
Value parse(model::ValuePool& pool, std::string_view text, std::string_view origin);
Value read(model::ValuePool& pool, const std::filesystem::path& file);

/// Compact JSON, with keys in order.
std::string to_json(Value value);
/// A user's text for a message: in quotes, with all but printable ASCII escaped, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace hoist::document
