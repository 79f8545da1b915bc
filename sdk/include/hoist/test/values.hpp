#pragma once

#include <algorithm>
#include <hoist/value.hpp>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

/// Interned values for the test kit. They last as long as the program, and are made on one thread.
namespace hoist::test::detail {

using Items = std::vector<const hoist_value*>;
using Members = std::map<std::string, Value>;
using Path = std::vector<std::string>;

inline Value intern(uint32_t type, std::string_view text, const Items& items = {}) {
  static std::map<std::tuple<uint32_t, std::string, Items>, hoist_value> pool;
  const auto [entry, added] = pool.try_emplace({type, std::string(text), items});
  hoist_value& value = entry->second;
  if (!added) return Value(&value);

  value.type = type;
  value.id = static_cast<uint32_t>(pool.size());
  if (type == HOIST_TYPE_ARRAY || type == HOIST_TYPE_OBJECT) {
    value.count = static_cast<uint32_t>(type == HOIST_TYPE_ARRAY ? items.size() : items.size() / 2);
    value.items = std::get<Items>(entry->first).data();
  } else {
    value.count = static_cast<uint32_t>(text.size());
    value.text = std::get<std::string>(entry->first).c_str();
  }
  return Value(&value);
}

inline Value make_string(std::string_view text) { return intern(HOIST_TYPE_STRING, text); }
inline Value make_array(const Items& items) { return intern(HOIST_TYPE_ARRAY, "", items); }

/// Null members are left out.
inline Value make_object(const Members& members) {
  Items items;
  for (const auto& [key, value] : members) {
    if (value) items.insert(items.end(), {make_string(key).raw(), value.raw()});
  }
  return intern(HOIST_TYPE_OBJECT, "", items);
}

/// `value` with each number and boolean replaced by the string of its text.
inline Value scalars_as_strings(Value value) {
  if (value.is_number() || value.is_boolean()) return make_string(value.text());
  Items items;
  for (const Value item : value.items()) items.push_back(scalars_as_strings(item).raw());
  Members members;
  for (const Member member : value.members())
    members[std::string(member.key.text())] = scalars_as_strings(member.value);
  if (value.is_array()) return make_array(items);
  return value.is_object() ? make_object(members) : value;
}

/// The keys of a path such as "metadata.labels[example.com/key]".
inline Path split_path(std::string_view path) {
  Path keys;
  while (!path.empty()) {
    const bool bracketed = path.front() == '[';
    if (bracketed || path.front() == '.') path.remove_prefix(1);
    const std::string_view key = path.substr(0, path.find_first_of(bracketed ? "]" : ".["));
    keys.emplace_back(key);
    path.remove_prefix(std::min(path.size(), key.size() + (bracketed ? 1 : 0)));
  }
  return keys;
}

/// `object` with `value` at `path`.
inline Value with(Value object, std::span<const std::string> path, Value value) {
  if (path.empty()) return value;
  Members members;
  for (const Member member : object.members()) members[std::string(member.key.text())] = member.value;
  members[path.front()] = with(object[path.front()], path.subspan(1), value);
  return make_object(members);
}

/// `value` with only what lies on or below `paths`, as the host shows it to a plugin that declared them.
inline Value project(Value value, const std::vector<Path>& paths) {
  if (value.is_array()) {
    Items items;
    for (const Value item : value.items()) items.push_back(project(item, paths).raw());
    return make_array(items);
  }
  Members kept;
  for (const Member member : value.members()) {
    std::vector<Path> below;
    for (const Path& path : paths) {
      if (member.key == path.front()) below.emplace_back(path.begin() + 1, path.end());
    }
    const bool whole = std::find(below.begin(), below.end(), Path()) != below.end();
    const Value part = whole ? member.value : below.empty() ? Value() : project(member.value, below);
    if (whole || !part.empty()) kept[std::string(member.key.text())] = part;
  }
  return make_object(kept);
}

}  // namespace hoist::test::detail
