#pragma once

#include <hoist/fields.hpp>
#include <stdexcept>

#include "terms.hpp"

/// Reads a pod's podAffinity and podAntiAffinity.
namespace hoist::affinity {

inline PodSelector selector_of(Value term, Value own_space) {
  PodSelector selector{LabelSelector(term["labelSelector"]), {}, LabelSelector(term["namespaceSelector"])};
  for (const Value space : term["namespaces"].items()) selector.spaces.push_back(space);
  if (selector.spaces.empty() && selector.space_labels.is_null()) selector.spaces.push_back(own_space);
  return selector;
}

inline Value key_of(Value term) {
  if (!term["topologyKey"]) throw std::invalid_argument("a pod affinity term has no topologyKey");
  return term["topologyKey"];
}

/// `hard_weight` is what a placed pod's required affinity adds to the scores of the pods that it asks for.
inline Rules read_rules(Pod pod, Terms& terms, int32_t hard_weight) {
  constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";
  const Value space = pod["metadata"]["namespace"];
  const Value affinity = pod["spec"]["affinity"]["podAffinity"];
  const Value anti_affinity = pod["spec"]["affinity"]["podAntiAffinity"];
  const auto intern = [&](Value term) { return &terms.intern({selector_of(term, space)}, key_of(term)); };

  Rules rules;
  rules.group = &terms.group(space, pod["metadata"]["labels"]);
  for (const auto& [list, sign] : {std::pair(affinity[preferred], 1), std::pair(anti_affinity[preferred], -1)}) {
    for (const Value each : list.items()) {
      const auto weight = static_cast<int32_t>(each["weight"].integer().value_or(0));
      rules.preferred.push_back({intern(each["podAffinityTerm"]), sign * weight});
    }
  }
  rules.offered = rules.preferred;

  std::vector<PodSelector> all;
  for (const Value term : affinity[required].items()) all.push_back(selector_of(term, space));
  for (const Value term : affinity[required].items()) {
    rules.required.push_back(&terms.intern(all, key_of(term)));
    if (hard_weight > 0) rules.offered.push_back({intern(term), hard_weight});
  }
  for (const Value term : anti_affinity[required].items()) rules.forbidden.push_back(intern(term));
  return rules;
}

}  // namespace hoist::affinity
