#include "manifest/store/store.hpp"

namespace hoist::manifest {
namespace {

/// The record that has `key`, or null after `record` was added under it.
template <class Record, class Index, class Key>
Record* earlier_or_add(std::deque<Record>& records, Index& index, Key key, const Record& record) {
  const auto [entry, is_new] = index.try_emplace(key, static_cast<uint32_t>(records.size()));
  if (!is_new) return &records[entry->second];
  records.push_back(record);
  return nullptr;
}

}  // namespace

bool Store::put(NodeRecord node) {
  NodeRecord* earlier = earlier_or_add(nodes_, node_index_, node.spec.name, node);
  if (earlier == nullptr) return false;
  if (!node.has_status) {
    for (const std::string_view key : {"status", "allocatable"}) {
      node.spec.body = editor_.set(node.spec.body, {key}, earlier->spec.body[key]);
    }
  }
  *earlier = node;
  return true;
}

const PodRecord& Store::put(const PodRecord& pod) {
  PodRecord* earlier = earlier_or_add(pods_, pod_index_, key_of(pod.spec.space, pod.spec.name), pod);
  return earlier != nullptr ? *earlier = pod : pods_.back();
}

void Store::put(ObjectRecord object) {
  object.pods_before = pods_.size();
  ObjectRecord* earlier =
      earlier_or_add(objects_, object_index_[object.kind], key_of(object.space, object.name), object);
  if (earlier == nullptr) return;
  if (!object.admitted) object.fields = keep_state(*earlier, object.fields);
  object.pods_before = earlier->pods_before;
  object.is_update = !object.admitted && (earlier->admitted || earlier->is_update);
  if (object.is_update) object.digests_before = earlier->admitted ? earlier->digests : earlier->digests_before;
  *earlier = object;
}

void Store::update(const ObjectRecord& object) {
  objects_[object_index_.at(object.kind).at(key_of(object.space, object.name))] = object;
}

void Store::remove_pod(Value space, Value name) {
  const auto entry = pod_index_.find(key_of(space, name));
  if (entry != pod_index_.end()) pods_[entry->second].removed = pods_[entry->second].facts.is_finished = true;
}

const NodeRecord* Store::find_node(Value name) const {
  const auto entry = node_index_.find(name);
  return entry != node_index_.end() ? &nodes_[entry->second] : nullptr;
}

/// Applying a manifest leaves alone what controllers wrote.
Value Store::keep_state(const ObjectRecord& earlier, Value fields) {
  const auto keep = [&](Editor::Path path) {
    if (!Editor::at(fields, path)) fields = editor_.set(fields, path, Editor::at(earlier.fields, path));
  };
  // A budget's status follows from its spec, which may be new.
  if (earlier.builtin() != Builtin::budget) keep({"status"});
  if (!earlier.admitted && !earlier.is_update) return fields;
  if (earlier.builtin() == Builtin::volume) keep({"spec", "claimRef"});
  if (earlier.builtin() == Builtin::claim) {
    keep({"spec", "volumeName"});
    keep({"spec", "storageClassName"});
    const Value annotations =
        editor_.fill(fields["metadata"]["annotations"], earlier.fields["metadata"]["annotations"]);
    fields = editor_.set(fields, {"metadata", "annotations"}, annotations);
  }
  return fields;
}

const PodRecord* Store::find_pod(Value space, Value name) const {
  const auto entry = pod_index_.find(key_of(space, name));
  return entry != pod_index_.end() && !pods_[entry->second].removed ? &pods_[entry->second] : nullptr;
}

const ObjectRecord* Store::find(const KindInfo& kind, Value space, Value name) const {
  const auto index = object_index_.find(&kind);
  if (index == object_index_.end()) return nullptr;
  const auto entry = index->second.find(key_of(space, name));
  return entry != index->second.end() ? &objects_[entry->second] : nullptr;
}

}  // namespace hoist::manifest
