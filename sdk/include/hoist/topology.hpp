#pragma once

#include <hoist/cluster.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace hoist {

/// Nodes grouped into domains by one label, such as the zone. Domain 0 has the nodes that lack the label.
class Topology {
 public:
  /// With a null `key`, each node is a domain of its own.
  Topology(Cluster cluster, Value key) : cluster_(cluster) {
    if (key) label_ = cluster.label(key);
  }

  const Cluster& cluster() const { return cluster_; }
  uint32_t domain(NodeId node) const { return label_ ? label_->domain(node) : index(node) + 1; }

  /// Null for a topology without a key.
  const hoist_label* label() const { return label_ ? label_->raw() : nullptr; }
  /// The domain of every node, as a column. Null for a topology without a key.
  const uint32_t* domains() const { return label_ ? label_->domains() : nullptr; }

  std::span<const NodeId> members(uint32_t domain) {
    refresh();
    return {members_.data() + starts_[domain], members_.data() + starts_[domain + 1]};
  }
  /// The lowest of `nodes` that is in the domain, or no_node.
  NodeId first_of(Nodes nodes, uint32_t domain) {
    const auto all = members(domain);
    if (is_large(all.size())) return nodes.first_also_in(large_.find(domain)->second);
    const auto found = std::find_if(all.begin(), all.end(), [nodes](NodeId node) { return nodes.contains(node); });
    return found != all.end() ? *found : no_node;
  }
  /// Removes the nodes that lack the label.
  void keep_labelled(Nodes nodes) {
    if (nodes.narrow()) return nodes.keep_if([this](NodeId node) { return domain(node) != 0; });
    remove(nodes, 0);
  }
  /// Removes the nodes of one domain.
  void remove(Nodes nodes, uint32_t domain) {
    const auto all = members(domain);
    if (is_large(all.size())) return nodes.remove(large_.find(domain)->second);
    for (const NodeId node : all) nodes.remove(node);
  }
  /// Adds `amount` to a column's entries for one domain.
  void add(int32_t* column, uint32_t domain, int32_t amount) {
    const auto all = members(domain);
    if (!label_ || !is_large(all.size())) {
      for (const NodeId node : all) column[index(node)] += amount;
      return;
    }
    simd::run([=, domains = label_->domains(), end = cluster_.capacity()] {
      for (size_t n = 0; n < end; ++n) column[n] += domains[n] == domain ? amount : 0;
    });
  }

  /// Greater than every domain.
  size_t domain_end() const { return label_ ? label_->domain_end() : cluster_.capacity() + 1; }
  /// Whether there are so few domains that `look_up` is cheap.
  bool has_few_domains() const { return label_ && domain_end() <= 1 + cluster_.capacity() / 16; }
  /// A table with a zero for each domain, to fill in and pass to `look_up`. It is valid until this function is next
  /// called.
  std::span<int32_t> blank_table() {
    table_.assign(domain_end(), 0);
    return table_;
  }
  /// Calls `store(n, by_domain[domain(n)])` for a whole column, vectorised. The topology must have a key.
  template <class Store>
  void look_up(std::span<const int32_t> by_domain, const Store& store) const {
    simd::run([=, domains = domains(), end = cluster_.capacity()] {
      // For the usual three or four zones, comparing with each beats loading by index.
      std::array<int32_t, 5> few{};
      if (by_domain.size() > few.size()) {
        for (size_t n = 0; n < end; ++n) store(n, by_domain[domains[n]]);
        return;
      }
      std::copy(by_domain.begin(), by_domain.end(), few.begin());
      for (size_t n = 0; n < end; ++n) {
        int32_t found = few[0];
        for (uint32_t each = 1; each < few.size(); ++each) found ^= (few[each] ^ few[0]) & -int32_t{domains[n] == each};
        store(n, found);
      }
    });
  }

  /// How many domains, 0 included, have a node of the set.
  size_t count_domains(Nodes nodes) {
    refresh();
    if (all_single_) return nodes.count();
    size_t count = 0;
    for (const auto& [domain, set] : large_) count += nodes.intersects(set) ? 1 : 0;
    for (const uint32_t domain : small_) {
      const auto all = members(domain);
      count += std::any_of(all.begin(), all.end(), [nodes](NodeId node) { return nodes.contains(node); }) ? 1 : 0;
    }
    return count;
  }

 private:
  /// Whether a domain of this size is faster to handle in one pass over all nodes than node by node.
  bool is_large(size_t size) const { return size > cluster_.capacity() / 24; }

  void refresh() {
    if (version_ != cluster_.nodes_version()) rebuild();
  }

  [[gnu::noinline]] void rebuild() {
    version_ = cluster_.nodes_version();
    starts_.assign(domain_end() + 2, 0);
    cluster_.nodes().for_each([this](NodeId node) { ++starts_[domain(node) + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(cluster_.node_count());
    cluster_.nodes().for_each([this](NodeId node) { members_[starts_[domain(node) + 1]++] = node; });

    large_.clear();
    small_.clear();
    for (uint32_t each = 0; each < domain_end(); ++each) {
      const size_t size = starts_[each + 1] - starts_[each];
      if (is_large(size)) {
        NodeSet& set = large_[each];
        for (size_t i = starts_[each]; i < starts_[each + 1]; ++i) set.add(members_[i]);
      } else if (size > 0) {
        small_.push_back(each);
      }
    }
    all_single_ = small_.size() + large_.size() == members_.size();
  }

  Cluster cluster_;
  std::optional<Label> label_;
  std::optional<uint32_t> version_;
  std::vector<NodeId> members_;   ///< all nodes, sorted by domain
  std::vector<uint32_t> starts_;  ///< where each domain starts in members_
  std::map<uint32_t, NodeSet> large_;
  std::vector<uint32_t> small_;
  bool all_single_ = false;
  std::vector<int32_t> table_;
};

/// One Topology for each key. They keep their addresses.
class Topologies {
 public:
  explicit Topologies(Cluster cluster) : cluster_(cluster) {}

  Topology& operator[](Value key) { return by_key_.try_emplace(key, cluster_, key).first->second; }

 private:
  Cluster cluster_;
  std::map<Value, Topology> by_key_;
};

}  // namespace hoist
