#include <yaml.h>

#include <algorithm>
#include <exception>
#include <new>

#include "document/parsers.hpp"
#include "document/yaml_scalar.hpp"

namespace hoist::document {
namespace {

std::string_view view(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

struct Event : yaml_event_t {
  Event() : yaml_event_t{} {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { yaml_event_delete(this); }
};

class YamlParser {
 public:
  YamlParser(Source& source, TreeBuilder& builder) : source_(source), builder_(builder), first_line_(source.line()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input(&parser_, &YamlParser::read, this);
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() { yaml_parser_delete(&parser_); }

  /// False at the end of the stream.
  bool step() {
    Event event;
    if (yaml_parser_parse(&parser_, &event) == 0) fail();
    const uint32_t line = line_at(event.start_mark);
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        scalar(event, line);
        break;
      case YAML_ALIAS_EVENT:
        builder_.alias(view(event.data.alias.anchor), line);
        break;
      case YAML_SEQUENCE_START_EVENT:
        builder_.open(HOIST_TYPE_ARRAY, line, view(event.data.sequence_start.anchor));
        break;
      case YAML_MAPPING_START_EVENT:
        builder_.open(HOIST_TYPE_OBJECT, line, view(event.data.mapping_start.anchor));
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        builder_.close();
        break;
      default:
        break;
    }
    return event.type != YAML_STREAM_END_EVENT;
  }

 private:
  static int read(void* data, unsigned char* buffer, size_t size, size_t* count) noexcept {
    auto& self = *static_cast<YamlParser*>(data);
    try {
      const std::string_view bytes = self.next_bytes(size);
      std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(buffer));
      self.last_read_ = {bytes, self.last_read_.offset + self.last_read_.bytes.size(), self.source_.line()};
      self.source_.skip(bytes.size());
      *count = bytes.size();
      return 1;
    } catch (...) {
      self.read_failure_ = std::current_exception();
      return 0;
    }
  }

  /// Files that were joined may each start with a byte order mark, and libyaml expects only the first.
  std::string_view next_bytes(size_t most) {
    if (at_line_start_ && source_.peek(byte_order_mark.size()).starts_with(byte_order_mark)) {
      source_.skip(byte_order_mark.size());
    }
    std::string_view bytes = source_.peek().substr(0, most);
    if (const size_t end = bytes.find("\n\xEF"); end != std::string_view::npos) bytes = bytes.substr(0, end + 1);
    at_line_start_ = bytes.ends_with('\n');
    return bytes;
  }

  uint32_t line_at(const yaml_mark_t& mark) const { return first_line_ + static_cast<uint32_t>(mark.line); }

  void scalar(const Event& event, uint32_t line) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = view(scalar.tag);
    const bool is_plain = tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE : tag != YAML_STR_TAG && tag != "!";
    if (builder_.expects_key() && is_plain && text == "<<") return builder_.merge_key(line);
    const Scalar resolved =
        is_plain && !builder_.expects_key() ? resolve_plain(text, spelling_) : Scalar{HOIST_TYPE_STRING, text};
    const bool as_written = builder_.keeps_scalars_as_written();
    builder_.scalar(resolved.type, as_written ? text : resolved.text, line, view(scalar.anchor));
  }

  [[noreturn]] void fail() const {
    if (read_failure_) std::rethrow_exception(read_failure_);
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    std::string cause = std::string("invalid YAML: ") + parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      // Decoding runs ahead of parsing, and knows only an offset.
      const size_t offset = std::max(parser_.problem_offset, last_read_.offset) - last_read_.offset;
      const std::string_view before = last_read_.bytes.substr(0, offset);
      source_.fail(last_read_.line + static_cast<uint32_t>(std::count(before.begin(), before.end(), '\n')),
                   cause + "; the file must be UTF-8, or UTF-16 with a byte order mark");
    }
    if (cause.ends_with("cannot start any token")) {
      cause += ", such as a tab in the indentation, or an unquoted `, @ or %";
    } else if (parser_.context != nullptr) {
      cause += std::string(" ") + parser_.context + " from line " + std::to_string(line_at(parser_.context_mark));
    }
    source_.fail(line_at(parser_.problem_mark), cause);
  }

  struct Read {
    std::string_view bytes;
    size_t offset = 0;
    uint32_t line = 0;
  };

  Source& source_;
  TreeBuilder& builder_;
  uint32_t first_line_;
  yaml_parser_t parser_{};
  bool at_line_start_ = true;
  Read last_read_;
  std::exception_ptr read_failure_;
  std::string spelling_;
};

}  // namespace

void parse_yaml(Source& source, TreeBuilder& builder) {
  YamlParser parser(source, builder);
  while (parser.step()) {
  }
}

}  // namespace hoist::document
