#pragma once

#include <hoist/ids.hpp>
#include <hoist/label_selector.hpp>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hoist {

/// Selects pods by their labels, in namespaces that are listed or whose own labels match.
struct PodSelector {
  LabelSelector labels;
  std::vector<Value> spaces;
  LabelSelector space_labels{};

  bool operator<(const PodSelector& other) const {
    if (labels != other.labels) return labels < other.labels;
    return spaces != other.spaces ? spaces < other.spaces : space_labels < other.space_labels;
  }
};

/// Keeps track of which pods match which selectors, as pods and selectors arrive. Pods with the same namespace and
/// labels form a Group, and selectors that must all match form a Query. A new group is compared only with the queries
/// that could match its namespace and one of its labels, and a new query only with such groups.
///
/// Each query carries a `Books`, which is whatever state the caller wants to keep for that query, such as counts by
/// zone. Groups and queries keep their addresses, and are never removed.
template <class Books>
class PodIndex {
 public:
  struct Query;
  struct Group {
    Value space;
    Value labels;
    std::vector<Query*> queries{};        ///< the queries that match this group
    std::vector<PodId> pods{};            ///< the group's pods that are on a node
    int32_t lowest_priority = INT32_MAX;  ///< of all pods that the group ever had
  };
  struct Query {
    const std::vector<PodSelector>* selectors = nullptr;  ///< all must match
    std::vector<Group*> groups{};
    Books books{};
  };

  Group& group(Value space, Value labels) {
    const auto [entry, added] = groups_.try_emplace(pair(space, labels), Group{space, labels});
    Group& group = entry->second;
    if (!added) return group;
    all_groups_.push_back(&group);
    file(group, space);
    if (files_across_spaces_) file(group, {});
    return group;
  }

  Query& query(std::vector<PodSelector> selectors) {
    const auto [entry, added] = queries_.try_emplace(std::move(selectors));
    Query& query = entry->second;
    if (!added) return query;
    query.selectors = &entry->first;
    const auto is_null = [](const PodSelector& each) { return each.labels.is_null(); };
    if (std::any_of(entry->first.begin(), entry->first.end(), is_null)) return query;
    const auto reads_spaces = [](const PodSelector& each) { return !each.space_labels.requirements().empty(); };
    if (std::any_of(entry->first.begin(), entry->first.end(), reads_spaces)) reading_spaces_.push_back(&query);

    const auto is_confined = [](const PodSelector& each) { return each.space_labels.is_null(); };
    if (const auto confined = std::find_if(entry->first.begin(), entry->first.end(), is_confined);
        confined != entry->first.end()) {
      for (auto space = confined->spaces.begin(); space != confined->spaces.end(); ++space) {
        if (std::find(confined->spaces.begin(), space, *space) == space) file(query, *space);
      }
      return query;
    }
    if (!std::exchange(files_across_spaces_, true)) {
      for (Group* group : all_groups_) file(*group, {});
    }
    file(query, {});
    return query;
  }

  static bool matches(const Query& query, const Group& group) {
    return std::find(group.queries.begin(), group.queries.end(), &query) != group.queries.end();
  }

  /// Notes that a pod came to a node, or left it. The priority matters only to `for_each_pod_below`.
  void update(Group& group, PodId pod, NodeId node, bool added, int32_t priority = INT32_MIN) {
    if (places_.size() <= index(pod)) places_.resize(index(pod) + 1);
    if (added) {
      places_[index(pod)] = {node, static_cast<uint32_t>(group.pods.size()), priority};
      group.lowest_priority = std::min(group.lowest_priority, priority);
      group.pods.push_back(pod);
      return;
    }
    const uint32_t position = places_[index(pod)].position;
    group.pods[position] = group.pods.back();
    places_[index(group.pods[position])].position = position;
    group.pods.pop_back();
  }

  /// Calls `visit(node)` once for each pod that matches.
  template <class Visit>
  void for_each_pod(const Query& query, const Visit& visit) const {
    for (const Group* group : query.groups) {
      for (const PodId pod : group->pods) visit(places_[index(pod)].node);
    }
  }

  /// The same, for the pods of a lower priority than this one.
  template <class Visit>
  void for_each_pod_below(const Query& query, int32_t priority, const Visit& visit) const {
    for (const Group* group : query.groups) {
      if (group->lowest_priority >= priority) continue;
      for (const PodId pod : group->pods) {
        if (places_[index(pod)].priority < priority) visit(places_[index(pod)].node);
      }
    }
  }

  /// Sets a namespace's labels. Calls `changed(query, node, delta)` for each pod that starts or stops matching a query
  /// as a result.
  template <class Changed>
  void set_space_labels(Value space, Value labels, const Changed& changed) {
    if (std::exchange(space_labels_[space], labels) == labels || reading_spaces_.empty()) return;
    for (Group* group : all_groups_) {
      if (group->space != space) continue;
      for (Query* query : reading_spaces_) {
        const bool matched = matches(*query, *group);
        if (matched == evaluate(*query, *group)) continue;
        std::erase(query->groups, group);
        std::erase(group->queries, query);
        link_if_matching(*query, *group);
        for (const PodId pod : group->pods) changed(*query, places_[index(pod)].node, matched ? -1 : 1);
      }
    }
  }

 private:
  struct Bucket {
    std::vector<Group*> groups;
    std::vector<Query*> queries;
  };
  struct Place {
    NodeId node = no_node;
    uint32_t position = 0;
    int32_t priority = 0;
  };
  /// A label within a namespace. A null namespace stands for all, and a null key and value for any labels.
  struct Address {
    bool operator==(const Address&) const = default;
    size_t operator()(const Address& each) const { return each.label * 0x9E3779B97F4A7C15U + each.space.id(); }

    Value space;
    uint64_t label = 0;
  };

  static uint64_t pair(Value a, Value b) { return uint64_t{a.id()} << 32 | b.id(); }

  void file(Group& group, Value space) {
    const auto add = [&](uint64_t label) {
      Bucket& bucket = buckets_[{space, label}];
      bucket.groups.push_back(&group);
      for (Query* query : bucket.queries) link_if_matching(*query, group);
    };
    add(0);
    for (const auto [key, value] : group.labels.members()) add(pair(key, value));
  }

  void file(Query& query, Value space) {
    const auto add = [&](uint64_t label) {
      Bucket& bucket = buckets_[{space, label}];
      if (!bucket.queries.empty() && bucket.queries.back() == &query) return;  // a value listed twice
      bucket.queries.push_back(&query);
      for (Group* group : bucket.groups) link_if_matching(query, *group);
    };
    const Requirement* anchor = rarest_label(*query.selectors, space);
    if (anchor == nullptr) return add(0);
    for (const Value value : anchor->values) add(pair(anchor->key, value));
  }

  /// Among the labels that a pod must have to match, the one that the fewest groups and queries share so far.
  const Requirement* rarest_label(const std::vector<PodSelector>& selectors, Value space) const {
    const Requirement* rarest = nullptr;
    size_t least = SIZE_MAX;
    for (const PodSelector& selector : selectors) {
      for (const Requirement& requirement : selector.labels.requirements()) {
        if (requirement.op != Requirement::Operator::in) continue;
        size_t count = 0;
        for (const Value value : requirement.values) {
          const auto bucket = buckets_.find({space, pair(requirement.key, value)});
          if (bucket != buckets_.end()) count += bucket->second.groups.size() + bucket->second.queries.size();
        }
        if (count < least) std::tie(least, rarest) = std::pair(count, &requirement);
      }
    }
    return rarest;
  }

  bool evaluate(const Query& query, const Group& group) const {
    return std::all_of(query.selectors->begin(), query.selectors->end(), [&](const PodSelector& each) {
      const bool listed = std::find(each.spaces.begin(), each.spaces.end(), group.space) != each.spaces.end();
      return (listed || space_matches(each.space_labels, group.space)) && each.labels.matches(group.labels);
    });
  }

  bool space_matches(const LabelSelector& selector, Value space) const {
    if (selector.is_null()) return false;
    const auto known = space_labels_.find(space);
    return selector.matches(known == space_labels_.end() ? Value() : known->second);
  }

  void link_if_matching(Query& query, Group& group) {
    if (!evaluate(query, group)) return;
    query.groups.push_back(&group);
    group.queries.push_back(&query);
  }

  std::unordered_map<uint64_t, Group> groups_;
  std::vector<Group*> all_groups_;
  std::map<std::vector<PodSelector>, Query> queries_;
  std::vector<Query*> reading_spaces_;
  std::unordered_map<Address, Bucket, Address> buckets_;
  bool files_across_spaces_ = false;  ///< from the first query that selects namespaces by their labels
  std::unordered_map<Value, Value> space_labels_;
  std::vector<Place> places_;
};

}  // namespace hoist
