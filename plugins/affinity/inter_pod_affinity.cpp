#include <hoist/domain_scores.hpp>
#include <hoist/plugin.hpp>

#include "rules.hpp"
#include "terms.hpp"

namespace hoist::affinity {

class InterPodAffinity {
 public:
  static constexpr auto description = "Applies pod affinity and anti-affinity: the pod's own, and that of placed pods.";
  static constexpr auto scale = Scale::to_range;

  explicit InterPodAffinity(Setup& setup)
      : cluster_(setup.cluster()),
        terms_(cluster_),
        domain_scores_(cluster_),
        hard_weight_(
            static_cast<int32_t>(setup
                                     .argument("hardPodAffinityWeight",
                                               "What a placed pod's required affinity adds to a score; 1 by default.")
                                     .integer(1, 0, 100))),
        needs_own_preference_(
            setup.argument("ignorePreferredTermsOfExistingPods", "Scores only pods that have a preferred term.")
                .boolean(false)) {
    setup.declare_pod_fields(
        {"metadata.namespace", "metadata.labels", "spec.affinity.podAffinity", "spec.affinity.podAntiAffinity"});
    setup.declare_object_fields("v1", "Namespace", {"metadata.labels"});
  }

  Rules compile(Pod pod) { return read_rules(pod, terms_, hard_weight_); }
  Skip skips(const Rules& rules) const {
    return skip_if(needs_own_preference_ && rules.preferred.empty(), Skip::score);
  }

  void on_pod(const PodEvent& event, const Rules& rules) { terms_.on_pod(event, rules); }
  void on_object(const ObjectEvent& space) { terms_.set_space_labels(space.name, space.fields["metadata"]["labels"]); }

  /// Most pods have no terms, and match none. The filter is idle and not skipped, as a pod that forbids them may come.
  static Admission pre_filter(PodState /*pod*/, const Rules& rules) {
    bool filters = !rules.required.empty() || !rules.forbidden.empty();
    bool scores = !rules.preferred.empty();
    Terms::for_each_matching(rules, [&](const Term& term) {
      filters = filters || !term.forbidding.empty();
      scores = scores || !term.preferring.empty();
    });
    return Admission::go_on(skip_if(!filters, Skip::idle) | skip_if(!scores, Skip::score));
  }

  void filter(const Rules& rules, Nodes nodes) {
    keep_affine(rules, nodes);
    remove_forbidden(rules, nodes);
    remove_forbidden_by_others(rules, nodes);
  }

  void explain(const Rules& rules, Nodes nodes, Reasons reasons) {
    reasons.blame("node(s) didn't match pod affinity rules", nodes, Eviction::cannot_help,
                  [&](Nodes rest) { keep_affine(rules, rest); });
    reasons.blame("node(s) didn't match pod anti-affinity rules", nodes, Eviction::may_help,
                  [&](Nodes rest) { remove_forbidden(rules, rest); });
    reasons.add("node(s) didn't satisfy existing pods anti-affinity rules", nodes, Eviction::may_help);
  }

  void eviction_matters(const Rules& rules, int32_t priority, Nodes nodes) {
    const NodeSet unswayed(nodes);
    Terms::for_each_matching(rules, [&](Term& term) {
      if (term.lowest_forbidding_priority < priority) term.forbidding.remove_above(unswayed, 0);
    });
    for (const auto* own : {&rules.required, &rules.forbidden}) {
      for (const Term* term : *own) {
        terms_.pods().for_each_pod_below(*term->query, priority, [&](NodeId node) { unswayed.view().remove(node); });
      }
    }
    nodes.remove(unswayed);
  }

  void score(const Rules& rules, Nodes /*nodes*/, int32_t* scores) {
    std::fill_n(scores, cluster_.capacity(), 0);
    for (const auto [term, weight] : rules.preferred) terms_.matching(*term).add_to(scores, weight);
    Terms::for_each_matching(rules, [=](Term& term) { term.preferring.add_to(scores, 1); });
  }

  std::optional<hoist_score_range> score_range(const Rules& rules, Nodes feasible) {
    domain_scores_.start();
    weighted_counts_.clear();
    const auto add = [this](DomainCounts& counts, int32_t weight) {
      domain_scores_.depends_on(counts, weight);
      if (!counts.empty()) weighted_counts_.emplace_back(&counts, weight);
    };
    for (const auto [term, weight] : rules.preferred) add(terms_.matching(*term), weight);
    Terms::for_each_matching(rules, [&](Term& term) { add(term.preferring, 1); });
    return domain_scores_.range(feasible, [&](NodeId node) { return score_in_range(rules, node); });
  }

  int32_t score_in_range(const Rules& /*rules*/, NodeId node) const {
    int32_t sum = 0;
    for (const auto& [counts, weight] : weighted_counts_) sum += weight * counts->at(node);
    return sum;
  }

 private:
  void keep_affine(const Rules& rules, Nodes nodes) {
    if (rules.required.empty()) return;
    // The first of some pods that want to be together has nobody to join.
    const bool is_first = Index::matches(*rules.required.front()->query, *rules.group) &&
                          std::all_of(rules.required.begin(), rules.required.end(),
                                      [this](Term* term) { return terms_.matching(*term).empty(); });
    for (Term* term : rules.required) {
      DomainCounts& counts = terms_.matching(*term);
      is_first ? counts.topology().keep_labelled(nodes) : counts.keep_above(nodes, 0, scratch_);
    }
  }

  void remove_forbidden(const Rules& rules, Nodes nodes) {
    for (Term* term : rules.forbidden) terms_.matching(*term).remove_above(nodes, 0);
  }

  static void remove_forbidden_by_others(const Rules& rules, Nodes nodes) {
    Terms::for_each_matching(rules, [nodes](Term& term) { term.forbidding.remove_above(nodes, 0); });
  }

  Cluster cluster_;
  Terms terms_;
  DomainScores domain_scores_;
  std::vector<std::pair<const DomainCounts*, int32_t>> weighted_counts_;  ///< those of the last `score_range`
  int32_t hard_weight_;
  bool needs_own_preference_;
  NodeSet scratch_;
};

}  // namespace hoist::affinity

HOIST_PLUGINS(hoist::affinity::InterPodAffinity)
