#pragma once

#include <hoist/abi/bounds.h>

#include <hoist/domain_counts.hpp>
#include <optional>
#include <vector>

namespace hoist {

/// Finds the range of a score that is made of DomainCounts, for a plugin's `score_range`, without scoring every node.
///
/// Most often the counts are by zone, or else by node and zero on nearly every node. All nodes of a zone then have one
/// score, but for the few exceptions. So it is enough to score the exceptions, and one other node of each zone.
class DomainScores {
 public:
  explicit DomainScores(Cluster cluster) : cluster_(cluster) {}

  /// Starts over, for the scores of these nodes.
  void start(Nodes nodes) {
    ordinary_.assign(nodes);
    exceptions_.clear();
    zones_ = nullptr;
    visits_left_ = static_cast<int64_t>(cluster_.capacity() / 16);
  }

  /// The score depends on these counts.
  void depends_on(DomainCounts& counts) {
    Topology& topology = counts.topology();
    if (&topology == zones_ || counts.empty()) return;
    if (zones_ == nullptr && topology.has_few_domains()) {
      zones_ = &topology;
      return;
    }
    if (static_cast<int64_t>(counts.size()) > visits_left_) visits_left_ = -1;
    for (const auto [domain, count] : counts.entries()) {
      if (visits_left_ < 0) return;
      except(topology.members(domain));
    }
  }

  /// These nodes may have other scores than the counts suggest.
  void except(std::span<const NodeId> nodes) {
    if ((visits_left_ -= static_cast<int64_t>(nodes.size())) < 0) return;
    for (const NodeId node : nodes) {
      if (!ordinary_.contains(node)) continue;
      ordinary_.remove(node);
      exceptions_.push_back(node);
    }
  }

  /// The range of `score(node)`, or nothing if the exceptions are too many for this to pay.
  template <class Score>
  std::optional<hoist_score_range> range(const Score& score) {
    if (visits_left_ < 0) return std::nullopt;
    hoist_score_range range{INT32_MAX, INT32_MIN, 0};
    const auto include = [&](NodeId node) {
      if (node == no_node) return;
      const int32_t raw = score(node);
      range = {std::min(range.min, raw), std::max(range.max, raw), 0};
    };
    for (const NodeId node : exceptions_) include(node);
    if (zones_ == nullptr) include(ordinary_.view().first());
    for (uint32_t zone = 0; zones_ != nullptr && zone < zones_->domain_end(); ++zone) {
      include(zones_->first_of(ordinary_, zone));
    }
    return range;
  }

 private:
  Cluster cluster_;
  NodeSet ordinary_;
  std::vector<NodeId> exceptions_;
  Topology* zones_ = nullptr;
  int64_t visits_left_ = 0;
};

}  // namespace hoist
