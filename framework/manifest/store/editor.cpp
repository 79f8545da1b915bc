#include "manifest/store/editor.hpp"

#include <unordered_set>

namespace hoist::manifest {

Value Editor::import(Value transient, const model::FieldSet& fields, Value except) {
  if (transient.is_array()) {
    const size_t first = items_.size();
    for (const Value item : transient.items()) {
      if (!item) continue;
      const Value kept = import(item, fields, except);
      items_.push_back(kept);
    }
    const Value array = pool_.array(std::span(items_).subspan(first));
    items_.resize(first);
    return array;
  }
  if (fields.whole() && !transient.is_object()) {
    if (transient.is_string()) return pool_.string(transient.text());
    return pool_.copy(transient);
  }
  const size_t first = members_.size();
  for (const auto [key, member] : transient.members()) {
    const model::FieldSet* below = key == except ? nullptr : fields.below(key.text());
    if (below == nullptr) continue;
    const Value kept = import(member, *below, except);
    if (below->whole() || !kept.empty()) members_.push_back({pool_.string(key.text()), kept});
  }
  const Value object = pool_.object(std::span(members_).subspan(first));
  members_.resize(first);
  return object;
}

Value Editor::object(std::initializer_list<Entry> entries) {
  std::vector<Member> members;
  for (const auto& [key, value] : entries) members.push_back({text(key), value});
  return pool_.object(members);
}

Value Editor::at(Value object, Path path) {
  for (const std::string_view key : path) object = object[key];
  return object;
}

Value Editor::set(Value object, Path path, Value value) {
  return at(object, path) == value ? object : pool_.with(object, path, value);
}

Value Editor::set_default(Value object, Path path, std::string_view text) {
  return at(object, path).text().empty() ? pool_.with(object, path, pool_.string(text)) : object;
}

Value Editor::fill(Value object, Value defaults) {
  if (defaults.empty()) return object;
  std::vector<Member> members(defaults.members().begin(), defaults.members().end());
  members.insert(members.end(), object.members().begin(), object.members().end());
  return pool_.object(members);
}

Value Editor::patch(Value object, Value changes) {
  if (!changes.is_object()) return changes ? changes : object;
  for (const auto [key, change] : changes.members()) object = set(object, {key.text()}, patch(object[key], change));
  return object;
}

Value Editor::add(Value array, const std::vector<Value>& more) {
  if (more.empty()) return array;
  std::vector<Value> items(array.items().begin(), array.items().end());
  std::unordered_set<Value> present(items.begin(), items.end());
  for (const Value item : more) {
    if (present.insert(item).second) items.push_back(item);
  }
  return pool_.array(items);
}

}  // namespace hoist::manifest
