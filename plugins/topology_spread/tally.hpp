#pragma once

#include <hoist/domain_counts.hpp>
#include <hoist/events.hpp>
#include <hoist/pod_index.hpp>
#include <list>
#include <vector>

#include "scope.hpp"

namespace hoist::topology_spread {

class Tally;
using Index = PodIndex<std::list<Tally>>;

/// The pods that match one selector, on the nodes of one scope, by domain.
class Tally {
 public:
  /// A null `scope` has every node.
  Tally(const Index::Query& query, Topology& topology, Scope* scope)
      : query_(&query), counts_(topology), scope_(scope) {}

  bool is_for(const Topology& topology, const Scope* scope) const {
    return &counts_.topology() == &topology && scope_ == scope;
  }
  const Index::Query& query() const { return *query_; }
  DomainCounts& counts() { return counts_; }
  Topology& topology() const { return counts_.topology(); }

  void add(NodeId node, int32_t delta) {
    if ((scope_ != nullptr && !scope_->contains(node)) || topology().domain(node) == 0) return;
    const auto now = static_cast<size_t>(counts_.add(node, delta));
    if (domains_with_.size() < now + 2) domains_with_.resize(now + 2);
    --domains_with_[now - delta];
    ++domains_with_[now];
    if (now > 0) lowest_ = std::min(lowest_, now);
  }

  /// The count of the scope's emptiest domain, or 0 if it has fewer than `min_domains`.
  int32_t lowest(size_t min_domains) {
    const size_t domains = scope_->domain_count(topology());
    if (domains < min_domains || counts_.size() < domains || counts_.empty()) return 0;
    while (domains_with_[lowest_] == 0) ++lowest_;
    return static_cast<int32_t>(lowest_);
  }

 private:
  const Index::Query* query_;
  DomainCounts counts_;
  Scope* scope_;
  std::vector<int32_t> domains_with_;  ///< by count; the entry for 0 means nothing
  size_t lowest_ = 1;                  ///< no count but 0 is below it
};

/// All tallies. One is made when a pending pod first needs it, and kept current from then on.
class Tallies {
 public:
  Index::Group& group(Value space, Value labels) { return index_.group(space, labels); }

  const Index& index() const { return index_; }

  Tally& intern(const LabelSelector& selector, Value space, Topology& topology, Scope* scope) {
    Index::Query& query = index_.query({PodSelector{selector, {space}}});
    for (Tally& known : query.books) {
      if (known.is_for(topology, scope)) return known;
    }
    Tally& made = query.books.emplace_back(query, topology, scope);
    index_.for_each_pod(query, [&](NodeId node) { made.add(node, 1); });
    return made;
  }

  void on_pod(const PodEvent& event, Index::Group& group) {
    if (event.pod.terminating()) return;
    index_.update(group, event.pod.id(), event.node, event.added(), event.pod.priority());
    for (Index::Query* query : group.queries) {
      for (Tally& tally : query->books) tally.add(event.node, event.delta());
    }
  }

 private:
  Index index_;
};

}  // namespace hoist::topology_spread
