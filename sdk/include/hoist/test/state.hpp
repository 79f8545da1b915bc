#pragma once

#include <hoist/abi/cluster.h>

#include <deque>
#include <hoist/nodes.hpp>
#include <hoist/test/values.hpp>

namespace hoist::test::detail {

/// Nodes and pods, and the columns that show them to a plugin. After a change it simply computes every column again.
class State {
 public:
  struct Node {
    Value body;  ///< null once the node is removed
    std::vector<hoist_pod_id> pods;
  };
  struct Pod {
    Value body;  ///< null once the pod is removed
    hoist_pod abi;
  };

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() = default;

  std::vector<Node> nodes;
  std::deque<Pod> pods;

  /// Call after changing a node, or the pods on it.
  void changed(hoist_node_id node, bool only_its_pods) {
    cluster_.capacity = static_cast<uint32_t>((nodes.size() + block_size - 1) / block_size * block_size);
    cluster_.nodes_version += only_its_pods ? 0 : 1;
    present_.resize(cluster_.capacity / block_size);
    names_.resize(cluster_.capacity);
    versions_.resize(cluster_.capacity);

    const uint64_t bit = uint64_t{1} << node % block_size;
    uint64_t& word = present_[node / block_size];
    word = nodes[node].body ? word | bit : word & ~bit;
    names_[node] = nodes[node].body["metadata"]["name"].raw();
    ++versions_[node];

    cluster_.node_count = static_cast<uint32_t>(present().count());
    cluster_.present = present_.data();
    cluster_.names = names_.data();
    cluster_.versions = versions_.data();
    for (auto& [name, column] : resources_) fill(name, column);
    for (auto& [key, column] : labels_) fill(key, column);
  }

  const hoist_cluster& cluster() const { return cluster_; }
  Nodes present() { return Nodes({present_.data(), 0, static_cast<uint32_t>(present_.size())}); }
  std::string name(NodeId node) const { return std::string(Value(names_[index(node)]).text()); }
  const hoist_resource& resource(Value name) { return column(resources_, name).abi; }
  const hoist_label& label(Value key) { return column(labels_, key).abi; }

 private:
  struct ResourceColumn {
    std::vector<int64_t> allocatable;
    std::vector<int64_t> requested;
    hoist_resource abi{};
  };
  struct LabelColumn {
    std::vector<uint32_t> domains;
    Items values{nullptr};
    hoist_label abi{};
  };

  template <class Column>
  const Column& column(std::map<Value, Column>& columns, Value key) {
    const auto [entry, added] = columns.try_emplace(key);
    if (added) fill(key, entry->second);
    return entry->second;
  }

  void fill(Value name, ResourceColumn& column) const {
    column.allocatable.assign(cluster_.capacity, 0);
    column.requested.assign(cluster_.capacity, 0);
    for (size_t n = 0; n < nodes.size(); ++n) {
      column.allocatable[n] = nodes[n].body["allocatable"][name].integer().value_or(0);
      for (const hoist_pod_id pod : nodes[n].pods) {
        column.requested[n] += pods[pod].body["requests"][name].integer().value_or(0);
      }
    }
    column.abi = {sizeof column.abi, column.allocatable.data(), column.requested.data()};
  }

  void fill(Value key, LabelColumn& column) const {
    Items& values = column.values;
    column.domains.assign(cluster_.capacity, 0);
    for (size_t n = 0; n < nodes.size(); ++n) {
      const hoist_value* value = nodes[n].body["metadata"]["labels"][key].raw();
      column.domains[n] = static_cast<uint32_t>(std::find(values.begin(), values.end(), value) - values.begin());
      if (column.domains[n] == values.size()) values.push_back(value);
    }
    column.abi = {sizeof column.abi, static_cast<uint32_t>(values.size()), column.domains.data(), values.data()};
  }

  hoist_cluster cluster_{.size = sizeof cluster_};
  std::vector<uint64_t> present_;
  Items names_;
  std::vector<uint64_t> versions_;
  std::map<Value, ResourceColumn> resources_;
  std::map<Value, LabelColumn> labels_;
};

}  // namespace hoist::test::detail
