#include <algorithm>
#include <hoist/plugin.hpp>
#include <hoist/quantity.hpp>
#include <optional>
#include <unordered_map>

/// Goes by the cpu that nodes really use, and not by what their pods request. The figures come from metrics-server, or
/// from one of the profile's sources, whose JSON maps each node's name to a quantity of cpu.
class LoadAware {
 public:
  static constexpr auto description = "Keeps pods off nodes whose cpus are busy, and prefers idle nodes.";
  static constexpr auto depends = hoist::Depends::node;
  static constexpr auto sleeps_through = hoist::Change::pods | hoist::Change::object;
  /// One node's figure then costs neither the other nodes' cached scores nor an attempt of every pending pod.
  static constexpr bool invalidates_itself = true;

  explicit LoadAware(hoist::Setup& setup)
      : cluster_(setup.cluster()),
        cpu_(cluster_.resource("cpu")),
        limit_(setup.argument("limit", "The share of its cpu that a node may use; 0.9 by default.").number(0.9, 0, 1)) {
    const std::string_view source = setup.argument("source", "A source to read in place of NodeMetrics.").string();
    if (source.empty()) {
      setup.declare_object_fields("metrics.k8s.io/v1beta1", "NodeMetrics", {"usage.cpu"});
    } else {
      setup.declare_source(source);
    }
  }

  hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node node) const {
    return is_too_busy(node) ? hoist::reject("node(s) were too busy") : hoist::pass;
  }

  /// A node without a figure may be new, or may be in trouble, so it counts as half busy.
  int score(hoist::Pod /*pod*/, hoist::Node node) const {
    return static_cast<int>(100 - 100 * std::clamp(load(node).value_or(0.5), 0.0, 1.0));
  }

  void on_node(hoist::Node node, hoist::Value fields) {
    if (fields) nodes_[cluster_.name(node)] = node;
  }

  void on_object(const hoist::ObjectEvent& object) {
    if (object.kind == "NodeMetrics") return note(object.name, object.fields["usage"]["cpu"]);
    // While the source cannot be read, `data` keeps the last figures.
    const hoist::Value figures = object.fields["data"];
    for (const auto& [name, node] : nodes_) {
      if (!figures[name]) note(name, {});
    }
    for (const auto [name, usage] : figures.members()) note(name, usage);
  }

 private:
  std::optional<double> load(hoist::Node node) const {
    const auto usage = millicores_.find(cluster_.name(node));
    if (usage == millicores_.end() || cpu_.allocatable(node) == 0) return std::nullopt;
    return static_cast<double>(usage->second) / static_cast<double>(cpu_.allocatable(node));
  }

  bool is_too_busy(hoist::Node node) const { return load(node).value_or(0) > limit_; }

  void note(hoist::Value name, hoist::Value usage) {
    const auto known = nodes_.find(name);
    const bool exists = known != nodes_.end() && cluster_.nodes().contains(known->second);
    const bool was_refused = exists && is_too_busy(known->second);
    millicores_.erase(name);
    if (const auto used = hoist::parse_quantity(usage.text())) millicores_[name] = hoist::to_amount("cpu", *used);
    if (!exists) return;
    cluster_.drop_cached(nullptr, known->second);
    if (was_refused && !is_too_busy(known->second)) cluster_.wake_refused();
  }

  hoist::Cluster cluster_;
  hoist::Resource cpu_;
  double limit_;
  std::unordered_map<hoist::Value, hoist::Node> nodes_;  ///< both by name
  std::unordered_map<hoist::Value, int64_t> millicores_;
};

HOIST_PLUGINS(LoadAware)
