#include "model/value_pool.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace hoist::model {
namespace {

bool is_scalar(uint32_t type) { return type != HOIST_TYPE_ARRAY && type != HOIST_TYPE_OBJECT; }

/// The text or the items follow the value in memory.
const char* content_of(const hoist_value* value) { return reinterpret_cast<const char*>(value + 1); }

}  // namespace

ValuePool::ValuePool() : slots_(1024), by_id_(1) {}

Value ValuePool::number(int64_t number) { return scalar(HOIST_TYPE_NUMBER, std::to_string(number)); }

Value ValuePool::scalar(uint32_t type, std::string_view text) {
  return intern(type, text.size(), std::as_bytes(std::span(text)));
}

Value ValuePool::array(std::span<const Value> items) {
  return intern(HOIST_TYPE_ARRAY, items.size(), std::as_bytes(items));
}

Value ValuePool::object(std::span<Member> members) {
  const auto by_key = [](const Member& a, const Member& b) {
    // Most keys differ in their first byte, which saves a call.
    const auto first = [](Value key) { return key.text().empty() ? 0 : static_cast<uint8_t>(key.text()[0]); };
    return first(a.key) != first(b.key) ? first(a.key) < first(b.key) : a.key.text() < b.key.text();
  };
  if (!std::is_sorted(members.begin(), members.end(), by_key)) std::stable_sort(members.begin(), members.end(), by_key);
  flattened_.clear();
  for (size_t i = 0; i < members.size(); ++i) {
    const bool replaced = i + 1 < members.size() && members[i + 1].key == members[i].key;
    if (members[i].value && !replaced) flattened_.insert(flattened_.end(), {members[i].key, members[i].value});
  }
  return intern(HOIST_TYPE_OBJECT, flattened_.size() / 2, std::as_bytes(std::span(flattened_)));
}

Value ValuePool::with(Value object, std::span<const std::string_view> path, Value value) {
  if (path.empty()) return value;
  const Value before = object[path.front()];
  if (!before && !value) return object;
  std::vector<Member> members(object.members().begin(), object.members().end());
  members.push_back({string(path.front()), with(before, path.subspan(1), value)});
  return this->object(members);
}

Value ValuePool::copy(Value foreign) {
  if (foreign.is_array()) {
    std::vector<Value> items;
    for (const Value item : foreign.items()) items.push_back(copy(item));
    return array(items);
  }
  if (foreign.is_object()) {
    std::vector<Member> members;
    for (const auto [key, value] : foreign.members()) members.push_back({copy(key), copy(value)});
    return object(members);
  }
  return foreign ? scalar(foreign.type(), foreign.text()) : Value();
}

Value ValuePool::intern(uint32_t type, size_t count, std::span<const std::byte> content) {
  const std::string_view bytes(reinterpret_cast<const char*>(content.data()), content.size());
  const auto hash = static_cast<uint32_t>(std::hash<std::string_view>{}(bytes) + type);
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  for (; slots_[slot].id != 0; slot = (slot + 1) & mask) {
    if (slots_[slot].hash != hash) continue;
    const hoist_value* known = by_id_[slots_[slot].id];
    if (known->type == type && known->count == count && std::string_view(content_of(known), bytes.size()) == bytes) {
      return Value(known);
    }
  }

  const size_t size = sizeof(hoist_value) + content.size() + (is_scalar(type) ? 1 : 0);
  auto* made = static_cast<hoist_value*>(arena_.allocate(size, alignof(hoist_value)));
  auto* tail = reinterpret_cast<char*>(made + 1);
  std::copy(bytes.begin(), bytes.end(), tail);
  *made = {type, static_cast<uint32_t>(by_id_.size()), static_cast<uint32_t>(count), hash, nullptr, nullptr};
  if (is_scalar(type)) {
    tail[bytes.size()] = '\0';
    made->text = tail;
  } else {
    made->items = reinterpret_cast<const hoist_value* const*>(tail);
  }
  bytes_ += size;
  by_id_.push_back(made);
  slots_[slot] = {hash, made->id};
  if (2 * by_id_.size() > slots_.size()) grow();
  return Value(made);
}

void ValuePool::grow() {
  std::vector<Slot> larger(2 * slots_.size());
  const size_t mask = larger.size() - 1;
  for (const Slot taken : slots_) {
    if (taken.id == 0) continue;
    size_t slot = taken.hash & mask;
    while (larger[slot].id != 0) slot = (slot + 1) & mask;
    larger[slot] = taken;
  }
  slots_ = std::move(larger);
}

}  // namespace hoist::model
