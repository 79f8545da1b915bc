#include "manifest/controllers/apply_merge.hpp"

#include <algorithm>
#include <map>

#include "manifest/decode/digests.hpp"

namespace hoist::manifest {
namespace {

/// The same field in the live object, in the manifest, in the manifest's digests and in the last apply's digests.
struct Versions {
  Value live;
  Value given;
  Value given_digests;
  Value last;
};

class Merger {
 public:
  /// `of_digests` says that the live object and the manifest are digests too.
  Merger(Editor& editor, bool of_digests) : editor_(editor), of_digests_(of_digests) {}

  Value merge(const Versions& field, std::string_view name) {
    if (!field.given_digests) return field.last ? Value() : field.live;
    if (field.live.is_object() && field.given_digests.is_object()) return merge_objects(field);
    if (field.live.is_array() && field.given_digests.is_array()) return merge_lists(field, name);
    return field.given;
  }

 private:
  /// The digest of an element's merge key, and how many earlier elements have the same one.
  using Identity = std::pair<std::string, size_t>;

  struct List {
    Value operator[](const Identity& identity) const {
      const auto found = elements.find(identity);
      return found != elements.end() ? found->second : Value();
    }

    std::vector<Identity> order;
    std::map<Identity, Value> elements;
  };

  Value merge_objects(const Versions& field) {
    const Value both = editor_.fill(field.given, field.live);
    std::vector<Member> members;
    for (const auto [key, value] : both.members()) {
      const std::string hash = of_digests_ ? std::string(key.text()) : digest(key.text());
      members.push_back(
          {key, merge({field.live[key], field.given[key], field.given_digests[hash], field.last[hash]}, key.text())});
    }
    return editor_.pool().object(members);
  }

  static List index(Value list, std::string_view name, bool is_digests) {
    List indexed;
    std::map<std::string, size_t> seen;
    for (const Value item : list.items()) {
      const std::string key = is_digests ? std::string(item["#"].text()) : digest(item[merge_key_of(name)].text());
      indexed.elements.emplace(indexed.order.emplace_back(key, seen[key]++), item);
    }
    return indexed;
  }

  /// The manifest's elements come in the manifest's order. An element that only the live object has keeps its position.
  Value merge_lists(const Versions& field, std::string_view name) {
    const List live = index(field.live, name, of_digests_);
    const List given = index(field.given, name, of_digests_);
    const List given_digests = index(field.given_digests, name, true);
    const List last = index(field.last, name, true);

    std::vector<Value> items;
    auto next = given.order.begin();
    const auto take_next = [&] {
      items.push_back(merge({live[*next], given[*next], given_digests[*next], last[*next]}, ""));
      ++next;
    };
    for (const Identity& identity : live.order) {
      if (given[identity]) {
        take_next();
      } else if (!last[identity]) {
        items.push_back(live[identity]);
      }
    }
    while (next != given.order.end()) take_next();
    return editor_.pool().array(items);
  }

  Editor& editor_;
  bool of_digests_;
};

}  // namespace

Value merge_digests(Editor& editor, Value live_digests, Value given_digests, Value last) {
  return Merger(editor, true).merge({live_digests, given_digests, given_digests, last}, "");
}

Value merge_fields(Editor& editor, Value live, Value given, Value given_digests, Value last) {
  return Merger(editor, false).merge({live, given, given_digests, last}, "");
}

Value as_last_applied(Editor& editor, Value live_digests) {
  const std::string pod = digest("template");
  const std::string metadata = digest("metadata");
  const std::string annotations = digest("annotations");
  const Value others =
      editor.set(live_digests[pod][metadata][annotations], {digest("kubectl.kubernetes.io/restartedAt")}, {});
  const Value last = editor.set(live_digests, {pod, metadata, annotations}, others.empty() ? Value() : others);
  return editor.set(last, {digest("replicas")}, {});
}

}  // namespace hoist::manifest
