#include "document/tree_builder.hpp"

#include <algorithm>

#include "document/json_text.hpp"

namespace hoist::document {
namespace {

constexpr hoist_value merge_marker{HOIST_TYPE_STRING, 0, 2, 0, "<<", nullptr};

}  // namespace

void TreeBuilder::scalar(uint32_t type, std::string_view text, uint32_t line, std::string_view anchor) {
  const size_t size = text.size() + value_overhead;
  grow(size, line);
  spelt_ += size;
  const Value made = type != 0 ? make_scalar(as_written_ ? HOIST_TYPE_STRING : type, text, line) : Value();
  if (!anchor.empty()) define(anchor, {made, size, 0});
  add(made, 0);
}

void TreeBuilder::open(uint32_t type, uint32_t line, std::string_view anchor) {
  if (expects_key()) source_.fail(line, "a key must be text; is this a template that was not rendered?");
  check_depth(1, line);
  const bool is_list = type == HOIST_TYPE_ARRAY && anchor.empty() &&
                       (frames_.empty() || (frames_.size() == 1 && frames_[0].type == HOIST_TYPE_OBJECT &&
                                            stack_.back() == std::string_view("items")));
  if (is_list) start_list();
  frames_.push_back({type, line, stack_.size(), size_, 0, is_list, !anchor.empty()});
  if (!anchor.empty()) open_anchors_.emplace_back(anchor);
  grow(value_overhead, line);
  spelt_ += value_overhead;
}

void TreeBuilder::close() {
  const Frame frame = frames_.back();
  const Value value = frame.type == HOIST_TYPE_ARRAY ? make_array(frame) : make_object(frame, stack_.size(), true);
  stack_.resize(frame.first);
  frames_.pop_back();
  if (frame.is_anchored) {
    define(open_anchors_.back(), {value, size_ - frame.size_before, frame.height + 1});
    open_anchors_.pop_back();
  }
  add(value, frame.height + 1);
}

void TreeBuilder::alias(std::string_view anchor, uint32_t line) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) source_.fail(line, "no anchor " + quote(anchor) + " ends before this alias");
  const auto [value, size, height] = found->second;
  if (expects_key() && (!value || height != 0)) source_.fail(line, "a key must be text");
  check_depth(height, line);
  aliased_ += size;
  if (size_ + size > max_object_size || aliased_ > max_object_size + max_alias_ratio * spelt_) {
    source_.fail(line, "aliases expand past the limit of " + std::to_string(max_object_size >> 20) +
                           " MiB for an object, or " + std::to_string(max_alias_ratio) + " times the input in all");
  }
  size_ += size;
  add(value, height);
}

void TreeBuilder::merge_key(uint32_t line) {
  grow(value_overhead, line);
  stack_.emplace_back(&merge_marker);
}

void TreeBuilder::grow(size_t size, uint32_t line) {
  size_ += size;
  if (size_ > size_limit_) {
    source_.fail(line, "an object is larger than the limit of " + std::to_string(size_limit_ >> 20) + " MiB");
  }
}

void TreeBuilder::check_depth(size_t height, uint32_t line) const {
  if (frames_.size() + height > max_depth) {
    source_.fail(line, "nesting is deeper than the limit of " + std::to_string(max_depth) + " levels");
  }
}

void TreeBuilder::define(std::string_view name, Anchor anchor) {
  anchors_.insert_or_assign(std::string(name), anchor);
  kept_ = arena_.mark();
}

void TreeBuilder::start_list() {
  head_ = frames_.empty() ? Value() : make_object(frames_[0], stack_.size() - 1, false);
  offering_ = true;
  kept_ = arena_.mark();
}

void TreeBuilder::add(Value value, size_t height) {
  if (frames_.empty()) return end_document(value);
  Frame& parent = frames_.back();
  parent.height = std::max(parent.height, height);
  if (parent.is_list) return end_item(value);
  stack_.push_back(value);
}

void TreeBuilder::end_item(Value item) {
  offering_ = offering_ && sink_.item(item, head_);
  if (offering_) {
    arena_.rewind(kept_);
  } else {
    stack_.push_back(item);
  }
  // A list of objects may be of any length. Whatever else stays in memory counts toward the document.
  if (offering_ || !item.empty()) {
    size_ = frames_.back().size_before;
    source_.end_object();
  }
}

void TreeBuilder::end_document(Value document) {
  if (document) sink_.document(document);
  anchors_.clear();
  kept_ = {};
  arena_.rewind(kept_);
  size_ = 0;
  source_.end_object();
}

void TreeBuilder::add_item(Value item, size_t bytes) {
  grow(value_overhead, line_of(item));
  spelt_ += bytes;
  end_item(item);
}

Value TreeBuilder::make_array(const Frame& frame) {
  Value made;
  const hoist_value** next = make_container(HOIST_TYPE_ARRAY, stack_.size() - frame.first, frame.line, made);
  for (size_t i = frame.first; i < stack_.size(); ++i) *next++ = stack_[i].raw();
  return made;
}

Value TreeBuilder::make_object(const Frame& frame, size_t end, bool is_whole) {
  const auto same_key = [](const Member& a, const Member& b) { return a.key.text() == b.key.text(); };
  // Of equal keys the first stands, so members go in from the strongest: the last written, then those merged.
  members_.clear();
  for (size_t i = end; i > frame.first; i -= 2) {
    if (stack_[i - 2].raw() != &merge_marker) members_.push_back({stack_[i - 2], stack_[i - 1]});
  }
  const bool merges = 2 * members_.size() != end - frame.first;
  sort_members();
  auto repeated = std::adjacent_find(members_.begin(), members_.end(), same_key);
  const bool repeats = repeated != members_.end();
  for (; is_whole && repeated != members_.end();
       repeated = std::adjacent_find(repeated + 1, members_.end(), same_key)) {
    sink_.repeated_key(repeated->key, frames_.size() == 1);
  }
  if (merges) {
    for (size_t i = frame.first; i < end; i += 2) {
      if (stack_[i].raw() == &merge_marker) merge(stack_[i + 1], frame.line);
    }
    sort_members();
  }
  if (repeats || merges) members_.erase(std::unique(members_.begin(), members_.end(), same_key), members_.end());
  std::erase_if(members_, [](const Member& member) { return !member.value; });

  Value made;
  const hoist_value** next = make_container(HOIST_TYPE_OBJECT, members_.size(), frame.line, made);
  for (const auto [key, value] : members_) {
    *next++ = key.raw();
    *next++ = value.raw();
  }
  return made;
}

void TreeBuilder::merge(Value merged, uint32_t line) {
  const auto take = [&](Value object) {
    if (object && !object.is_object()) source_.fail(line, "<< takes a mapping, or a list of mappings");
    members_.insert(members_.end(), object.members().begin(), object.members().end());
  };
  if (!merged.is_array()) take(merged);
  for (const Value object : merged.items()) take(object);
}

void TreeBuilder::sort_members() {
  constexpr size_t few = 32;
  const auto by_key = [](const Member& a, const Member& b) { return a.key.text() < b.key.text(); };
  if (members_.size() > few) return std::stable_sort(members_.begin(), members_.end(), by_key);
  // std::stable_sort allocates, which costs more than sorting a few.
  for (auto next = members_.begin(); next != members_.end(); ++next) {
    std::rotate(std::upper_bound(members_.begin(), next, *next, by_key), next, next + 1);
  }
}

}  // namespace hoist::document
