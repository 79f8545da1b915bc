#include "engine/batch/replica_groups.hpp"

#include <map>
#include <unordered_set>
#include <utility>

namespace hoist::engine {
namespace {

/// Adds `value` and all that it contains, keys included. A value that is there already is not walked again.
void add_tree(Value value, std::unordered_set<Value>& values) {
  if (!values.insert(value).second) return;
  for (const Value item : value.items()) add_tree(item, values);
  for (const auto [key, member] : value.members()) {
    values.insert(key);
    add_tree(member, values);
  }
}

/// The pod's fields in a row, without the labels that only number it, and without its status, which has the names
/// of the claims that were made for it.
void list_fields(Value body, Value name, const std::unordered_set<Value>& mentioned, std::vector<Value>& fields) {
  const auto add = [&fields](Value object, const auto& counts) {
    for (const Member member : object.members()) {
      if (counts(member)) fields.insert(fields.end(), {member.key, member.value});
    }
  };
  fields.clear();
  add(body, [](Member field) { return field.key != "metadata" && field.key != "status"; });
  add(body["metadata"], [](Member field) { return field.key != "labels"; });
  add(body["metadata"]["labels"], [&](Member label) {
    const bool numbers_the_pod = label.value == name || label.value.integer();
    return !numbers_the_pod || (mentioned.contains(label.key) && mentioned.contains(label.value));
  });
}

}  // namespace

std::vector<uint32_t> replica_groups_of(const model::Cluster& cluster, std::span<const PodId> pods) {
  const auto body_of = [&](PodId pod) { return cluster.body(cluster.pod(pod).template_id); };
  std::unordered_set<Value> mentioned;
  Value last_body;
  for (const PodId pod : pods) {
    if (std::exchange(last_body, body_of(pod)) != body_of(pod)) add_tree(last_body["spec"], mentioned);
  }

  std::vector<uint32_t> groups;
  groups.reserve(pods.size());
  std::pair<int32_t, std::vector<Value>> key;  // the priority and the fields
  std::map<decltype(key), uint32_t> numbers;
  for (const PodId pod : pods) {
    const hoist_pod& state = cluster.pod(pod).abi;
    if (!groups.empty() && body_of(pod) == last_body && state.priority == key.first) {
      groups.push_back(groups.back());
      continue;
    }
    last_body = body_of(pod);
    key.first = state.priority;
    list_fields(last_body, Value(state.name), mentioned, key.second);
    groups.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  return groups;
}

}  // namespace hoist::engine
