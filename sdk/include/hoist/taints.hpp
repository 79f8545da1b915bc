#pragma once

#include <algorithm>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <vector>

namespace hoist {

/// A taint's value as `Gt` and `Lt` compare it: a decimal integer, without a plus sign or leading zeros.
inline std::optional<int64_t> taint_number(std::string_view text) {
  const bool is_padded = text.starts_with("-0") || (text.size() > 1 && text.starts_with('0'));
  return is_padded ? std::nullopt : parse_number<int64_t>(text);
}

/// Whether any of a pod's `tolerations` matches a taint.
inline bool tolerates(Value tolerations, std::string_view key, std::string_view value, std::string_view effect) {
  const auto all = tolerations.items();
  return std::any_of(all.begin(), all.end(), [&](Value toleration) {
    const auto open_or = [&](std::string_view field, std::string_view wanted) {
      const std::string_view text = toleration[field].text();
      return text.empty() || text == wanted;
    };
    if (!open_or("effect", effect) || !open_or("key", key)) return false;
    const Value comparison = toleration["operator"];
    if (comparison == "Gt" || comparison == "Lt") {
      const auto own = taint_number(value);
      const auto bound = taint_number(toleration["value"].text());
      return own && bound && (comparison == "Gt" ? *own > *bound : *own < *bound);
    }
    return comparison == "Exists" || (open_or("operator", "Equal") && toleration["value"].text() == value);
  });
}

/// The taints of all nodes. Declare `path`, and call `set` from on_node.
class Taints {
 public:
  static constexpr std::string_view path = "spec.taints";

  void set(NodeId node, Value fields) {
    if (by_node_.size() <= index(node)) by_node_.resize(index(node) + 1);
    const Value taints = by_node_[index(node)] = fields["spec"]["taints"];
    taints.empty() ? tainted_.remove(node) : tainted_.add(node);
  }

  /// Removes the nodes with a NoSchedule or NoExecute taint that is not tolerated.
  void filter(Value tolerations, Nodes nodes) const {
    for_each_untolerated(tolerations, true, nodes, [nodes](NodeId node, int32_t) { nodes.remove(node); });
  }

  /// Calls `visit(node, count)` for each node that has untolerated taints. With `hard`, NoSchedule and NoExecute taints
  /// count. Without it, PreferNoSchedule taints count.
  template <class Visit>
  void for_each_untolerated(Value tolerations, bool hard, Nodes nodes, const Visit& visit) const {
    if (!nodes.intersects(tainted_)) return;
    // The nodes of one pool share one list of taints, so caching a few lists' counts serves nearly all nodes.
    std::array<std::pair<Value, int32_t>, 16> recent{};
    scratch_.assign(nodes);
    scratch_.view().keep(tainted_);
    scratch_.view().for_each([&](NodeId node) {
      const Value taints = by_node_[index(node)];
      auto& [known, count] = recent[taints.id() % recent.size()];
      if (known != taints) count = untolerated(tolerations, known = taints, hard);
      if (count > 0) visit(node, count);
    });
  }

 private:
  static int32_t untolerated(Value tolerations, Value taints, bool hard) {
    int32_t count = 0;
    for (const Value taint : taints.items()) {
      const std::string_view effect = taint["effect"].text();
      const bool counts = hard != (effect == "PreferNoSchedule");  // an unknown effect may be a hard rule
      if (counts && !tolerates(tolerations, taint["key"].text(), taint["value"].text(), effect)) ++count;
    }
    return count;
  }

  std::vector<Value> by_node_;
  NodeSet tainted_;
  mutable NodeSet scratch_;
};

}  // namespace hoist
