#include "model/field_set.hpp"

#include <algorithm>

#include "model/input_error.hpp"

namespace hoist::model {

std::vector<std::string_view> split_path(std::string_view path) {
  std::vector<std::string_view> keys;
  std::string_view rest = path;
  do {
    const bool bracketed = rest.starts_with('[');
    if (bracketed || (!keys.empty() && rest.starts_with('.'))) rest.remove_prefix(1);
    const size_t end = bracketed ? rest.find(']') : std::min(rest.find_first_of(".["), rest.size());
    if (end == 0 || end == std::string_view::npos) {
      throw InputError("\"" + std::string(path) + "\" is not a field path such as metadata.labels[example.com/key]");
    }
    keys.push_back(rest.substr(0, end));
    rest.remove_prefix(end + (bracketed ? 1 : 0));
  } while (!rest.empty());
  return keys;
}

FieldSet& FieldSet::child(std::string_view key) {
  for (Child& known : children_) {
    if (known.key == key) return known.fields;
  }
  return children_.emplace_back(Child{std::string(key), {}}).fields;
}

void FieldSet::add(std::string_view path) {
  FieldSet* at = this;
  for (const std::string_view key : split_path(path)) at = &at->child(key);
  at->whole_ = true;
}

void FieldSet::merge(const FieldSet& other) {
  whole_ = whole_ || other.whole_;
  for (const Child& theirs : other.children_) child(theirs.key).merge(theirs.fields);
}

const FieldSet* FieldSet::below(std::string_view key) const {
  if (whole_) return this;
  for (const Child& known : children_) {
    if (known.key == key) return &known.fields;
  }
  return nullptr;
}

bool FieldSet::covers(const FieldSet& other) const {
  if (whole_ || other.whole_) return whole_;
  return std::all_of(other.children_.begin(), other.children_.end(), [this](const Child& theirs) {
    const FieldSet* ours = below(theirs.key);
    return ours != nullptr && ours->covers(theirs.fields);
  });
}

std::vector<std::string> FieldSet::paths() const {
  std::vector<std::string> paths;
  for (const auto& [key, fields] : children_) {
    const std::string head = key.find_first_of("./") == std::string::npos ? key : "[" + key + "]";
    if (fields.whole_) {
      paths.push_back(head);
      continue;
    }
    for (const std::string& tail : fields.paths()) {
      paths.push_back(head);
      paths.back().append(tail.starts_with('[') ? "" : ".").append(tail);
    }
  }
  return paths;
}

Value FieldSet::project(ValuePool& pool, Value value) const {
  if (whole_) return value;
  if (value.is_array()) {
    std::vector<Value> items;
    items.reserve(value.size());
    for (const Value item : value.items()) items.push_back(project(pool, item));
    return pool.array(items);
  }
  std::vector<Member> kept;
  for (const auto [key, member] : value.members()) {
    const FieldSet* fields = below(key.text());
    if (fields == nullptr) continue;
    const Value part = fields->project(pool, member);
    if (fields->whole_ || !part.empty()) kept.push_back({key, part});
  }
  return pool.object(kept);
}

void Interest::merge(const Interest& other) {
  pod.merge(other.pod);
  node.merge(other.node);
  for (const auto& [kind, fields] : other.objects) {
    // A kind stays narrowed only if all who read it narrow it.
    const auto names = other.only_names.find(kind);
    if (names == other.only_names.end()) {
      only_names.erase(kind);
    } else if (!objects.contains(kind) || only_names.contains(kind)) {
      only_names[kind].insert(names->second.begin(), names->second.end());
    }
    objects[kind].merge(fields);
  }
}

bool Interest::watches(const Kind& kind, std::string_view name) const {
  const auto names = only_names.find(kind);
  return names == only_names.end() || names->second.contains(name);
}

bool Interest::covers(const Interest& other) const {
  const auto covers_kind = [&](const auto& theirs) {
    const auto ours = objects.find(theirs.first);
    if (ours == objects.end() || !ours->second.covers(theirs.second)) return false;
    const auto names = other.only_names.find(theirs.first);
    if (names == other.only_names.end()) return !only_names.contains(theirs.first);
    return std::ranges::all_of(names->second, [&](const std::string& name) { return watches(theirs.first, name); });
  };
  return pod.covers(other.pod) && node.covers(other.node) && std::ranges::all_of(other.objects, covers_kind);
}

}  // namespace hoist::model
