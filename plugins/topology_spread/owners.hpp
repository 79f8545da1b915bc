#pragma once

#include <hoist/events.hpp>
#include <hoist/label_selector.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <set>
#include <tuple>

namespace hoist::topology_spread {

/// Services and controllers, which say who a pod's peers are when it has no constraints of its own.
class Owners {
 public:
  static void declare(Setup& setup) {
    setup.declare_pod_fields({"metadata.ownerReferences.controller", "metadata.ownerReferences.apiVersion",
                              "metadata.ownerReferences.kind", "metadata.ownerReferences.name"});
    setup.declare_object_fields("v1", "Service", {"spec.selector"});
    setup.declare_object_fields("v1", "ReplicationController", {"spec.selector"});
    setup.declare_object_fields("apps/v1", "ReplicaSet", {"spec.selector"});
    setup.declare_object_fields("apps/v1", "StatefulSet", {"spec.selector"});
  }

  /// Changes when any selector does.
  uint64_t version() const { return version_; }

  void on_object(const ObjectEvent& object) {
    const Key key{object.api_version, object.kind, object.name_space, object.name};
    const Value now = object.fields["spec"]["selector"];
    const Value before = std::exchange(selectors_[key], now);
    if (!now) selectors_.erase(key);
    if (now == before) return;
    ++version_;
    if (object.kind != "Service") return;
    if (!before.empty()) {
      auto& filed = services_[anchor(object.name_space, before)];
      filed.erase(filed.find(before));
    }
    if (!now.empty()) services_[anchor(object.name_space, now)].insert(now);
  }

  /// The selectors of the pod's Services and of its controller, all together. It has no requirements if there are none.
  LabelSelector peers_of(Value metadata) const {
    const Value space = metadata["namespace"];
    const Value labels = metadata["labels"];
    LabelSelector peers = LabelSelector::everything();
    for (const auto [key, value] : labels.members()) {
      const auto filed = services_.find({space, key, value});
      if (filed == services_.end()) continue;
      for (const Value selector : filed->second) {
        const auto is_set = [labels](Member label) { return labels[label.key] == label.value; };
        if (std::all_of(selector.members().begin(), selector.members().end(), is_set)) peers.require_labels(selector);
      }
    }
    for (const Value owner : metadata["ownerReferences"].items()) {
      const auto found = selectors_.find({owner["apiVersion"], owner["kind"], space, owner["name"]});
      if (!owner["controller"].is_true() || owner["kind"] == "Service" || found == selectors_.end()) continue;
      owner["kind"] == "ReplicationController" ? peers.require_labels(found->second) : peers.require(found->second);
    }
    return peers;
  }

 private:
  using Key = std::tuple<Value, Value, Value, Value>;
  using Anchor = std::tuple<Value, Value, Value>;

  /// A Service is filed under one label of its selector. The value that was interned last tends to be the rarest.
  static Anchor anchor(Value space, Value selector) {
    const auto all = selector.members();
    const Member label =
        *std::max_element(all.begin(), all.end(), [](Member a, Member b) { return a.value < b.value; });
    return {space, label.key, label.value};
  }

  std::map<Key, Value> selectors_;
  std::map<Anchor, std::multiset<Value>> services_;
  uint64_t version_ = 0;
};

}  // namespace hoist::topology_spread
