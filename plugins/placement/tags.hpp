#pragma once

#include <deque>
#include <hoist/constraint_language.hpp>
#include <hoist/domain_counts.hpp>
#include <hoist/events.hpp>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace hoist::placement {

inline constexpr std::string_view tags_key = "hoist.dev/tags";
inline constexpr std::string_view tags_path = "metadata.annotations[hoist.dev/tags]";

/// The distinct items of a comma-separated list, without the blanks around them.
inline std::vector<Value> split_tags(const Cluster& cluster, std::string_view list) {
  std::vector<Value> tags;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
    const size_t first = item.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) continue;
    tags.push_back(cluster.string(item.substr(first, item.find_last_not_of(" \t\r\n") + 1 - first)));
  }
  std::sort(tags.begin(), tags.end());
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  return tags;
}

/// The pods of one application that have the same tags.
struct TaggedPods {
  Value application;
  std::vector<Value> application_tags;
  std::vector<DomainCounts*> counters{};  ///< the counters that include these pods
  std::unordered_map<NodeId, int32_t> by_node{};
};

/// Live counts of tagged pods, for each tag, namespace and scope that some constraint names.
class TagCounts {
 public:
  explicit TagCounts(Cluster cluster) : topologies_(cluster) {}

  /// The results of `add_tagged` and `counter` keep their addresses.
  TaggedPods& add_tagged(Value application, std::vector<Value> application_tags, const std::vector<Value>& tags) {
    TaggedPods& tagged = tagged_.emplace_back(TaggedPods{application, std::move(application_tags)});
    for (const Value tag : tags) {
      PerTag& per_tag = by_tag_[tag];
      per_tag.tagged.push_back(&tagged);
      for (auto& [key, counts] : per_tag.counters) {
        if (matches(key, tagged)) tagged.counters.push_back(&counts);
      }
    }
    return tagged;
  }

  /// `owner` is the application, or the application tag, that `whose` refers to. A null `scope` is the node.
  DomainCounts& counter(Value tag, Whose whose, Value owner, Value scope) {
    PerTag& per_tag = by_tag_[tag];
    const auto [entry, is_new] = per_tag.counters.try_emplace({whose, owner, scope}, topologies_[scope]);
    if (!is_new) return entry->second;
    for (TaggedPods* tagged : per_tag.tagged) {
      if (!matches(entry->first, *tagged)) continue;
      tagged->counters.push_back(&entry->second);
      for (const auto& [node, count] : tagged->by_node) entry->second.add(node, count);
    }
    return entry->second;
  }

  static void count(const PodEvent& event, TaggedPods& tagged) {
    // A counter may be made in the middle of a trial, so this list follows trials too.
    if ((tagged.by_node[event.node] += event.delta()) == 0) tagged.by_node.erase(event.node);
    for (DomainCounts* counts : tagged.counters) counts->add(event.node, event.delta());
  }

 private:
  using Key = std::tuple<Whose, Value, Value>;
  struct PerTag {
    std::vector<TaggedPods*> tagged;
    std::map<Key, DomainCounts> counters;
  };

  static bool matches(const Key& key, const TaggedPods& tagged) {
    const Value owner = std::get<1>(key);
    switch (std::get<0>(key)) {
      case Whose::all:
        return true;
      case Whose::not_self:
        return tagged.application != owner;
      case Whose::app_tag:
        return std::binary_search(tagged.application_tags.begin(), tagged.application_tags.end(), owner);
      default:
        return tagged.application == owner;
    }
  }

  Topologies topologies_;
  std::deque<TaggedPods> tagged_;
  std::map<Value, PerTag> by_tag_;
};

}  // namespace hoist::placement
