#pragma once

#include <re2/re2.h>

#include <hoist/events.hpp>
#include <hoist/label_selector.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <set>

#include "level.hpp"

namespace hoist::gang {

/// Volcano's HyperNodes: a tree of switches over the nodes, in which a lower tier is closer.
class HyperNodes {
 public:
  explicit HyperNodes(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_object_fields("topology.volcano.sh/v1alpha1", "HyperNode",
                                {"spec.tier", "spec.tierName", "spec.members"});
  }

  /// Throws if the HyperNode cannot be read, and then goes on without it.
  void on_object(const ObjectEvent& object) {
    by_name_.erase(object.name.text());
    if (!object.fields) return;
    const Argument spec(object.fields["spec"], "spec");
    HyperNode made{object.name, spec["tier"].required().integer(0, 0, INT32_MAX), spec["tierName"].value()};
    for (const Argument& member : spec["members"].items()) {
      (member["type"].choice({"Node", "HyperNode"}) == 0 ? made.nodes : made.children).emplace_back(member["selector"]);
    }
    by_name_.emplace(object.name.text(), std::move(made));
  }

  /// The highest first.
  std::vector<int64_t> tiers() const {
    std::set<int64_t> tiers;
    for (const auto& [name, each] : by_name_) tiers.insert(each.tier);
    return {tiers.rbegin(), tiers.rend()};
  }
  /// -1 if no HyperNode has that tierName.
  int64_t tier_named(Value name) const {
    const auto found = std::ranges::find(by_name_, name, [](const auto& entry) { return entry.second.tier_name; });
    return found != by_name_.end() ? found->second.tier : -1;
  }

  /// A node's domain is the highest HyperNode above it that is of at most this tier.
  void fill(Level& level, int64_t tier) const {
    std::map<std::string_view, NodeId> nodes;
    cluster_.nodes().for_each([&](NodeId node) { nodes.emplace(cluster_.name(node).text(), node); });
    std::vector<const HyperNode*> tops;
    for (const auto& [name, each] : by_name_) {
      if (each.tier <= tier) tops.push_back(&each);
    }
    std::ranges::stable_sort(tops, std::greater(), &HyperNode::tier);

    std::vector<uint32_t> domains(cluster_.capacity());
    std::vector<Value> names(1);
    std::set<const HyperNode*> seen;
    for (const HyperNode* top : tops) {
      if (!seen.insert(top).second) continue;
      const auto domain = static_cast<uint32_t>(names.size());
      names.push_back(top->name);
      for (std::vector<const HyperNode*> open{top}; !open.empty();) {
        const HyperNode& current = *open.back();
        open.pop_back();
        for (const Selector& selector : current.nodes) {
          selector.for_each_named(nodes, [&](NodeId node) {
            if (domains[index(node)] == 0 && selector.has_labels(cluster_, node)) domains[index(node)] = domain;
          });
        }
        for (const Selector& selector : current.children) {
          selector.for_each_named(by_name_, [&](const HyperNode& child) {
            if (child.tier < current.tier && !selector.by_labels() && seen.insert(&child).second)
              open.push_back(&child);
          });
        }
      }
    }
    level.assign(std::move(domains), std::move(names));
  }

 private:
  class Selector {
   public:
    explicit Selector(const Argument& selector)
        : name_(selector["exactMatch"]["name"].string()), labels_(selector["labelMatch"].value()) {
      if (const Argument pattern = selector["regexMatch"]["pattern"]) {
        pattern_ = std::make_shared<RE2>(std::string(pattern.string()), RE2::Quiet);
        if (!pattern_->ok()) pattern.fail("is not a regular expression: " + pattern_->error());
      } else if (name_.empty() && !by_labels()) {
        selector.fail("needs one of exactMatch, regexMatch and labelMatch");
      }
    }

    bool by_labels() const { return !labels_.is_null(); }
    bool has_labels(const Cluster& cluster, NodeId node) const {
      return std::ranges::all_of(labels_.requirements(),
                                 [&](const Requirement& each) { return each.accepts(cluster.label(each.key)(node)); });
    }
    template <class Item, class Visit>
    void for_each_named(const std::map<std::string_view, Item>& items, const Visit& visit) const {
      if (!name_.empty()) {
        if (const auto found = items.find(name_); found != items.end()) visit(found->second);
        return;
      }
      for (const auto& [name, item] : items) {
        if (!pattern_ || RE2::PartialMatch({name.data(), name.size()}, *pattern_)) visit(item);
      }
    }

   private:
    std::string_view name_;
    std::shared_ptr<const RE2> pattern_;
    LabelSelector labels_;
  };

  struct HyperNode {
    Value name;
    int64_t tier;
    Value tier_name;
    std::vector<Selector> nodes{};
    std::vector<Selector> children{};
  };

  Cluster cluster_;
  std::map<std::string_view, HyperNode> by_name_;
};

}  // namespace hoist::gang
