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
/// Like `parse`, but every scalar other than null is a string, spelt as in the document: `007` stays "007".
Value parse_as_written(model::ValuePool& pool, std::string_view text, std::string_view origin);
/// A file's whole text, as UTF-8. Throws InputError if the file cannot be read, or is larger than one document may be.
std::string read_text(const std::filesystem::path& file);
Value read(model::ValuePool& pool, const std::filesystem::path& file);

}  // namespace hoist::document
