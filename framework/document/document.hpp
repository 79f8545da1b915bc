#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "document/json_text.hpp"
#include "model/value_pool.hpp"

/// Small JSON or YAML documents, read whole: profiles, queue trees, arguments.
namespace hoist::document {

/// Reads exactly one document. Throws InputError, with `origin` and the line, if it is malformed.
Value parse(model::ValuePool& pool, std::string_view text, std::string_view origin);
Value read(model::ValuePool& pool, const std::filesystem::path& file);

}  // namespace hoist::document
