#pragma once

#include <hoist/cluster.hpp>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace hoist::gang {

/// One level of a topology, such as its racks. Its domains are numbered from 1 in the order of their names, so that
/// neighbouring numbers are neighbours in the level above. 0 is for the nodes that are in no domain.
class Level {
 public:
  /// `domains` is a column. `names` is by domain.
  void assign(std::vector<uint32_t> domains, std::vector<Value> names) {
    domains_ = std::move(domains);
    names_ = std::move(names);
    starts_.assign(names_.size() + 2, 0);
    for (const uint32_t domain : domains_) ++starts_[domain + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(domains_.size());
    for (size_t node = 0; node < domains_.size(); ++node) members_[starts_[domains_[node] + 1]++] = NodeId(node);
    sets_.clear();
    sets_.resize(names_.size());
  }

  uint32_t domain(NodeId node) const { return domains_[index(node)]; }
  const uint32_t* domains() const { return domains_.data(); }
  uint32_t domain_end() const { return static_cast<uint32_t>(names_.size()); }
  Value name(uint32_t domain) const { return names_[domain]; }
  std::span<const NodeId> members(uint32_t domain) const {
    return {members_.data() + starts_[domain], members_.data() + starts_[domain + 1]};
  }
  Nodes nodes(uint32_t domain) {
    if (!sets_[domain]) {
      sets_[domain] = std::make_unique<NodeSet>();
      for (const NodeId node : members(domain)) sets_[domain]->add(node);
    }
    return *sets_[domain];
  }

  std::string title;  ///< for messages, such as "domain of topology.kubernetes.io/rack"
  uint64_t version = 0;

 private:
  std::vector<uint32_t> domains_;
  std::vector<Value> names_;
  std::vector<NodeId> members_;   ///< by domain
  std::vector<uint32_t> starts_;  ///< of each domain in `members_`
  std::vector<std::unique_ptr<NodeSet>> sets_;
};

/// A TopologyRule in terms of the cluster's nodes.
struct Hierarchy {
  static constexpr int none = -1;

  Level* required_level() const { return required != none ? levels[required] : nullptr; }

  std::vector<Level*> levels{};  ///< the widest first
  int required = none;
  int preferred = none;
  std::string fault{};  ///< if not empty, why the rule cannot be applied
};

}  // namespace hoist::gang
