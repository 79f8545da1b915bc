#include <hoist/plugin.hpp>

#include "constraints.hpp"
#include "scorer.hpp"

namespace hoist::topology_spread {

class PodTopologySpread {
 public:
  static constexpr auto description = "Spreads a pod's peers evenly over zones, nodes or any other label.";
  static constexpr auto scale = Scale::mirrored;

  explicit PodTopologySpread(Setup& setup) : constraints_(setup), scorer_(setup.cluster()) {}

  Shape compile(Pod pod) { return constraints_.compile(pod); }

  void on_node(NodeId node, Value fields) { constraints_.on_node(node, fields); }
  void on_pod(const PodEvent& event, const Shape& shape) { constraints_.on_pod(event, shape); }
  void on_object(const ObjectEvent& object) { constraints_.on_object(object); }

  Admission pre_filter(PodState /*pod*/, Shape& shape) {
    constraints_.resolved(shape);
    return Admission::go_on(skip_if(shape.hard.empty(), Skip::filter) | skip_if(shape.soft.empty(), Skip::score));
  }

  void filter(Shape& shape, Nodes nodes) {
    for (const Constraint& each : constraints_.resolved(shape).hard) {
      each.topology->keep_labelled(nodes);
      remove_skewed(each, nodes);
    }
  }

  void explain(Shape& shape, Nodes nodes, Reasons reasons) {
    for (const Constraint& each : constraints_.resolved(shape).hard) {
      reasons.blame("node(s) didn't match pod topology spread constraints (missing required label)", nodes,
                    Eviction::cannot_help, [&](Nodes rest) { each.topology->keep_labelled(rest); });
      reasons.blame("node(s) didn't match pod topology spread constraints", nodes, Eviction::may_help,
                    [&](Nodes rest) { remove_skewed(each, rest); });
    }
  }

  void eviction_matters(Shape& shape, int32_t priority, Nodes nodes) {
    with_peers_.clear();
    for (const Constraint& each : constraints_.resolved(shape).hard) {
      constraints_.pods().for_each_pod_below(each.tally->query(), priority,
                                             [&](NodeId node) { with_peers_.add(node); });
    }
    nodes.keep(with_peers_);
  }

  void score(Shape& shape, Nodes nodes, int32_t* scores) {
    if (constraints_.resolved(shape).soft.empty())
      return nodes.for_each([=](NodeId n) { scores[index(n)] = HOIST_NO_SCORE; });
    scorer_.score(shape, nodes, scores);
  }

  std::optional<hoist_score_range> score_range(Shape& shape, Nodes feasible) {
    return constraints_.resolved(shape).soft.empty() ? std::nullopt : scorer_.range(shape, feasible);
  }
  int32_t score_in_range(Shape& /*shape*/, NodeId node) const { return scorer_.score_in_range(node); }

 private:
  static void remove_skewed(const Constraint& constraint, Nodes nodes) {
    const int32_t lowest = constraint.tally->lowest(constraint.min_domains);
    constraint.tally->counts().remove_above(nodes, lowest + constraint.max_skew - (constraint.matches_self ? 1 : 0));
  }

  Constraints constraints_;
  Scorer scorer_;
  NodeSet with_peers_;
};

}  // namespace hoist::topology_spread

HOIST_PLUGINS(hoist::topology_spread::PodTopologySpread)
