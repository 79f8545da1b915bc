#pragma once

#include <array>
#include <hoist/events.hpp>
#include <hoist/label_selector.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <optional>
#include <set>

#include "topology_rule.hpp"

/// The PodGroup objects of five projects, read into one form.
namespace hoist::gang {

/// In the order in which a pod's references to them count.
enum class Api : uint8_t { coscheduling, old_coscheduling, volcano, kai, kubernetes };

/// Members of a PodGroup that have a minimum or a topology of their own.
struct Subgroup {
  Value name{};    ///< KAI's subgroup, or Volcano's task
  Value parent{};  ///< KAI's
  uint32_t min_member = 0;
  TopologyRule rule{};
};

/// An entry of Volcano's subGroupPolicy.
struct SubgroupPolicy {
  LabelSelector selector;
  Value label_keys;  ///< pods that agree on these labels are one subgroup
  TopologyRule rule;
};

struct PodGroupSpec {
  const Subgroup* subgroup(Value name) const {
    const auto found = std::ranges::find(subgroups, name, &Subgroup::name);
    return name && found != subgroups.end() ? &*found : nullptr;
  }

  uint32_t min_member = 0;
  bool disrupted_whole = false;  ///< no member may be evicted alone, even above the minimum
  TopologyRule rule{};
  std::vector<Subgroup> subgroups{};
  std::vector<SubgroupPolicy> policies{};
  /// Kubernetes requires the members to have the same. Either may be null.
  Value priority{};
  Value priority_class{};
};

class PodGroups {
 public:
  struct Version {
    std::string_view api_version;
    Api api;
  };
  /// An API server may serve one object in several versions, and then the first counts.
  static constexpr std::array<Version, 7> versions{{{"scheduling.x-k8s.io/v1alpha1", Api::coscheduling},
                                                    {"scheduling.sigs.k8s.io/v1alpha1", Api::old_coscheduling},
                                                    {"scheduling.volcano.sh/v1beta1", Api::volcano},
                                                    {"scheduling.run.ai/v2alpha2", Api::kai},
                                                    {"scheduling.k8s.io/v1beta1", Api::kubernetes},
                                                    {"scheduling.k8s.io/v1alpha3", Api::kubernetes},
                                                    {"scheduling.k8s.io/v1alpha2", Api::kubernetes}}};

  /// The PodGroups of one namespace and name.
  struct Entry {
    /// That of the pod's own convention. Coscheduling's and Volcano's stand in for each other, since operators mix
    /// them.
    const PodGroupSpec* find(Api api) const {
      for (const bool exact : {true, false}) {
        for (size_t i = 0; i < versions.size(); ++i) {
          const bool matches = exact ? versions[i].api == api : api <= Api::volcano && versions[i].api <= Api::volcano;
          if (matches && specs[i]) return specs[i].get();
        }
      }
      return nullptr;
    }

    std::array<std::unique_ptr<PodGroupSpec>, versions.size()> specs;
  };

  explicit PodGroups(Setup& setup) : cluster_(setup.cluster()) {
    for (const Version& version : versions) setup.declare_object_fields(version.api_version, "PodGroup", {"spec"});
  }

  /// The result keeps its address.
  Entry& operator()(Value space, Value name) { return entries_[{space, name}]; }

  /// Throws if the PodGroup cannot be read. Its pods then wait as if it did not exist.
  void on_object(Value space, const ObjectEvent& object) {
    const auto* version = std::ranges::find(versions, object.api_version.text(), &Version::api_version);
    auto& slot = (*this)(space, object.name).specs.at(version - versions.begin());
    slot.reset();
    if (!object.fields) return;
    title_ = std::string("PodGroup ").append(space.text()).append("/").append(object.name.text());
    api_ = version->api;
    slot = std::make_unique<PodGroupSpec>(read(Argument(object.fields["spec"], "spec")));
  }

 private:
  static uint32_t count(const Argument& number, int64_t fallback) {
    return static_cast<uint32_t>(number.integer(fallback, 0, INT32_MAX));
  }

  /// Warns once for each field, since an operator writes the same fields into thousands of PodGroups.
  void warn(const Argument& field, const std::string& detail = "") {
    std::string path = field.path();
    std::erase_if(path, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (warned_.emplace(api_, path).second) {
      cluster_.warn(title_ + ": " + field.path() + " is not enforced, here or in any other PodGroup" + detail);
    }
  }
  void warn_of_others(const Argument& object, std::initializer_list<std::string_view> enforced) {
    for (const auto [key, value] : object.value().members()) {
      const bool is_set = !value.empty() || !value.text().empty();
      if (is_set && std::ranges::count(enforced, key.text()) == 0) warn(object[key.text()]);
    }
  }

  PodGroupSpec read(const Argument& spec) {
    if (api_ == Api::volcano) return read_volcano(spec);
    if (api_ == Api::kai) return read_kai(spec);
    if (api_ == Api::kubernetes) return read_kubernetes(spec);
    warn_of_others(spec, {"minMember"});
    return {count(spec["minMember"], 1)};
  }

  /// The plugin Headroom reads `queue`.
  PodGroupSpec read_volcano(const Argument& spec) {
    warn_of_others(spec, {"minMember", "minTaskMember", "networkTopology", "subGroupPolicy", "queue"});
    PodGroupSpec group{count(spec["minMember"], 1), false, read_network_topology(spec["networkTopology"])};
    uint64_t sum = 0;
    for (const Member task : spec["minTaskMember"].value().members()) {
      group.subgroups.push_back({task.key, {}, count(spec["minTaskMember"][task.key.text()], 0)});
      sum += group.subgroups.back().min_member;
    }
    // Volcano's controller lists each task's replicas here, even for a job whose minAvailable is lower.
    if (spec["minMember"] && sum > group.min_member) {
      cluster_.warn(title_ +
                    ": spec.minTaskMember is not enforced, as in Volcano, because it adds up to more than minMember");
      group.subgroups.clear();
    }
    for (const Argument& policy : spec["subGroupPolicy"].items()) {
      warn_of_others(policy, {"name", "subGroupSize", "labelSelector", "matchLabelKeys", "networkTopology"});
      TopologyRule rule = read_network_topology(policy["networkTopology"]);
      if (rule.empty()) {
        if (policy["subGroupSize"]) warn(policy["subGroupSize"], " that gives it no networkTopology");
        continue;
      }
      const Value keys = policy["matchLabelKeys"].value();
      if (keys.empty()) rule.slice_size = count(policy["subGroupSize"], 0);
      const Value selector = policy["labelSelector"].value();
      group.policies.push_back({selector ? LabelSelector(selector) : LabelSelector::everything(), keys, rule});
    }
    return group;
  }

  TopologyRule read_network_topology(const Argument& topology) {
    if (!topology) return {};
    warn_of_others(topology, {"mode", "highestTierAllowed", "highestTierName"});
    TopologyRule rule{TopologyRule::Source::hyper_nodes};
    if (topology["mode"].choice({"hard", "soft"}) == 1) return rule;
    rule.highest_tier_name = text_or_null(topology["highestTierName"].value());
    if (!rule.highest_tier_name) rule.highest_tier = topology["highestTierAllowed"].integer(1, 1, INT32_MAX);
    return rule;
  }

  PodGroupSpec read_kai(const Argument& spec) {
    warn_of_others(spec, {"minMember", "topologyConstraint", "subGroups"});
    PodGroupSpec group{count(spec["minMember"], 1), false, read_kai_constraint(spec["topologyConstraint"])};
    for (const Argument& subgroup : spec["subGroups"].items()) {
      warn_of_others(subgroup, {"name", "parent", "minMember", "topologyConstraint"});
      group.subgroups.push_back({cluster_.string(subgroup["name"].required().string()),
                                 text_or_null(subgroup["parent"].value()), count(subgroup["minMember"], 0),
                                 read_kai_constraint(subgroup["topologyConstraint"])});
    }
    // Pods belong to the subgroups that have no children.
    for (Subgroup& subgroup : group.subgroups) {
      if (subgroup.min_member == 0 || std::ranges::count(group.subgroups, subgroup.name, &Subgroup::parent) == 0)
        continue;
      subgroup.min_member = 0;
      warn(Argument({}, "the minMember of a subgroup that has children"));
    }
    return group;
  }

  TopologyRule read_kai_constraint(const Argument& constraint) {
    warn_of_others(constraint, {"topology", "requiredTopologyLevel", "preferredTopologyLevel"});
    return {TopologyRule::Source::kai, text_or_null(constraint["requiredTopologyLevel"].value()),
            text_or_null(constraint["preferredTopologyLevel"].value()), text_or_null(constraint["topology"].value())};
  }

  /// The references to a Workload say only where the group came from.
  PodGroupSpec read_kubernetes(const Argument& spec) {
    warn_of_others(spec, {"schedulingPolicy", "schedulingConstraints", "disruptionMode", "priority",
                          "priorityClassName", "podGroupTemplateRef", "workloadRef"});
    warn_of_others(spec["schedulingPolicy"], {"basic", "gang"});
    warn_of_others(spec["schedulingPolicy"]["gang"], {"minCount"});
    warn_of_others(spec["schedulingConstraints"], {"topology"});
    const Argument gang = spec["schedulingPolicy"]["gang"];
    const Value mode = spec["disruptionMode"].value();
    PodGroupSpec group{gang ? count(gang["minCount"], 1) : 0, mode == "PodGroup" || mode["all"]};
    group.priority = spec["priority"].value();
    group.priority_class = text_or_null(spec["priorityClassName"].value());
    const std::vector<Argument> levels = spec["schedulingConstraints"]["topology"].items();
    if (levels.size() > 1) levels[1].fail("a PodGroup has at most one topology key");
    if (!levels.empty()) group.rule.required = cluster_.string(levels[0]["key"].required().string());
    return group;
  }

  Cluster cluster_;
  std::map<std::pair<Value, Value>, Entry> entries_;
  std::set<std::pair<Api, std::string>> warned_;
  // These two are of the PodGroup that is being read.
  std::string title_;
  Api api_{};
};

}  // namespace hoist::gang
