#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <utility>

#include "identity.hpp"
#include "volcano_queues.hpp"

namespace hoist::headroom {

/// Finds the name of a pod's Volcano queue: its PodGroup's spec.queue, or else the pod's annotation, or else that of
/// its namespace.
class VolcanoMembership {
 public:
  explicit VolcanoMembership(Setup& setup) : default_space_(setup.cluster().string("default")) {
    setup.declare_object_fields(volcano_api, "PodGroup", {"spec.queue"});
    setup.declare_object_fields("v1", "Namespace", {Identity::volcano_queue_path});
  }

  /// Returns true if `queue_of` may now give another answer than it gave for some pod. A PodGroup that is created
  /// before its pods, as most are, so costs no recount.
  bool on_object(const ObjectEvent& object) {
    if (object.kind == "Namespace") {
      return set({object.name, {}}, object.fields["metadata"]["annotations"][Identity::volcano_queue_key].text());
    }
    // A deleted PodGroup is not forgotten, so its pods count against their queue while they terminate.
    if (object.kind != "PodGroup" || !object.fields) return false;
    return set({object.name_space ? object.name_space : default_space_, object.name},
               object.fields["spec"]["queue"].text());
  }

  /// Empty if nothing names a queue.
  std::string_view queue_of(const Identity& pod) {
    std::string_view queue = pod.volcano_group ? look_up({pod.space, pod.volcano_group}) : "";
    if (queue.empty()) queue = pod.volcano_annotation;
    return queue.empty() ? look_up({pod.space, {}}) : queue;
  }

 private:
  /// A namespace and a PodGroup's name, or null for the namespace itself.
  using Key = std::pair<Value, Value>;
  struct Entry {
    std::string_view queue;
    bool was_read = false;
  };

  bool set(const Key& key, std::string_view queue) {
    Entry& entry = entries_[key];
    return std::exchange(entry.queue, queue) != queue && entry.was_read;
  }

  std::string_view look_up(const Key& key) {
    Entry& entry = entries_[key];
    entry.was_read = true;
    return entry.queue;
  }

  Value default_space_;
  std::map<Key, Entry> entries_;
};

}  // namespace hoist::headroom
