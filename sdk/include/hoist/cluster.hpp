#pragma once

#include <hoist/abi/host.h>
#include <hoist/abi/services.h>

#include <hoist/detail/newer.hpp>
#include <hoist/ids.hpp>
#include <hoist/job.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hoist {

/// One resource on every node. cpu is in millicores, and every other resource is in whole units.
class Resource {
 public:
  explicit Resource(const hoist_resource* raw) : raw_(raw) {}

  int64_t allocatable(NodeId node) const { return raw_->allocatable[index(node)]; }
  int64_t requested(NodeId node) const { return raw_->requested[index(node)]; }
  /// Negative where the node is overcommitted.
  int64_t free(NodeId node) const { return allocatable(node) - requested(node); }
  /// Whole columns, indexed by node. The pointers are valid until a node is added.
  const int64_t* allocatable() const { return raw_->allocatable; }
  const int64_t* requested() const { return raw_->requested; }

 private:
  const hoist_resource* raw_;
};

/// One label on every node. Each distinct value of the label is a domain. Domains are numbered from 1, and 0 means that
/// a node lacks the label.
class Label {
 public:
  explicit Label(const hoist_label* raw) : raw_(raw) {}

  Value operator()(NodeId node) const { return value(domain(node)); }
  uint32_t domain(NodeId node) const { return raw_->domains[index(node)]; }
  Value value(uint32_t domain) const { return Value(raw_->values[domain]); }
  uint32_t domain_end() const { return raw_->domain_end; }
  /// The whole column, indexed by node. The pointer is valid until a node is added.
  const uint32_t* domains() const { return raw_->domains; }

 private:
  const hoist_label* raw_;
};

/// The state that differs between the replicas of a workload. A PodState is valid only until the cluster next changes,
/// so keep the pod's id instead.
class PodState {
 public:
  explicit PodState(const hoist_pod* raw) : raw_(raw) {}

  PodId id() const { return PodId(raw_->id); }
  Value name_space() const { return Value(raw_->name_space); }
  Value name() const { return Value(raw_->name); }
  /// The node that the pod is on, or no_node.
  NodeId node() const { return NodeId(raw_->node); }
  /// The node that the pod is nominated to, or no_node.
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

/// Where a plugin runs.
enum class Role : uint32_t {
  offline = HOIST_ROLE_OFFLINE,
  standby = HOIST_ROLE_STANDBY,  ///< on a live cluster, and not scheduling yet
  leader = HOIST_ROLE_LEADER,
};

/// A plugin's handle on the cluster and the host. It is cheap to copy, and valid for as long as the plugin lives.
class Cluster {
 public:
  explicit Cluster(const hoist_host* host)
      : host_(host), services_(static_cast<const hoist_services*>(host->extension(host, HOIST_SERVICES))) {}

  const hoist_host* host() const { return host_; }

  /// The length of every column: greater than every node id, and a multiple of block_size.
  size_t capacity() const { return host_->cluster->capacity; }
  size_t node_count() const { return host_->cluster->node_count; }
  /// Changes whenever a node is added, changed or removed.
  uint32_t nodes_version() const { return host_->cluster->nodes_version; }
  /// Grows when the node, its pods or its nominations change. Trials do not change it.
  uint64_t version(NodeId node) const { return host_->cluster->versions[index(node)]; }
  Value name(NodeId node) const { return Value(host_->cluster->names[index(node)]); }
  /// All nodes. The set is the host's, so copy it into a NodeSet before removing any node.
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
  /// The pod's metadata.uid. Empty offline.
  std::string uid(PodId pod) const {
    return std::string(to_view(service(&hoist_services::pod_uid)(host_, index(pod))));
  }
  /// The pods on a node, in order of arrival. The span is valid until the cluster next changes, even tentatively in a
  /// trial.
  std::span<const PodId> pods_on(NodeId node) const { return list(host_->pods_on, node); }
  /// The pods that are nominated to a node. The span is valid for as long as that of `pods_on`.
  std::span<const PodId> reservations_on(NodeId node) const { return list(host_->reservations_on, node); }
  /// What this plugin's `compile` returned for the pod, or null if `compile` failed. For a plugin without `compile`,
  /// Shape is hoist::Pod.
  template <class Shape>
  Shape* shape(PodId pod) const {
    return static_cast<Shape*>(host_->shape(host_, index(pod)));
  }

  /// What any pod requests, whether or not this plugin declared "requests". The span outlives the plugin.
  std::span<const hoist_demand> demands(PodId pod) const {
    uint32_t count = 0;
    const hoist_demand* first = detail::newer(*host_, &hoist_host::demands)(host_, index(pod), &count);
    return {first, count};
  }
  /// The job that any pod belongs to, as the loaded plugins describe it.
  JobInfo job(PodId pod) const {
    hoist_job raw{sizeof raw};
    detail::newer(*host_, &hoist_host::job)(host_, index(pod), &raw);
    const std::span members(reinterpret_cast<const PodId*>(raw.members), raw.member_count);
    return {Value(raw.name),
            members,
            raw.spare,
            raw.role,
            raw.role_spare,
            raw.evictable_from,
            (raw.flags & HOIST_JOB_RUNS_FOREVER) != 0};
  }

  /// Drops the host's cached results: for one shape or by default all, on one node or by default all. From an event
  /// that is not tentative, it also does what `wake_refused` does.
  void invalidate(const void* shape = nullptr, NodeId node = no_node) const {
    host_->invalidate(host_, shape, index(node));
  }
  /// Like `invalidate`, but wakes no pod. Use it for a change that can only make nodes worse.
  void drop_cached(const void* shape = nullptr, NodeId node = no_node) const {
    service (&hoist_services::drop_cached)(host_, shape, index(node));
  }
  /// Retries the pending pods that this plugin may have refused: those of one shape, or by default all.
  void wake_refused(const void* shape = nullptr) const { service (&hoist_services::wake_refused)(host_, shape); }
  void debug(std::string_view message) const { host_->log(host_, HOIST_LOG_DEBUG, to_text(message)); }
  void info(std::string_view message) const { host_->log(host_, HOIST_LOG_INFO, to_text(message)); }
  void warn(std::string_view message) const { host_->log(host_, HOIST_LOG_WARNING, to_text(message)); }

  /// False in a run that places all its pods at one instant, as `hoist schedule` does. There, every delay counts as
  /// over, and no pod is nominated.
  bool time_passes() const { return services_->time_passes(host_) != 0; }
  Role role() const { return Role(service(&hoist_services::role)(host_)); }
  /// True while the events only tell a new instance what the cluster has already, as after a start or a reload.
  bool replaying() const { return service(&hoist_services::replaying)(host_) != 0; }
  /// Whether the plugin may have effects outside the process: on a live cluster, and offline with --call-out.
  bool may_call_out() const { return service(&hoist_services::may_call_out)(host_) != 0; }
  /// Asks for a call to `on_callback`. This is the only member that the plugin's own threads may call.
  void request_callback() const { service (&hoist_services::request_callback)(host_); }
  Time now() const { return services_->now(host_); }
  /// Retries a refused pod at `when`, or by default as soon as possible.
  void wake(PodId pod, Time when = 0) const { services_->wake(host_, index(pod), when); }
  /// Asks for a call to `on_timer` at `when`.
  void set_timer(Time when) const { services_->set_timer(host_, when); }
  /// Parses one JSON or YAML document, such as the value of an annotation. Throws std::invalid_argument if the document
  /// is malformed.
  Value parse(std::string_view document) const { return parse_with(services_->parse, document); }
  /// Like `parse`, but every scalar other than null is a string, spelt as in the document: `007` stays "007".
  Value parse_as_written(std::string_view document) const {
    return parse_with(service(&hoist_services::parse_as_written), document);
  }
  /// Like `parse`, for data that keeps changing. The next call frees the result, which is never equal to another Value:
  /// compare its text.
  Value parse_briefly(std::string_view document) const {
    return parse_with(service(&hoist_services::parse_briefly), document);
  }

 private:
  friend class Setup;

  template <class Function>
  Function service(Function hoist_services::*member) const {
    return detail::newer(*services_, member);
  }

  Value parse_with(decltype(hoist_services::parse) parser, std::string_view document) const {
    const hoist_value* result = nullptr;
    hoist_text error{};
    if (parser(host_, to_text(document), &result, &error) != HOIST_OK) {
      throw std::invalid_argument(std::string(to_view(error)));
    }
    return Value(result);
  }

  std::span<const PodId> list(decltype(hoist_host::pods_on) source, NodeId node) const {
    uint32_t count = 0;
    const hoist_pod_id* pods = source(host_, index(node), &count);
    return {reinterpret_cast<const PodId*>(pods), count};
  }

  const hoist_host* host_;
  const hoist_services* services_;
};

}  // namespace hoist
