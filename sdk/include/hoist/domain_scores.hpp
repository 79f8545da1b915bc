#pragma once

#include <hoist/abi/bounds.h>

#include <hoist/domain_counts.hpp>
#include <optional>
#include <vector>

namespace hoist {

/// Finds the range of a score that is made of DomainCounts, for a plugin's `score_range`, without scoring every node.
///
/// Most often some counts are by zone, and the others are by node and zero on nearly every node. Nodes with the same
/// zone and the same weighted sum of those other counts then have one score, so it is enough to score one of each sort.
class DomainScores {
 public:
  explicit DomainScores(Cluster cluster) : cluster_(cluster) {}

  void start() {
    zones_ = fine_ = nullptr;
    fine_counts_.clear();
    is_too_varied_ = false;
  }

  /// The score depends on a node's domain. Returns false unless that is the one topology that may stand for zones.
  bool depends_on(Topology& topology) {
    if (zones_ == nullptr && topology.label() != nullptr && topology.domain_end() <= HOIST_MOST_SCORE_DOMAINS) {
      zones_ = &topology;
    }
    return zones_ == &topology;
  }
  /// The score depends on these counts. Of counts that are not by zone, it may depend only on their weighted sum.
  void depends_on(DomainCounts& counts, int32_t weight) {
    if (counts.empty() || depends_on(counts.topology())) return;
    is_too_varied_ =
        is_too_varied_ || (fine_ != nullptr && fine_ != &counts.topology()) || counts.size() > most_visits();
    fine_ = &counts.topology();
    fine_counts_.emplace_back(&counts, weight);
  }
  size_t counts_not_by_zone() const { return fine_counts_.size(); }

  /// The range of `score(node)` over `nodes`, which is valid until the next call. Nothing if the nodes are of so many
  /// sorts that scoring them all is faster.
  template <class Score>
  std::optional<hoist_score_range> range(Nodes nodes, const Score& score) {
    if (is_too_varied_) return std::nullopt;
    hoist_score_range all{sizeof all,    INT32_MAX,   INT32_MIN, 0, zones_ != nullptr ? zones_->label() : nullptr,
                          least_.data(), most_.data()};
    least_.fill(INT32_MAX);
    most_.fill(INT32_MIN);
    const auto include = [&](NodeId node, uint32_t zone) {
      const int32_t raw = score(node);
      all.min = std::min(all.min, least_[zone] = std::min(least_[zone], raw));
      all.max = std::max(all.max, most_[zone] = std::max(most_[zone], raw));
    };
    visits_left_ = static_cast<int64_t>(most_visits());
    include_counted(nodes, include_uncounted(nodes, include), include);
    return visits_left_ >= 0 ? std::optional(all) : std::nullopt;
  }

 private:
  size_t most_visits() const { return cluster_.capacity() / 16; }

  int32_t fine_sum(uint32_t domain) const {
    int32_t sum = 0;
    for (const auto& [counts, weight] : fine_counts_) sum += weight * counts->of_domain(domain);
    return sum;
  }

  /// Includes a node of each zone whose other counts add up to zero. Returns the zones that have nodes, as bits.
  template <class Include>
  uint32_t include_uncounted(Nodes nodes, const Include& include) {
    uint32_t zones_with_nodes = 0;
    unseen_.assign(nodes);
    for (uint32_t zone = 0; zone < (zones_ != nullptr ? zones_->domain_end() : 1); ++zone) {
      const auto next = [&] { return zones_ != nullptr ? zones_->first_of(unseen_, zone) : unseen_.view().first(); };
      for (NodeId node = next(); node != no_node && visits_left_ >= 0; node = next()) {
        zones_with_nodes |= 1U << zone;
        if (fine_ == nullptr || fine_sum(fine_->domain(node)) == 0) {
          include(node, zone);
          break;
        }
        unseen_.remove(node);
        --visits_left_;
      }
    }
    return zones_with_nodes;
  }

  /// Includes a node for each other sum in each zone. Once a sum has been seen in every zone, its nodes cost nothing.
  template <class Include>
  void include_counted(Nodes nodes, uint32_t all_zones, const Include& include) {
    zones_by_sum_.assign(1, {0, all_zones});
    for (const auto& [counts, weight] : fine_counts_) {
      for (const auto [domain, count] : counts->entries()) {
        const int32_t sum = fine_counts_.size() == 1 ? weight * count : fine_sum(domain);
        auto seen = zones_by_sum_.begin();
        while (seen != zones_by_sum_.end() && seen->first != sum) ++seen;
        if (seen == zones_by_sum_.end()) seen = zones_by_sum_.insert(seen, {sum, 0});
        if (seen->second == all_zones) continue;
        if ((visits_left_ -= static_cast<int64_t>(fine_->members(domain).size())) < 0) return;
        for (const NodeId node : fine_->members(domain)) {
          if (!nodes.contains(node)) continue;
          const uint32_t zone = zones_ != nullptr ? zones_->domain(node) : 0;
          if ((seen->second & 1U << zone) == 0) include(node, zone);
          seen->second |= 1U << zone;
        }
      }
    }
  }

  Cluster cluster_;
  Topology* zones_ = nullptr;
  Topology* fine_ = nullptr;
  std::vector<std::pair<const DomainCounts*, int32_t>> fine_counts_;
  bool is_too_varied_ = false;

  int64_t visits_left_ = 0;
  NodeSet unseen_;
  std::vector<std::pair<int32_t, uint32_t>> zones_by_sum_;
  std::array<int32_t, HOIST_MOST_SCORE_DOMAINS> least_{};
  std::array<int32_t, HOIST_MOST_SCORE_DOMAINS> most_{};
};

}  // namespace hoist
