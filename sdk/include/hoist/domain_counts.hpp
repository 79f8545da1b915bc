#pragma once

#include <hoist/column.hpp>
#include <hoist/detail/sparse_counts.hpp>
#include <hoist/topology.hpp>
#include <optional>

namespace hoist {

/// A count for each domain of a topology, such as the replicas in each zone. Pods on nodes that lack the label are not
/// counted.
///
/// Only domains with a count other than zero take memory. When there are many such domains, the class also keeps the
/// counts as a column over nodes, so that no operation costs much more than one vectorised pass.
class DomainCounts {
 public:
  explicit DomainCounts(Topology& topology) : topology_(&topology) {}

  Topology& topology() const { return *topology_; }
  /// How many domains have a count other than zero.
  size_t size() const { return counts_.entries().size(); }
  bool empty() const { return size() == 0; }
  /// The {key, count} of those domains, in no particular order. The key is the domain.
  auto entries() const { return counts_.entries(); }
  int32_t of_domain(uint32_t domain) const { return counts_.at(domain); }
  int32_t at(NodeId node) const { return counts_.at(topology_->domain(node)); }

  /// Adds to the count of the node's domain, and returns the new count.
  int32_t add(NodeId node, int32_t amount) {
    const uint32_t domain = topology_->domain(node);
    if (domain == 0) return 0;
    if (column_is_current()) topology_->add(column_.data(), domain, amount);
    return counts_.add(domain, amount);
  }

  /// Removes the nodes whose domain has a count above `limit`. `limit` must not be negative.
  void remove_above(Nodes nodes, int32_t limit) {
    if (empty()) return;
    if (nodes.narrow()) return nodes.keep_if([&](NodeId node) { return at(node) <= limit; });
    if (const int32_t* counts = column()) return nodes.keep_where([=](size_t n) { return counts[n] <= limit; });
    for (const auto [domain, count] : counts_.entries()) {
      if (count > limit) topology_->remove(nodes, domain);
    }
  }

  /// Keeps only the nodes whose domain has a count above `limit`. `limit` must not be negative. Overwrites `scratch`.
  void keep_above(Nodes nodes, int32_t limit, NodeSet& scratch) {
    scratch.assign(nodes);
    remove_above(scratch, limit);
    nodes.remove(scratch);
  }

  /// For every node n, adds `weight` times the count of its domain to sums[n].
  void add_to(int32_t* sums, int32_t weight) {
    if (size() > 1 && topology_->has_few_domains()) {
      const std::span<int32_t> by_domain = topology_->blank_table();
      for (const auto [domain, count] : counts_.entries()) by_domain[domain] = weight * count;
      return topology_->look_up(by_domain, [=](size_t n, int32_t amount) { sums[n] += amount; });
    }
    if (const int32_t* counts = column()) {
      return simd::run([=, end = column_.size()] {
        for (size_t n = 0; n < end; ++n) sums[n] += weight * counts[n];
      });
    }
    for (const auto [domain, count] : counts_.entries()) topology_->add(sums, domain, weight * count);
  }

 private:
  bool column_is_current() const { return column_version_ == topology_->cluster().nodes_version(); }

  /// The counts by node, or null while there are so few domains that visiting each is faster.
  const int32_t* column() {
    const size_t capacity = topology_->cluster().capacity();
    if (size() <= capacity / 24) return nullptr;
    if (!column_is_current()) {
      column_version_ = topology_->cluster().nodes_version();
      column_.assign(capacity, 0);
      for (const auto [domain, count] : counts_.entries()) topology_->add(column_.data(), domain, count);
    }
    return column_.data();
  }

  Topology* topology_;
  detail::SparseCounts counts_;
  Column<int32_t> column_;
  std::optional<uint32_t> column_version_;
};

}  // namespace hoist
