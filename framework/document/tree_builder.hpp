#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "document/arena.hpp"
#include "document/sink.hpp"
#include "document/source.hpp"

namespace hoist::document {

/// Turns a parser's events into transient values for a Sink, within the limits of sink.hpp.
/// In an object, keys and values come in turn. A value that ends outside any container is a document.
class TreeBuilder {
 public:
  TreeBuilder(Source& source, Sink& sink)
      : source_(source),
        sink_(sink),
        as_written_(sink.wants_scalars_as_written()),
        size_limit_(sink.object_size_limit()) {}

  /// `type` is 0 for null.
  void scalar(uint32_t type, std::string_view text, uint32_t line, std::string_view anchor = {});
  void open(uint32_t type, uint32_t line, std::string_view anchor = {});
  void close();
  void alias(std::string_view anchor, uint32_t line);
  /// YAML's `<<`, in the place of a key.
  void merge_key(uint32_t line);

  bool keeps_scalars_as_written() const { return as_written_; }
  bool expects_key() const {
    return !frames_.empty() && frames_.back().type == HOIST_TYPE_OBJECT &&
           (stack_.size() - frames_.back().first) % 2 == 0;
  }

  /// A parser may also make a list's items by itself. It uses the next functions for that, and keeps to their limits.
  bool is_in_list() const { return !frames_.empty() && frames_.back().is_list; }
  /// No item of so much JSON text could pass the limit on an object's size.
  bool takes_items_of(size_t bytes) const { return !as_written_ && size_ + bytes * value_overhead <= size_limit_; }
  size_t depth_left() const { return max_depth - frames_.size(); }
  Arena& arena() { return arena_; }
  Value make_scalar(uint32_t type, std::string_view text, uint32_t line) {
    hoist_value* made = make(type, text.size(), line, text.size() + 1);
    auto* tail = reinterpret_cast<char*>(made + 1);
    *std::copy(text.begin(), text.end(), tail) = '\0';
    made->text = tail;
    return Value(made);
  }
  /// For a text that is shorter than `Wide` bytes, all of which may be read.
  template <size_t Wide>
  Value make_padded_string(std::string_view text, uint32_t line) {
    hoist_value* made = make(HOIST_TYPE_STRING, text.size(), line, Wide);
    auto* tail = reinterpret_cast<char*>(made + 1);
    std::memcpy(tail, text.data(), Wide);
    tail[text.size()] = '\0';
    made->text = tail;
    return Value(made);
  }
  /// Returns where to put the elements, or the keys and values in turn.
  const hoist_value** make_container(uint32_t type, size_t count, uint32_t line, Value& container) {
    hoist_value* made = make(type, count, line, count * (type == HOIST_TYPE_OBJECT ? sizeof(Member) : sizeof(Value)));
    auto** items = reinterpret_cast<const hoist_value**>(made + 1);
    made->items = items;
    container = Value(made);
    return items;
  }
  /// `bytes` is the length of the item's text.
  void add_item(Value item, size_t bytes);

 private:
  struct Frame {
    uint32_t type = 0;
    uint32_t line = 0;
    size_t first = 0;  ///< of its values on the stack
    size_t size_before = 0;
    size_t height = 0;  ///< of its tallest value
    bool is_list = false;
    bool is_anchored = false;
  };
  struct Anchor {
    Value value;
    size_t size = 0;
    size_t height = 0;
  };

  void grow(size_t size, uint32_t line);
  void check_depth(size_t height, uint32_t line) const;
  void define(std::string_view name, Anchor anchor);
  void start_list();
  void add(Value value, size_t height);
  void end_item(Value item);
  void end_document(Value document);

  hoist_value* make(uint32_t type, size_t count, uint32_t line, size_t extra_bytes) {
    auto* made = static_cast<hoist_value*>(arena_.allocate(sizeof(hoist_value) + extra_bytes));
    *made = {type, 0, static_cast<uint32_t>(count), line, nullptr, nullptr};
    return made;
  }
  Value make_array(const Frame& frame);
  Value make_object(const Frame& frame, size_t end, bool is_whole);
  void merge(Value merged, uint32_t line);
  void sort_members();

  Source& source_;
  Sink& sink_;
  bool as_written_;
  size_t size_limit_;
  Arena arena_;
  std::vector<Value> stack_;
  std::vector<Frame> frames_;
  std::vector<Member> members_;
  std::map<std::string, Anchor, std::less<>> anchors_;
  std::vector<std::string> open_anchors_;

  Value head_;
  bool offering_ = false;
  Arena::Mark kept_;  ///< all above belongs to the current item alone
  size_t size_ = 0;   ///< of the current item or document
  size_t spelt_ = 0;
  size_t aliased_ = 0;
};

}  // namespace hoist::document
