#include "document/json_items.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "document/whole_number.hpp"

namespace hoist::document {
namespace {

namespace json = simdjson::ondemand;

/// Text up to a place that is not inside a string, since simdjson refuses a text that ends in one. A string has no
/// raw newline, and a quote after a brace nearly always opens a key.
std::string_view cut_between_tokens(std::string_view text) {
  for (size_t end = text.size(); end-- > 1;) {
    if (text[end] == '\n' || (text[end] == '"' && text[end - 1] == '{')) return text.substr(0, end);
  }
  return {};
}

bool key_precedes(const Member& a, const Member& b) {
  const hoist_value& first = *a.key.raw();
  const hoist_value& second = *b.key.raw();
  if (first.text[0] != second.text[0]) return static_cast<uint8_t>(first.text[0]) < static_cast<uint8_t>(second.text[0]);
  return std::string_view(first.text, first.count) < std::string_view(second.text, second.count);
}

}  // namespace

/// The next bytes of the source, made into an array of their own.
class JsonItems::Window {
 public:
  Window(Source& source, TreeBuilder& builder) : source_(source), builder_(builder) {}

  /// Returns how many items it read.
  size_t read(std::string_view bytes) {
    constexpr std::string_view opening = "[0";  // the 0 stands for the item that came before
    text_.assign(opening).append(bytes).append("]");
    const size_t size = text_.size();
    text_.append(simdjson::SIMDJSON_PADDING, ' ');
    end_ = text_.data() + size;
    line_ = source_.line();
    const char* position = text_.data() + opening.size();
    find_newline(position);

    json::document document;
    json::array items;
    if (parser_.iterate(text_.data(), size, text_.size()).get(document) || document.get_array().get(items)) return 0;
    size_t count = 0;
    for (auto element : items) {
      if (count++ == 0) continue;
      const Arena::Mark before = builder_.arena().mark();
      stack_.clear();
      json::value value;
      Value item;
      const char* next = nullptr;
      if (element.get(value) || *value.raw_json_token().data() != '{' || !convert(value, builder_.depth_left(), 0, item) ||
          document.current_location().get(next)) {
        builder_.arena().rewind(before);
        return count - 2;
      }
      const auto length = static_cast<size_t>(next - std::exchange(position, next));
      source_.skip(length, line_at(next));
      builder_.add_item(item, length);
    }
    return count - 1;
  }

 private:
  void find_newline(const char* from) {
    const void* found = std::memchr(from, '\n', static_cast<size_t>(end_ - from));
    newline_ = found != nullptr ? static_cast<const char*>(found) : end_;
  }
  /// The positions must not go back.
  uint32_t line_at(const char* position) {
    for (; newline_ < position; ++line_) find_newline(newline_ + 1);
    return line_;
  }

  /// `key_line` is 0 in an array. Returns false for whatever json.cpp must handle.
  bool convert(json::value& value, size_t depth_left, uint32_t key_line, Value& made) {
    const char* start = value.raw_json_token().data();
    const uint32_t line = line_at(start);
    std::string_view text;
    bool truth = false;
    switch (*start) {
      case '"':
        if (value.get_string().get(text)) return false;
        made = builder_.make_scalar(HOIST_TYPE_STRING, text, line);
        return true;
      case '{':
        return depth_left > 0 && convert_object(value, depth_left - 1, line, made);
      case '[':
        return depth_left > 0 && convert_array(value, depth_left - 1, line, made);
      case 't':
      case 'f':
        if (value.get_bool().get(truth)) return false;
        made = builder_.make_scalar(HOIST_TYPE_BOOLEAN, truth ? "true" : "false", line);
        return true;
      case 'n':
        made = {};
        return !simdjson::simdjson_result<bool>(value.is_null()).get(truth) && truth;
      default:
        return convert_number(value, key_line, made);
    }
  }

  bool convert_number(json::value& value, uint32_t key_line, Value& made) {
    const std::string_view token = value.raw_json_token();
    const std::string_view text = token.substr(0, token.find_first_of(" \t\r\n"));
    double number = 0;
    if (value.get_double().get(number)) return false;
    const uint32_t line = key_line != 0 ? key_line : line_ + (token.substr(text.size()).starts_with('\n') ? 1 : 0);
    const auto whole = as_whole(number);
    made = builder_.make_scalar(HOIST_TYPE_NUMBER, whole ? std::string_view(std::to_string(*whole)) : text, line);
    return true;
  }

  bool convert_array(json::value& value, size_t depth_left, uint32_t line, Value& made) {
    json::array array;
    if (value.get_array().get(array)) return false;
    const size_t first = stack_.size();
    for (auto element : array) {
      json::value item;
      Value converted;
      if (element.get(item) || !convert(item, depth_left, 0, converted)) return false;
      stack_.push_back({{}, converted});
    }
    const hoist_value** items = builder_.make_container(HOIST_TYPE_ARRAY, stack_.size() - first, line, made);
    for (size_t i = first; i < stack_.size(); ++i) *items++ = stack_[i].value.raw();
    stack_.resize(first);
    return true;
  }

  bool convert_object(json::value& value, size_t depth_left, uint32_t line, Value& made) {
    json::object object;
    if (value.get_object().get(object)) return false;
    const size_t first = stack_.size();
    size_t count = 0;
    bool is_sorted = true;
    for (auto entry : object) {
      json::field field;
      if (std::move(entry).get(field)) return false;
      const uint32_t key_line = line_at(field.key().raw());
      std::string_view key;
      if (field.unescaped_key().get(key)) return false;
      Member member{builder_.make_scalar(HOIST_TYPE_STRING, key, key_line), {}};
      if (!convert(field.value(), depth_left, key_line, member.value)) return false;
      is_sorted = is_sorted && (stack_.size() == first || key_precedes(stack_.back(), member));
      count += member.value ? 1 : 0;
      stack_.push_back(member);
    }
    const std::span members = std::span(stack_).subspan(first);
    if (!is_sorted) {
      std::ranges::sort(members, [](const Member& a, const Member& b) { return key_precedes(a, b); });
      const auto repeats = [](const Member& a, const Member& b) { return !key_precedes(a, b); };
      if (std::ranges::adjacent_find(members, repeats) != members.end()) return false;
    }
    const hoist_value** items = builder_.make_container(HOIST_TYPE_OBJECT, count, line, made);
    for (const Member& member : members) {
      if (!member.value) continue;
      *items++ = member.key.raw();
      *items++ = member.value.raw();
    }
    stack_.resize(first);
    return true;
  }

  Source& source_;
  TreeBuilder& builder_;
  json::parser parser_;
  std::string text_;
  const char* end_ = nullptr;
  const char* newline_ = nullptr;  ///< the one that ends `line_`, or `end_`
  uint32_t line_ = 0;
  std::vector<Member> stack_;  ///< what the open containers have so far; an array's elements have no keys
};

JsonItems::JsonItems(Source& source, TreeBuilder& builder) : source_(source), builder_(builder) {}
JsonItems::~JsonItems() = default;

void JsonItems::read() {
  if (pause_ > 0) {
    --pause_;
    return;
  }
  if (!builder_.takes_items_of(Source::window_size)) return;
  if (!window_) window_ = std::make_unique<Window>(source_, builder_);
  size_t windows = 0;
  while (window_->read(cut_between_tokens(source_.peek(Source::window_size).substr(0, Source::window_size))) > 0) ++windows;
  // Where one item was of no use, the next may be like it, and each try costs a pass over the whole window.
  constexpr size_t items_after_a_miss = 16;
  if (windows == 0) pause_ = items_after_a_miss;
}

}  // namespace hoist::document
