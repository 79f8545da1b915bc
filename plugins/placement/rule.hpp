#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "tags.hpp"

namespace hoist::placement {

/// What an expression's words refer to.
struct Context {
  Cluster cluster;
  TagCounts& tag_counts;
  Value application;
  Value rack_label;
  std::unordered_set<Value>& scopes;  ///< the labels that earlier expressions used as one
};

// NOLINTBEGIN(misc-no-recursion): max_depth bounds it

/// An expression, bound to live counts.
class Rule {
 public:
  Rule(const Expression& source, const Context& context)
      : form_(source.form), least_(source.least), most_(source.most) {
    for (const Expression& part : source.parts) parts_.emplace_back(part, context);
    for (const Target& target : source.targets) counts_.push_back(&counter(target, source.key, context));
    for (const std::string_view value : source.values) values_.push_back(context.cluster.string(value));
    if (!values_.empty()) attribute_ = context.cluster.label(source.key);
  }

  bool holds(NodeId node) const {
    const auto part_holds = [node](const Rule& part) { return part.holds(node); };
    switch (form_) {
      case Form::cardinality:
        return std::ranges::all_of(counts_, [&](const DomainCounts* counts) {
          const int32_t count = counts->at(node);
          return least_ <= count && count <= most_;
        });
      case Form::all_of:
        return std::ranges::all_of(parts_, part_holds);
      case Form::any_of:
        return std::ranges::any_of(parts_, part_holds);
      default:
        return attribute_ &&
               (std::ranges::find(values_, (*attribute_)(node)) != values_.end()) == (form_ == Form::equals);
    }
  }

  /// Keeps the nodes where it holds.
  void filter(Nodes nodes) {
    if (nodes.narrow() || attribute_) {
      nodes.keep_if([this](NodeId node) { return holds(node); });
    } else if (form_ == Form::any_of) {
      unmet_.assign(nodes);
      for (Rule& part : parts_) {
        scratch_.assign(unmet_);
        part.filter(scratch_);
        unmet_.view().remove(scratch_);
      }
      nodes.remove(unmet_);
    } else {
      for (Rule& part : parts_) part.filter(nodes);
      for (DomainCounts* counts : counts_) {
        if (least_ > 0) counts->keep_above(nodes, least_ - 1, scratch_);
        if (most_ != unbounded) counts->remove_above(nodes, most_);
      }
    }
  }

  /// With fewer pods, it might hold on the node.
  bool eviction_may_help(NodeId node) const {
    const auto may_help = [node](const Rule& part) { return part.eviction_may_help(node); };
    switch (form_) {
      case Form::cardinality:
        return std::ranges::all_of(counts_, [&](const DomainCounts* counts) { return counts->at(node) >= least_; });
      case Form::all_of:
        return std::ranges::all_of(parts_, may_help);
      case Form::any_of:
        return std::ranges::any_of(parts_, may_help);
      default:
        return holds(node);
    }
  }

 private:
  using Form = Expression::Form;

  static DomainCounts& counter(const Target& target, std::string_view scope, const Context& context) {
    const Cluster& cluster = context.cluster;
    Value key;
    if (!is_keyword(scope, "NODE")) key = is_keyword(scope, "RACK") ? context.rack_label : cluster.string(scope);
    if (key && context.scopes.insert(key).second && cluster.label(key.text()).domain_end() <= 1) {
      cluster.warn("no node has the label \"" + std::string(key.text()) + "\", so every count in that scope is 0");
    }
    Value owner;
    if (target.whose != Whose::all) owner = target.owner.empty() ? context.application : cluster.string(target.owner);
    return context.tag_counts.counter(cluster.string(target.tag), target.whose, owner, key);
  }

  Form form_;
  int32_t least_;
  int32_t most_;
  std::vector<DomainCounts*> counts_;
  std::optional<Label> attribute_;
  std::vector<Value> values_;
  std::vector<Rule> parts_;
  NodeSet scratch_;
  NodeSet unmet_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace hoist::placement
