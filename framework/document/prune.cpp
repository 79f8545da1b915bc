#include "document/prune.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "document/sink.hpp"

namespace hoist::document {
namespace {

constexpr std::string_view quoted_marker = R"json("(a value that hoist cannot read)")json";
constexpr std::string_view marker = quoted_marker.substr(1, quoted_marker.size() - 2);

/// The length of the string, the number or the one other character that `text` starts with.
size_t token_length(std::string_view text) {
  if (text.front() == '"') {
    size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  const bool is_number = text.front() == '-' || (text.front() >= '0' && text.front() <= '9');
  return is_number ? std::min(text.find_first_not_of("0123456789+-.eE"), text.size()) : 1;
}

}  // namespace

std::string prune_json(std::string_view json) {
  std::string pruned;
  pruned.reserve(json.size());
  size_t depth = 0;
  while (!json.empty()) {
    const std::string_view token = json.substr(0, token_length(json));
    json.remove_prefix(token.size());
    if ((token == "{" || token == "[") && ++depth == max_depth + 1) pruned += quoted_marker;
    if (depth <= max_depth) pruned += token.size() == 1 || nlohmann::json::accept(token) ? token : quoted_marker;
    if ((token == "}" || token == "]") && depth > 0) --depth;
  }
  return pruned;
}

bool is_pruned(Value value) {
  if (value.is_string()) return value.text() == marker;
  for (const auto [key, member] : value.members()) {
    if (is_pruned(key) || is_pruned(member)) return true;
  }
  return std::any_of(value.items().begin(), value.items().end(), is_pruned);
}

}  // namespace hoist::document
