#include "model/cluster.hpp"

#include <algorithm>
#include <utility>

namespace hoist::model {
namespace {

void insert_at(std::vector<PodId>& pods, PodId pod, size_t position) {
  pods.insert(pods.begin() + static_cast<std::ptrdiff_t>(std::min(position, pods.size())), pod);
}

/// Searches from the end, where trials add.
size_t take_out(std::vector<PodId>& pods, PodId pod) {
  const auto after = pods.erase(std::find(pods.rbegin(), pods.rend(), pod).base() - 1);
  return after - pods.begin();
}

}  // namespace

NodeId Cluster::find_node(Value name) const {
  const auto found = node_ids_.find(name);
  return found == node_ids_.end() ? no_node : found->second;
}

void Cluster::grow() {
  const size_t before = capacity();
  abi_.capacity += block_size;
  for (size_t n = capacity(); n > before; --n) free_nodes_.push_back(NodeId(n - 1));
  nodes_.resize(capacity());
  names_.resize(capacity());
  versions_.resize(capacity());
  for (auto& [name, column] : resources_) column.resize(capacity());
  for (auto& [key, column] : labels_) column.resize(capacity());
  abi_.names = names_.data();
  abi_.versions = versions_.data();
}

NodeId Cluster::add_node(const NodeSpec& spec) {
  if (free_nodes_.empty()) grow();
  const NodeId node = free_nodes_.back();
  free_nodes_.pop_back();
  node_ids_.emplace(spec.name, node);
  nodes_[index(node)].body = spec.body;
  names_[index(node)] = spec.name.raw();
  for (const auto [name, amount] : spec.body["allocatable"].members()) {
    resource_column(name).set_allocatable(node, amount);
  }
  const Value labels = spec.body["metadata"]["labels"];
  for (auto& [key, column] : labels_) column.set(node, labels[key]);
  present_.add(node);
  node_changed(node);
  return node;
}

void Cluster::remove_node(NodeId node) {
  node_ids_.erase(name(node));
  nodes_[index(node)].body = {};
  names_[index(node)] = nullptr;
  for (auto& [name, column] : resources_) column.set_allocatable(node, {});
  for (auto& [key, column] : labels_) column.set(node, {});
  present_.remove(node);
  free_nodes_.push_back(node);
  node_changed(node);
}

void Cluster::node_changed(NodeId node) {
  abi_.present = nodes().raw().words;
  abi_.node_count = static_cast<uint32_t>(node_ids_.size());
  ++abi_.nodes_version;
  node_changes_.add(node, capacity());
  touch(node);
}

void Cluster::touch(NodeId node) {
  ++versions_[index(node)];
  any_changes_.add(node, capacity());
}

ResourceColumn& Cluster::resource_column(Value name) {
  const auto [entry, added] = resources_.try_emplace(name);
  if (added) entry->second.resize(capacity());
  return entry->second;
}

const LabelColumn& Cluster::label(Value key) {
  const auto [entry, added] = labels_.try_emplace(key);
  LabelColumn& column = entry->second;
  if (added) {
    column.resize(capacity());
    nodes().for_each([&](NodeId node) { column.set(node, nodes_[index(node)].body["metadata"]["labels"][key]); });
  }
  return column;
}

TemplateId Cluster::template_of(Value body) {
  const auto [entry, added] = template_ids_.try_emplace(body, TemplateId(templates_.size()));
  if (added) {
    Template& made = templates_.emplace_back(Template{body, {}, {}});
    made.demands.reserve(body["requests"].size());
    made.abi_demands.reserve(body["requests"].size());
    for (const auto [name, amount] : body["requests"].members()) {
      const Demand& demand = made.demands.emplace_back(Demand{&resource_column(name), amount.integer().value_or(0)});
      if (demand.amount > 0) made.abi_demands.push_back({&demand.resource->abi, demand.amount});
    }
  }
  return entry->second;
}

PodSpec Cluster::spec(PodId id) const {
  const Pod& known = pod(id);
  const hoist_pod& abi = known.abi;
  const Value nominated = known.nominated_node() == no_node ? Value() : name(known.nominated_node());
  return {Value(abi.name_space),
          Value(abi.name),
          body(known.template_id),
          known.node_name,
          nominated,
          abi.priority,
          abi.flags,
          abi.created,
          abi.started};
}

PodId Cluster::add_pod(const PodSpec& spec) {
  if (free_pods_.empty()) {
    free_pods_.push_back(PodId(pods_.size()));
    pods_.emplace_back();
  }
  const PodId id = free_pods_.back();
  free_pods_.pop_back();
  pods_[index(id)].abi.arrival = ++arrivals_;
  update_pod(id, spec);
  return id;
}

void Cluster::update_pod(PodId id, const PodSpec& spec) {
  Pod& pod = pods_[index(id)];
  pod.abi = {sizeof pod.abi,  index(id),    HOIST_NONE,   HOIST_NONE,       spec.priority,  spec.flags,
             pod.abi.arrival, spec.created, spec.started, spec.space.raw(), spec.name.raw()};
  pod.node_name = spec.node;
  pod.template_id = template_of(spec.body);
}

void Cluster::remove_pod(PodId id) {
  pods_[index(id)] = {};
  free_pods_.push_back(id);
}

void Cluster::bind(PodId pod, NodeId node, Time started) {
  pods_[index(pod)].node_name = name(node);
  pods_[index(pod)].abi.started = started;
}

void Cluster::attach(PodId pod, NodeId node, size_t position) {
  pods_[index(pod)].abi.node = index(node);
  insert_at(nodes_[index(node)].pods, pod, position);
  for (const auto [resource, amount] : demands(pod)) {
    int64_t& requested = resource->requested[index(node)];
    requested = saturating_add(requested, amount);
  }
}

size_t Cluster::detach(PodId pod) {
  const NodeId node{std::exchange(pods_[index(pod)].abi.node, HOIST_NONE)};
  const size_t position = take_out(nodes_[index(node)].pods, pod);
  for (const auto [resource, amount] : demands(pod)) {
    int64_t& requested = resource->requested[index(node)];
    requested = requested == max_amount ? recount(*resource, node) : requested - amount;
  }
  return position;
}

/// A sum that saturated cannot be undone by subtracting.
int64_t Cluster::recount(const ResourceColumn& resource, NodeId node) const {
  int64_t sum = 0;
  for (const PodId pod : pods_on(node)) {
    for (const Demand& demand : demands(pod)) {
      if (demand.resource == &resource) sum = saturating_add(sum, demand.amount);
    }
  }
  return sum;
}

void Cluster::nominate(PodId pod, NodeId node, size_t position) {
  pods_[index(pod)].abi.reserved = index(node);
  insert_at(nodes_[index(node)].nominated_pods, pod, position);
  nominated_nodes_.add(node);
  ++nomination_count_;
}

size_t Cluster::clear_nomination(PodId pod) {
  const NodeId node{std::exchange(pods_[index(pod)].abi.reserved, HOIST_NONE)};
  const size_t position = take_out(nodes_[index(node)].nominated_pods, pod);
  if (nominated_pods(node).empty()) nominated_nodes_.remove(node);
  --nomination_count_;
  return position;
}

}  // namespace hoist::model
