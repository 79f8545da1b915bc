#pragma once

#include <hoist/domain_counts.hpp>
#include <hoist/events.hpp>
#include <hoist/pod_index.hpp>
#include <list>
#include <vector>

namespace hoist::affinity {

struct Term;
/// Each query has its terms, one for each topology key that it is used with.
using Index = PodIndex<std::list<Term>>;

/// Some pods and a topology key, however many pods' rules name them, with live counts by domain.
struct Term {
  Term(Index::Query& its_query, Topology& topology)
      : query(&its_query), matching(topology), forbidding(topology), preferring(topology) {}

  Index::Query* query;
  bool counts_matches = false;                     ///< `matching` is kept only once a pending pod has needed it
  DomainCounts matching;                           ///< pods that match the term
  DomainCounts forbidding;                         ///< pods that have it as a required anti-affinity
  DomainCounts preferring;                         ///< the sum of the weights that pods give it
  int32_t lowest_forbidding_priority = INT32_MAX;  ///< of all pods that `forbidding` ever counted
};

struct WeightedTerm {
  Term* term;
  int32_t weight;
};

/// One pod's affinity, and what others' terms can know of it.
struct Rules {
  Index::Group* group = nullptr;
  std::vector<Term*> required;  ///< each counts only the pods that match all of them
  std::vector<Term*> forbidden;
  std::vector<WeightedTerm> preferred;  ///< negative for anti-affinity
  std::vector<WeightedTerm> offered;    ///< what it adds to the scores of pods that its terms match, once placed
};

/// All terms, and their counts.
class Terms {
 public:
  explicit Terms(Cluster cluster) : topologies_(cluster) {}

  Index::Group& group(Value space, Value labels) { return index_.group(space, labels); }

  const Index& pods() const { return index_; }

  Term& intern(std::vector<PodSelector> selectors, Value key) {
    Index::Query& query = index_.query(std::move(selectors));
    Topology& topology = topologies_[key];
    for (Term& known : query.books) {
      if (&known.matching.topology() == &topology) return known;
    }
    return query.books.emplace_back(query, topology);
  }

  DomainCounts& matching(Term& term) {
    if (!std::exchange(term.counts_matches, true)) {
      index_.for_each_pod(*term.query, [&](NodeId node) { term.matching.add(node, 1); });
    }
    return term.matching;
  }

  /// Calls `visit(term)` for each term that matches the pod.
  template <class Visit>
  static void for_each_matching(const Rules& rules, const Visit& visit) {
    for (Index::Query* query : rules.group->queries) {
      for (Term& term : query->books) visit(term);
    }
  }

  void on_pod(const PodEvent& event, const Rules& rules) {
    index_.update(*rules.group, event.pod.id(), event.node, event.added(), event.pod.priority());
    for (Index::Query* query : rules.group->queries) count_match(*query, event.node, event.delta());
    for (Term* term : rules.forbidden) {
      term->forbidding.add(event.node, event.delta());
      term->lowest_forbidding_priority = std::min(term->lowest_forbidding_priority, event.pod.priority());
    }
    for (const auto [term, weight] : rules.offered) term->preferring.add(event.node, event.delta() * weight);
  }

  void set_space_labels(Value space, Value labels) { index_.set_space_labels(space, labels, count_match); }

 private:
  static void count_match(Index::Query& query, NodeId node, int32_t delta) {
    for (Term& term : query.books) {
      if (term.counts_matches) term.matching.add(node, delta);
    }
  }

  Topologies topologies_;
  Index index_;
};

}  // namespace hoist::affinity
