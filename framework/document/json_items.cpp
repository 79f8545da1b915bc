#include "document/json_items.hpp"

#include <endian.h>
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

/// A key's first bytes as a number that sorts as they do. Comparing two of these nearly always settles their order.
uint64_t prefix_of(std::string_view key) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, key.data(), sizeof bytes);  // simdjson pads its strings' buffer
  const uint64_t kept = key.size() < sizeof bytes ? ~(UINT64_MAX >> 8 * key.size()) : UINT64_MAX;
  return be64toh(bytes) & kept;
}

}  // namespace

/// The next bytes of the source, made into an array of their own.
class JsonItems::Window {
 public:
  Window(Source& source, TreeBuilder& builder) : source_(source), builder_(builder) {}

  /// Returns how many items it read.
  size_t read(std::string_view bytes) {
    constexpr std::string_view opening = "[0 ";  // the 0 stands for the item that came before
    text_.assign(opening).append(bytes).append("]");
    const size_t size = text_.size();
    text_.append(simdjson::SIMDJSON_PADDING, ' ');
    stack_.resize(std::max(stack_.size(), size / 2));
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
      height_ = 0;
      json::value value;
      Value item;
      const char* next = nullptr;
      if (element.get(value) || *value.raw_json_token().data() != '{' ||
          !convert(value, builder_.depth_left(), 0, item) || document.current_location().get(next)) {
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
  /// An object's member, or without a key, an array's element.
  struct Entry {
    bool operator<(const Entry& other) const {
      return prefix != other.prefix ? prefix < other.prefix : key.text() < other.key.text();
    }

    uint64_t prefix = 0;
    Value key;
    Value value;
  };

  void find_newline(const char* from) {
    const void* found = std::memchr(from, '\n', static_cast<size_t>(end_ - from));
    newline_ = found != nullptr ? static_cast<const char*>(found) : end_;
  }
  /// The positions must not go back.
  uint32_t line_at(const char* position) {
    for (; newline_ < position; ++line_) find_newline(newline_ + 1);
    return line_;
  }

  /// Strings are padded, so a short one takes one wide copy.
  Value make_string(std::string_view text, uint32_t line) {
    constexpr size_t wide = 32;
    return text.size() < wide ? builder_.make_padded_string<wide>(text, line)
                              : builder_.make_scalar(HOIST_TYPE_STRING, text, line);
  }

  /// `key_line` is 0 in an array. Returns false for whatever json.cpp must handle.
  [[gnu::always_inline]] bool convert(json::value value, size_t depth_left, uint32_t key_line, Value& made) {
    const char* start = value.raw_json_token().data();
    const uint32_t line = line_at(start);
    std::string_view text;
    switch (*start) {
      case '"':
        if (value.get_string().get(text)) return false;
        made = make_string(text, line);
        return true;
      case '{':
        return depth_left > 0 && convert_object(value, depth_left - 1, line, made);
      case '[':
        return depth_left > 0 && convert_array(value, depth_left - 1, line, made);
      default:
        return convert_other(value, key_line, made);
    }
  }

  [[gnu::noinline]] bool convert_other(json::value value, uint32_t key_line, Value& made) {
    const char first = *value.raw_json_token().data();
    bool truth = false;
    if (first == 'n') return !simdjson::simdjson_result<bool>(value.is_null()).get(truth) && truth;
    if (first != 't' && first != 'f') return convert_number(value, key_line, made);
    if (value.get_bool().get(truth)) return false;
    made = builder_.make_scalar(HOIST_TYPE_BOOLEAN, truth ? "true" : "false", line_);
    return true;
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

  [[gnu::noinline, gnu::flatten]] bool convert_array(json::value value, size_t depth_left, uint32_t line, Value& made) {
    json::array array;
    if (value.get_array().get(array)) return false;
    const size_t first = height_;
    for (auto element : array) {
      Value converted;
      if (element.error() || !convert(element.value_unsafe(), depth_left, 0, converted)) return false;
      stack_[height_++].value = converted;
    }
    const hoist_value** items = builder_.make_container(HOIST_TYPE_ARRAY, height_ - first, line, made);
    for (size_t i = first; i < height_; ++i) *items++ = stack_[i].value.raw();
    height_ = first;
    return true;
  }

  [[gnu::noinline, gnu::flatten]] bool convert_object(json::value value, size_t depth_left, uint32_t line,
                                                      Value& made) {
    json::object object;
    if (value.get_object().get(object)) return false;
    const size_t first = height_;
    size_t count = 0;
    bool is_sorted = true;
    for (auto entry : object) {
      if (entry.error()) return false;
      json::field& field = entry.value_unsafe();
      const uint32_t key_line = line_at(field.key().raw());
      std::string_view key;
      if (field.unescaped_key().get(key)) return false;
      Entry& member = stack_[height_++];
      member.prefix = prefix_of(key);
      member.key = make_string(key, key_line);
      member.value = {};
      is_sorted = is_sorted && (height_ == first + 1 || (&member)[-1] < member);
      if (!convert(field.value(), depth_left, key_line, member.value)) return false;
      count += member.value ? 1 : 0;
    }
    const std::span members(stack_.data() + first, height_ - first);
    height_ = first;
    if (!is_sorted && !sort_if_distinct(members)) return false;
    const hoist_value** items = builder_.make_container(HOIST_TYPE_OBJECT, count, line, made);
    for (const Entry& member : members) {
      if (!member.value) continue;
      *items++ = member.key.raw();
      *items++ = member.value.raw();
    }
    return true;
  }

  [[gnu::noinline]] static bool sort_if_distinct(std::span<Entry> members) {
    std::sort(members.begin(), members.end());
    return std::ranges::adjacent_find(members, [](const Entry& a, const Entry& b) { return !(a < b); }) ==
           members.end();
  }

  Source& source_;
  TreeBuilder& builder_;
  json::parser parser_;
  std::string text_;
  const char* end_ = nullptr;
  const char* newline_ = nullptr;  ///< the one that ends `line_`, or `end_`
  uint32_t line_ = 0;
  std::vector<Entry> stack_;  ///< what the open containers have so far; it has room for all that the text could have
  size_t height_ = 0;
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
  while (window_->read(cut_between_tokens(source_.peek(Source::window_size).substr(0, Source::window_size))) > 0)
    ++windows;
  // Where one item was of no use, the next may be like it, and each try costs a pass over the whole window.
  constexpr size_t items_after_a_miss = 16;
  if (windows == 0) pause_ = items_after_a_miss;
}

}  // namespace hoist::document
