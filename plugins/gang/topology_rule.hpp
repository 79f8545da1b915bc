#pragma once

#include <array>
#include <hoist/argument.hpp>
#include <hoist/cluster.hpp>
#include <string>
#include <vector>

namespace hoist::gang {

/// Where a set of pods wants to be, in any of the conventions. An empty rule asks for nothing.
struct TopologyRule {
  enum class Source {
    label,        ///< the keys are plain node labels
    kueue,        ///< the keys are levels of the first Kueue Topology that has them, or else plain labels
    kai,          ///< the keys are levels of the KAI Topology named `topology`
    hyper_nodes,  ///< the levels are the tiers of Volcano's HyperNodes
  };

  bool empty() const { return source != Source::hyper_nodes && !required && !preferred; }

  Source source = Source::label;
  Value required{};   ///< all pods are in one domain of this level
  Value preferred{};  ///< they are in as few domains of this level as they can be
  Value topology{};
  /// For hyper_nodes: all pods are under one HyperNode of at most this tier, or of the tier so named. With neither, the
  /// lowest tier is only preferred.
  int64_t highest_tier = 0;
  Value highest_tier_name{};
  /// If above 0, the rule is not for the whole set, but for each run of so many consecutive ranks.
  uint32_t slice_size = 0;
};

inline Value text_or_null(Value value) { return value.text().empty() ? Value() : value; }

/// What Kueue's annotations on a pod template ask for.
struct KueueRequest {
  static constexpr std::string_view prefix = "kueue.x-k8s.io/";
  static constexpr std::array<std::string_view, 9> annotations{"podset-required-topology",
                                                               "podset-preferred-topology",
                                                               "podset-slice-required-topology",
                                                               "podset-slice-size",
                                                               "podset-slice-required-topology-constraints",
                                                               "podset-group-name",
                                                               "podset-unconstrained-topology",
                                                               "pod-group-total-count",
                                                               "workload"};

  /// Throws std::invalid_argument, with the annotation and the cause.
  static KueueRequest read(const Cluster& cluster, Value all) {
    KueueRequest request;
    const auto is_ours = [](Member each) { return each.key.text().starts_with(prefix); };
    if (std::none_of(all.members().begin(), all.members().end(), is_ours)) return request;
    const auto get = [all](std::string_view key) {
      const std::string name = std::string(prefix).append(key);
      return Argument(text_or_null(all[name]), "annotation " + name);
    };
    if (const Argument total = get("pod-group-total-count")) request.total_count = count_of(total);
    request.workload = get("workload").value();
    request.names_gang =
        request.total_count > 0 || request.workload || get("podset-unconstrained-topology").value() == "true";
    // A running Kueue has chosen the domains, and has written them into the pod's nodeSelector.
    if (request.workload) return request;

    request.rule = {TopologyRule::Source::kueue, get("podset-required-topology").value(),
                    get("podset-preferred-topology").value()};
    request.group_name = get("podset-group-name").value();
    if (const Argument level = get("podset-slice-required-topology")) {
      request.add_slices(level.value(), count_of(get("podset-slice-size").required()));
    }
    if (const Argument layers = get("podset-slice-required-topology-constraints")) {
      for (const Argument& layer : Argument(parse(cluster, layers), layers.path()).items()) {
        request.add_slices(cluster.string(layer["topology"].required().string()), count_of(layer["size"].required()));
      }
    }
    request.names_gang = request.names_gang || !request.empty();
    return request;
  }

  bool empty() const { return rule.empty() && slices.empty(); }

  TopologyRule rule{};
  std::vector<TopologyRule> slices{};  ///< the outermost first
  Value group_name{};
  uint32_t total_count = 0;
  Value workload{};         ///< the name of its Workload, if a running Kueue has admitted the pod
  bool names_gang = false;  ///< the annotations say that the pod's workload is scheduled as a unit

 private:
  static uint32_t count_of(const Argument& setting) {
    const auto count = parse_number<int32_t>(setting.value().text());
    if (!count || *count < 1)
      setting.fail("\"" + std::string(setting.value().text()) + "\" is not a whole number above 0");
    return *count;
  }
  static Value parse(const Cluster& cluster, const Argument& setting) try {
    return cluster.parse(setting.value().text());
  } catch (const std::invalid_argument& error) {
    setting.fail(error.what());
  }
  void add_slices(Value level, uint32_t size) {
    slices.push_back({.source = TopologyRule::Source::kueue, .required = level, .slice_size = size});
  }
};

}  // namespace hoist::gang
