#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/value_pool.hpp"

namespace hoist::model {

/// The keys of a path such as "metadata.annotations[example.com/size]". Throws InputError if it is malformed.
std::vector<std::string_view> split_path(std::string_view path);

/// Paths into an object, as a tree. They pass through arrays.
class FieldSet {
 public:
  void add(std::string_view path);
  void merge(const FieldSet& other);

  bool empty() const { return !whole_ && children_.empty(); }
  /// All that lies here and below is in the set.
  bool whole() const { return whole_; }
  /// The part of the set below `key`, or null if there is none.
  const FieldSet* below(std::string_view key) const;
  bool covers(const FieldSet& other) const;
  std::vector<std::string> paths() const;

  /// `value` with only the fields of the set. Members that this leaves empty go too, so that objects which differ
  /// elsewhere come out equal. Array elements keep their places.
  Value project(ValuePool& pool, Value value) const;

 private:
  struct Child;
  FieldSet& child(std::string_view key);

  bool whole_ = false;
  std::vector<Child> children_;
};

struct FieldSet::Child {
  std::string key;
  FieldSet fields;
};

/// A kind of object, such as {"policy/v1", "PodDisruptionBudget"}.
struct Kind {
  std::string api_version;
  std::string name;

  auto operator<=>(const Kind&) const = default;
};

/// All that some plugins read.
struct Interest {
  FieldSet pod;
  FieldSet node;
  std::map<Kind, FieldSet> objects;
  /// The kinds of which only the objects with these names are read, in any namespace.
  std::map<Kind, std::set<std::string, std::less<>>> only_names;

  /// For a kind in `objects`: the object of this name is read.
  bool watches(const Kind& kind, std::string_view name) const;
  void merge(const Interest& other);
  bool covers(const Interest& other) const;
};

}  // namespace hoist::model
