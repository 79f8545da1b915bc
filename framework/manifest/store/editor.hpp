#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "model/field_set.hpp"
#include "model/value_pool.hpp"

namespace hoist::manifest {

/// Two interned values as one key.
inline uint64_t key_of(Value first, Value second) { return uint64_t{first.id()} << 32U | second.id(); }

/// Makes interned values: from transient ones, from parts, and as changed copies. A transient value is one that the
/// parser made, and lasts only while its document is being read.
class Editor {
 public:
  using Path = std::initializer_list<std::string_view>;
  struct Entry {
    std::string_view key;
    Value value;
  };

  explicit Editor(model::ValuePool& pool) : pool_(pool) {}

  model::ValuePool& pool() { return pool_; }

  /// Interns `fields` of a transient value, as FieldSet::project would leave them, but without null elements.
  /// `except` is a key within `transient`, whose member is left out.
  Value import(Value transient, const model::FieldSet& fields, Value except = {});

  Value text(std::string_view text) { return pool_.string(text); }
  /// Null if `text` is empty, which to Kubernetes is the same as absent.
  Value name(std::string_view text) { return text.empty() ? Value() : pool_.string(text); }
  Value object(std::initializer_list<Entry> entries);
  Value array(std::initializer_list<Value> items) { return pool_.array(items); }

  Value set(Value object, Path path, Value value);
  /// Sets text where there is none, or only "".
  Value set_default(Value object, Path path, std::string_view text);
  /// `object` with those members of `defaults` that it lacks.
  Value fill(Value object, Value defaults);
  /// `object` with `changes` laid over it, as by a JSON merge patch: objects are merged, and all else is replaced.
  Value patch(Value object, Value changes);
  /// `array` with those of `more` that it lacks at its end.
  Value add(Value array, const std::vector<Value>& more);

  /// `object` with each element of the array at `path` replaced by `change(element)`.
  template <class Change>
  Value each(Value object, Path path, Change change) {
    const Value before = at(object, path);
    if (before.empty()) return object;
    std::vector<Value> items;
    for (const Value item : before.items()) items.push_back(change(item));
    return set(object, path, pool_.array(items));
  }

  static Value at(Value object, Path path);

 private:
  model::ValuePool& pool_;
  std::vector<Value> items_;
  std::vector<Member> members_;
};

}  // namespace hoist::manifest
