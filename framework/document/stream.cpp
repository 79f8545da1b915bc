#include "document/stream.hpp"

#include <algorithm>
#include <cctype>

#include "document/parsers.hpp"

namespace hoist::document {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

/// Whether a JSON object, or an array of them, comes next. `{kind: Pod}` and `{ # comment` can only be YAML.
bool at_json(Source& source) {
  constexpr size_t lookahead = 4096;
  std::string_view text = source.peek(lookahead);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  text = without_blanks(text);
  if (text.starts_with('[')) text = without_blanks(text.substr(1));
  if (!text.starts_with('{')) return false;
  text = without_blanks(text.substr(1));
  return text.empty() || (text.front() != '#' && std::isalpha(static_cast<unsigned char>(text.front())) == 0);
}

}  // namespace

void stream(Source& source, Sink& sink) {
  TreeBuilder builder(source, sink);
  while (at_json(source)) {
    parse_json(source, builder);
    while (!source.peek().empty() && blanks.find(source.peek().front()) != std::string_view::npos) source.take();
  }
  if (!source.peek().empty()) parse_yaml(source, builder);
}

}  // namespace hoist::document
