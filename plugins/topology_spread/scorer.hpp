#pragma once

#include <cmath>
#include <hoist/column.hpp>
#include <hoist/domain_scores.hpp>
#include <hoist/traits.hpp>

#include "constraints.hpp"

namespace hoist::topology_spread {

/// The raw score of ScheduleAnyway constraints: the more peers in a node's domains, the higher, and the worse.
class Scorer {
 public:
  explicit Scorer(Cluster cluster) : cluster_(cluster), domain_scores_(cluster) {}

  void score(const Shape& shape, Nodes feasible, int32_t* scores) {
    prepare(shape, feasible);
    if (!score_by_domain(scores)) score_by_node(scores);
    ignored_.view().for_each([=](NodeId node) { scores[index(node)] = HOIST_NO_SCORE; });
  }

  std::optional<hoist_score_range> range(const Shape& shape, Nodes feasible) {
    prepare(shape, feasible);
    domain_scores_.start();
    for (const Term& term : terms_) {
      domain_scores_.depends_on(*term.peers, 1);
      // A term adds nothing for a node that lacks its label.
      const bool some_lack_label = !shape.needs_all_keys && !term.topology->members(0).empty();
      if (some_lack_label && !domain_scores_.depends_on(*term.topology)) return std::nullopt;
    }
    if (domain_scores_.counts_not_by_zone() > 1) return std::nullopt;  // their weights are no whole numbers
    auto found = domain_scores_.range(scored_, [this](NodeId node) { return score(node); });
    if (found) found->has_gaps = ignored_.view().empty() ? 0 : 1;
    return found;
  }
  int32_t score_in_range(NodeId node) const { return scored_.contains(node) ? score(node) : HOIST_NO_SCORE; }

 private:
  /// Finds the nodes to score, and what a peer weighs.
  void prepare(const Shape& shape, Nodes feasible) {
    scored_.assign(feasible);
    for (const Constraint& each : shape.soft) {
      if (shape.needs_all_keys) each.topology->keep_labelled(scored_);
    }
    terms_.clear();
    for (const Constraint& each : shape.soft) {
      // A peer weighs more where there are many domains to choose from.
      const size_t domains = each.per_node ? scored_.view().count() : each.topology->count_domains(scored_);
      terms_.push_back(
          {each.topology, &each.tally->counts(), std::log(static_cast<double>(domains + 2)), each.max_skew - 1.0});
    }
    ignored_.assign(feasible);
    ignored_.view().remove(scored_);
  }

  /// What one constraint adds for a node that has its label.
  struct Term {
    double operator()(int32_t count) const { return count * weight + slack; }

    Topology* topology;
    DomainCounts* peers;
    double weight;
    double slack;
  };

  /// A sum that is not negative rounds half away from zero when the double just below a half is added.
  static int32_t round(double sum) { return static_cast<int32_t>(sum + 0.49999999999999994); }

  /// The rule. The rest of this class is two faster ways to its result.
  int32_t score(NodeId node) const {
    double sum = 0;
    for (const Term& term : terms_) sum += term.topology->domain(node) != 0 ? term(term.peers->at(node)) : 0;
    return round(sum);
  }

  /// Most often one constraint is on zones, and the others have peers on few nodes. All other nodes of a zone then have
  /// one score. False if that is not so.
  bool score_by_domain(int32_t* scores) {
    const auto coarse = std::find_if(terms_.begin(), terms_.end(), [](const Term& term) {
      return term.topology == &term.peers->topology() && term.topology->has_few_domains();
    });
    const Term* zones = coarse != terms_.end() ? &*coarse : nullptr;
    exceptions_.clear();
    for (const Term& term : terms_) {
      if (&term == zones) continue;
      if (!note_exceptions(term.topology->members(0))) return false;
      for (const auto [domain, count] : term.peers->entries()) {
        if (!note_exceptions(term.peers->topology().members(domain))) return false;
      }
    }

    const auto usual_score = [&](uint32_t zone) {
      double sum = 0;
      for (const Term& term : terms_)
        sum += &term != zones ? term(0) : zone != 0 ? term(term.peers->of_domain(zone)) : 0;
      return round(sum);
    };
    if (zones == nullptr) {
      std::fill_n(scores, cluster_.capacity(), usual_score(0));
    } else {
      const std::span<int32_t> by_zone = zones->topology->blank_table();
      for (uint32_t zone = 0; zone < by_zone.size(); ++zone) by_zone[zone] = usual_score(zone);
      zones->topology->look_up(by_zone, [=](size_t n, int32_t usual) { scores[n] = usual; });
    }
    for (const NodeId node : exceptions_) scores[index(node)] = score(node);
    return true;
  }

  /// False once they are too many to score one by one.
  bool note_exceptions(std::span<const NodeId> nodes) {
    if (exceptions_.size() + nodes.size() > cluster_.capacity() / 16) return false;
    for (const NodeId node : nodes) {
      if (scored_.contains(node)) exceptions_.push_back(node);
    }
    return true;
  }

  void score_by_node(int32_t* scores) {
    sums_.resize(cluster_.capacity());
    for (const Term& term : terms_) {
      std::fill_n(scores, cluster_.capacity(), 0);
      term.peers->add_to(scores, 1);
      add_term(term, scores, &term == terms_.data(), &term == &terms_.back());
    }
  }

  /// `column` has the term's peers. After the last term it has the rounded sums.
  void add_term(Term term, int32_t* column, bool is_first, bool is_last) {
    simd::run([=, sums = sums_.data(), labels = term.topology->domains(), begin = scored_.view().column_begin(),
               end = scored_.view().column_end()] {
      const auto own = [=](size_t n) { return term(column[n]) * static_cast<int32_t>(labels[n] != 0); };
      if (is_first && is_last) {
        for (size_t n = begin; n < end; ++n) column[n] = round(own(n));
      } else if (is_first) {
        for (size_t n = begin; n < end; ++n) sums[n] = own(n);
      } else if (is_last) {
        for (size_t n = begin; n < end; ++n) column[n] = round(sums[n] + own(n));
      } else {
        for (size_t n = begin; n < end; ++n) sums[n] += own(n);
      }
    });
  }

  Cluster cluster_;
  std::vector<Term> terms_;
  NodeSet scored_;
  NodeSet ignored_;
  std::vector<NodeId> exceptions_;
  Column<double> sums_;
  DomainScores domain_scores_;
};

}  // namespace hoist::topology_spread
