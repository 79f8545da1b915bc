#pragma once

#include <hoist/abi/host.h>
#include <hoist/abi/services.h>

#include <hoist/ids.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hoist {

/// One resource of all nodes. cpu is in thousandths, and all else in whole units.
class Resource {
 public:
  explicit Resource(const hoist_resource* raw) : raw_(raw) {}

  int64_t allocatable(NodeId node) const { return raw_->allocatable[index(node)]; }
  int64_t requested(NodeId node) const { return raw_->requested[index(node)]; }
  /// Negative where the node is overcommitted.
  int64_t free(NodeId node) const { return allocatable(node) - requested(node); }
  /// Whole columns. They hold until a node is added.
  const int64_t* allocatable() const { return raw_->allocatable; }
  const int64_t* requested() const { return raw_->requested; }

 private:
  const hoist_resource* raw_;
};

/// One label of all nodes. Its values are numbered from 1, and called domains; 0 means that a node lacks it.
class Label {
 public:
  explicit Label(const hoist_label* raw) : raw_(raw) {}

  Value operator()(NodeId node) const { return value(domain(node)); }
  uint32_t domain(NodeId node) const { return raw_->domains[index(node)]; }
  Value value(uint32_t domain) const { return Value(raw_->values[domain]); }
  uint32_t domain_end() const { return raw_->domain_end; }
  /// The whole column. It holds until a node is added.
  const uint32_t* domains() const { return raw_->domains; }

 private:
  const hoist_label* raw_;
};

/// What tells a pod from its replicas. Keep its id, not this.
class PodState {
 public:
  explicit PodState(const hoist_pod* raw) : raw_(raw) {}

  PodId id() const { return PodId(raw_->id); }
  Value name_space() const { return Value(raw_->name_space); }
  Value name() const { return Value(raw_->name); }
  /// Where it is, or no_node.
  NodeId node() const { return NodeId(raw_->node); }
  /// Where room is held for it, or no_node.
  NodeId reserved() const { return NodeId(raw_->reserved); }
  int32_t priority() const { return raw_->priority; }
  uint64_t arrival() const { return raw_->arrival; }
  Time created() const { return raw_->created; }
  Time started() const { return raw_->started; }
  bool terminating() const { return (raw_->flags & HOIST_POD_TERMINATING) != 0; }
  bool preempted() const { return (raw_->flags & HOIST_POD_PREEMPTED) != 0; }
  bool placeholder() const { return (raw_->flags & HOIST_POD_PLACEHOLDER) != 0; }

 private:
  const hoist_pod* raw_;
};

/// A plugin's handle on the cluster and the host. Cheap to copy, and good for as long as the plugin lives.
class Cluster {
 public:
  explicit Cluster(const hoist_host* host)
      : host_(host), services_(static_cast<const hoist_services*>(host->extension(host, HOIST_SERVICES))) {}

  const hoist_host* host() const { return host_; }

  /// The length of a column: above every node id, and a whole number of blocks.
  size_t capacity() const { return host_->cluster->capacity; }
  size_t node_count() const { return host_->cluster->node_count; }
  /// Changes whenever a node is added, changed or removed.
  uint32_t nodes_version() const { return host_->cluster->nodes_version; }
  /// Grows when the node, its pods or its reservations change. Trials leave it alone.
  uint64_t version(NodeId node) const { return host_->cluster->versions[index(node)]; }
  Value name(NodeId node) const { return Value(host_->cluster->names[index(node)]); }
  /// All nodes. Copy it into a NodeSet before removing any.
  Nodes nodes() const {
    auto* words = const_cast<uint64_t*>(host_->cluster->present);  // NOLINT(*-const-cast): one view type
    return Nodes({words, 0, static_cast<uint32_t>(capacity() / block_size)});
  }

  Value string(std::string_view text) const { return Value(host_->string(host_, to_text(text))); }
  Resource resource(Value name) const { return Resource(host_->resource(host_, name.raw())); }
  Resource resource(std::string_view name) const { return resource(string(name)); }
  Label label(Value key) const { return Label(host_->label(host_, key.raw())); }
  Label label(std::string_view key) const { return label(string(key)); }

  bool has(PodId pod) const { return host_->pod(host_, index(pod)) != nullptr; }
  PodState pod(PodId pod) const { return PodState(host_->pod(host_, index(pod))); }
  /// In order of arrival. These two hold until the cluster next changes, in a trial too.
  std::span<const PodId> pods_on(NodeId node) const { return list(host_->pods_on, node); }
  std::span<const PodId> reservations_on(NodeId node) const { return list(host_->reservations_on, node); }
  /// What this plugin's `compile` made of a pod, or null if that failed. Without `compile`, Shape is hoist::Pod.
  template <class Shape>
  Shape* shape(PodId pod) const {
    return static_cast<Shape*>(host_->shape(host_, index(pod)));
  }

  /// Says that the host's cached results no longer hold, for one shape or all, on one node or all.
  void invalidate(const void* shape = nullptr, NodeId node = no_node) const {
    host_->invalidate(host_, shape, index(node));
  }
  void debug(std::string_view message) const { host_->log(host_, HOIST_LOG_DEBUG, to_text(message)); }
  void warn(std::string_view message) const { host_->log(host_, HOIST_LOG_WARNING, to_text(message)); }

  /// False in a run that places what it has at one instant. There delays count as over, and nothing is reserved.
  bool time_passes() const { return services_->time_passes(host_) != 0; }
  Time now() const { return services_->now(host_); }
  /// Has a refused pod tried again, at `when` or as soon as may be.
  void wake(PodId pod, Time when = 0) const { services_->wake(host_, index(pod), when); }
  /// Has `on_timer` called at `when`.
  void set_timer(Time when) const { services_->set_timer(host_, when); }
  /// Reads one JSON or YAML document, such as an annotation holds. Throws if it is malformed.
  Value parse(std::string_view document) const {
    const hoist_value* result = nullptr;
    hoist_text error{};
    if (services_->parse(host_, to_text(document), &result, &error) != HOIST_OK) {
      throw std::invalid_argument(std::string(to_view(error)));
    }
    return Value(result);
  }

 private:
  friend class Setup;

  std::span<const PodId> list(decltype(hoist_host::pods_on) source, NodeId node) const {
    uint32_t count = 0;
    const hoist_pod_id* pods = source(host_, index(node), &count);
    return {reinterpret_cast<const PodId*>(pods), count};
  }

  const hoist_host* host_;
  const hoist_services* services_;
};

}  // namespace hoist
