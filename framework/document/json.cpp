#include <array>
#include <charconv>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "document/json_items.hpp"
#include "document/json_text.hpp"
#include "document/parsers.hpp"
#include "document/whole_number.hpp"

namespace hoist::document {
namespace {

using Json = nlohmann::json;

/// A source as an input iterator. One without a source is the end.
class Bytes {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  explicit Bytes(Source* source = nullptr) : source_(source) {}

  char operator*() const { return source_->peek().front(); }
  Bytes& operator++() {
    source_->take();
    return *this;
  }
  bool operator==(const Bytes& /*end*/) const { return source_->peek().empty(); }

 private:
  Source* source_;
};

/// The SAX interface of nlohmann/json.
class Events {
 public:
  Events(Source& source, TreeBuilder& builder) : source_(source), builder_(builder), items_(source, builder) {}

  bool null() { return scalar(0, {}); }
  bool boolean(bool truth) { return scalar(HOIST_TYPE_BOOLEAN, truth ? "true" : "false"); }
  bool number_integer(int64_t number) { return integer(number); }
  bool number_unsigned(uint64_t number) { return integer(number); }
  bool number_float(double rounded, const std::string& text) {
    const auto whole = as_whole(rounded);
    return whole ? integer(*whole) : scalar(HOIST_TYPE_NUMBER, text);
  }
  bool string(const std::string& text) { return scalar(HOIST_TYPE_STRING, text); }
  bool key(const std::string& text) { return scalar(HOIST_TYPE_STRING, text); }
  static bool binary(const Json::binary_t& /*only in binary formats*/) { return false; }
  bool start_object(size_t /*size*/) { return open(HOIST_TYPE_OBJECT); }
  bool start_array(size_t /*size*/) { return open(HOIST_TYPE_ARRAY); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool parse_error(size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) {
    // Its own line counts from the start of this object, and it quotes a token of any length.
    std::string_view cause = error.what();
    const size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find("] ") + 2);
    constexpr size_t longest = 160;
    source_.fail(source_.line(),
                 "invalid JSON: " + std::string(cause.substr(0, std::min(cause.find("; last read"), longest))));
  }

 private:
  bool scalar(uint32_t type, std::string_view text) {
    // The parser knows that a number ended only from the byte after it, which may have been a newline.
    if (type != HOIST_TYPE_NUMBER || !follows_key_) line_ = source_.line();
    follows_key_ = builder_.expects_key();
    builder_.scalar(type, text, line_);
    return true;
  }
  template <class Integer>
  bool integer(Integer number) {
    std::array<char, 24> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    return scalar(HOIST_TYPE_NUMBER, {digits.cbegin(), end});
  }
  bool open(uint32_t type) {
    follows_key_ = false;
    builder_.open(type, source_.line());
    return true;
  }
  bool close() {
    builder_.close();
    // The parser has read nothing past the bracket, and will not miss the items that are taken from under it.
    if (builder_.is_in_list()) items_.read();
    return true;
  }

  Source& source_;
  TreeBuilder& builder_;
  JsonItems items_;
  uint32_t line_ = 0;
  bool follows_key_ = false;
};

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append_json(std::string& out, Value value) {
  if (value.is_array() || value.is_object()) {
    const char* separator = "";
    out += value.is_array() ? '[' : '{';
    for (const Value item : value.items()) {
      out += std::exchange(separator, ",");
      append_json(out, item);
    }
    for (const auto [key, member] : value.members()) {
      out.append(std::exchange(separator, ",")).append(json_string(key.text())).append(":");
      append_json(out, member);
    }
    out += value.is_array() ? ']' : '}';
  } else if (value.is_string()) {
    out += json_string(value.text());
  } else {
    out += value ? value.text() : "null";
  }
}

}  // namespace

void parse_json(Source& source, TreeBuilder& builder) {
  Events events(source, builder);
  Json::sax_parse(Bytes(&source), Bytes(), &events, Json::input_format_t::json, /*strict=*/false);
}

std::string to_json(Value value) {
  std::string out;
  append_json(out, value);
  return out;
}

std::string quote(std::string_view text) {
  constexpr size_t longest = 300;
  const Json shown = text.size() > longest ? std::string(text.substr(0, longest)) + "..." : std::string(text);
  return shown.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace hoist::document
