#include <algorithm>
#include <hoist/plugin.hpp>

/// A rule to start from: change it into your own. <hoist/plugin.hpp> lists the members that a plugin may have.
struct PluginName {
  static constexpr auto description = "Keeps pods off nodes that run too hot, and prefers cool ones.";
  /// The results depend on the pod and the node alone, so hoist may cache them. If in doubt, remove this line.
  static constexpr auto depends = hoist::Depends::node;

  /// Declares all that the plugin reads.
  explicit PluginName(hoist::Setup& setup)
      : limit(setup.argument("limit", "The most degrees that a node may have; 80 by default.").integer(80, 0, 100)),
        temperature(setup.node_label<int>("example.com/temperature")) {}

  hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node node) const {
    if (temperature(node).value_or(0) > limit) return hoist::reject("node(s) were too hot");
    return hoist::pass;
  }

  /// From 0 to 100, for each node that passed every filter.
  int score(hoist::Pod /*pod*/, hoist::Node node) const {
    return 100 - std::clamp(temperature(node).value_or(50), 0, 100);
  }

  int64_t limit;
  hoist::NodeField<int> temperature;
};

HOIST_PLUGINS(PluginName)
