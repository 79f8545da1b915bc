#pragma once

#include <hoist/application.hpp>
#include <hoist/plugin.hpp>

#include "rule.hpp"

namespace hoist::placement {

class PlacementConstraints {
 public:
  static constexpr auto description = "Places tagged pods by constraints in YARN's language, an application at a time.";

  struct Shape {
    Value application;
    std::string batch;
    TaggedPods* tagged = nullptr;
    std::optional<Rule> rule{};
    std::string reason{};
    /// A syntax error is stored here and not thrown, because a running pod's tags count even if its constraint is
    /// malformed.
    std::string fault{};
  };

  explicit PlacementConstraints(Setup& setup)
      : cluster_(setup.cluster()),
        tag_counts_(cluster_),
        rack_label_(cluster_.string(
            setup.argument("rackLabel", "The label that the scope RACK means; topology.kubernetes.io/rack by default.")
                .string("topology.kubernetes.io/rack"))) {
    read_application(setup);
    read_queue_wish(setup);
    setup.declare_pod_fields({tags_path, "metadata.annotations[hoist.dev/placement]",
                              "metadata.annotations[hoist.dev/app-tags]", "spec.priorityClassName"});
  }

  Shape compile(Pod pod) {
    const Value annotations = pod["metadata"]["annotations"];
    const std::vector<Value> tags = split_tags(cluster_, annotations[tags_key].text());
    const std::string_view text = annotations["hoist.dev/placement"].text();
    const size_t start = text.find_first_not_of(" \t\r\n");
    if (tags.empty() && start == std::string_view::npos) return {};

    Shape shape{cluster_.string(application_of(pod)), batch_of(pod)};
    if (!tags.empty()) {
      shape.tagged = &tag_counts_.add_tagged(shape.application,
                                             split_tags(cluster_, annotations["hoist.dev/app-tags"].text()), tags);
    }
    if (start == std::string_view::npos) return shape;
    try {
      shape.rule.emplace(Parser::parse(text), Context{cluster_, tag_counts_, shape.application, rack_label_, scopes_});
      shape.reason = "node(s) didn't satisfy the placement constraint ";
      shape.reason += text.substr(start, text.find_last_not_of(" \t\r\n") + 1 - start);
    } catch (const SyntaxError& error) {
      shape.fault = std::string("annotation hoist.dev/placement, ") + error.what();
    }
    return shape;
  }

  static Skip skips(const Shape& shape) {
    return skip_if(shape.fault.empty(), Skip::pre_filter) | skip_if(!shape.rule, Skip::filter | Skip::commit) |
           skip_if(shape.tagged == nullptr, Skip::events);
  }

  static std::string batch(const Shape& shape) { return shape.batch; }

  static Admission pre_filter(PodState /*pod*/, const Shape& shape) { throw std::invalid_argument(shape.fault); }

  static void on_pod(const PodEvent& event, const Shape& shape) { TagCounts::count(event, *shape.tagged); }

  static void filter(Shape& shape, Nodes nodes) {
    if (shape.rule) shape.rule->filter(nodes);
  }

  static void explain(const Shape& shape, Nodes nodes, Reasons reasons) {
    const NodeSet hopeless(nodes);
    nodes.keep_if([&](NodeId node) { return shape.rule && shape.rule->eviction_may_help(node); });
    hopeless.view().remove(nodes);
    reasons.add(shape.reason, nodes, Eviction::may_help);
    reasons.add(shape.reason, hopeless, Eviction::cannot_help);
  }

  /// This is also how an algorithm learns that a later placement broke an earlier one's constraint.
  static Veto accept(PodState /*pod*/, const Shape& shape, Destination destination) {
    return destination.reserves || !shape.rule || shape.rule->holds(destination.node) ? std::nullopt
                                                                                      : Veto(shape.reason);
  }

 private:
  /// A batch is scheduled in one turn. Pods of another queue or priority class are due at another turn, so they form a
  /// batch of their own.
  static std::string batch_of(Pod pod) {
    std::string name = "application " + application_of(pod);
    if (const std::string_view queue = queue_wish_of(pod); !queue.empty()) name.append(" in queue ").append(queue);
    if (const std::string_view rank = pod["spec"]["priorityClassName"].text(); !rank.empty()) {
      name.append(" of class ").append(rank);
    }
    return name;
  }

  Cluster cluster_;
  TagCounts tag_counts_;
  Value rack_label_;
  std::unordered_set<Value> scopes_;
};

}  // namespace hoist::placement
