#include "manifest/validate/node_references.hpp"

#include <algorithm>
#include <hoist/suggest.hpp>
#include <utility>

#include "document/document.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {

void NodeReferenceCheck::check(const PodRecord& pod) {
  if (pod.facts.is_finished || store_.nodes().empty()) return;
  if (pod.spec.node) {
    if (store_.has_node(pod.spec.node)) return;
    return warnings_.add(pod.subject(), "spec.nodeName",
                         "names a node that is not in the input, so the pod counts nowhere");
  }
  const Value affinity = pod.spec.body["spec"]["affinity"];
  const Value spread = pod.spec.body["spec"]["topologySpreadConstraints"];
  if (!seen_rules_.insert(key_of(affinity, spread)).second) return;
  for (const Value rule : spread.items()) check_key(pod, "spec.topologySpreadConstraints", rule);
  for (const std::string side : {"podAffinity", "podAntiAffinity"}) {
    for (const Value rule : affinity[side][required_terms].items()) check_key(pod, "spec.affinity." + side, rule);
    for (const Value preference : affinity[side][preferred_terms].items()) {
      check_key(pod, "spec.affinity." + side, preference["podAffinityTerm"]);
    }
  }
}

void NodeReferenceCheck::check_key(const PodRecord& pod, std::string_view field, Value rule) {
  if (!std::exchange(has_label_keys_, true)) {
    for (const NodeRecord& node : store_.nodes()) {
      for (const auto [key, value] : node.spec.body["metadata"]["labels"].members()) label_keys_.insert(key);
    }
  }
  const Value key = rule["topologyKey"];
  if (label_keys_.contains(key)) return;

  constexpr size_t most_compared = 1000;
  const std::string wanted = printable(key.text());
  std::vector<std::string> known;
  if (label_keys_.size() <= most_compared) {
    for (const Value other : label_keys_) known.push_back(printable(other.text()));
  }
  std::sort(known.begin(), known.end());
  warnings_.add(pod.subject(), field,
                "no node has the topology key " + document::quote(key.text()) + suggest(wanted, known));
}

}  // namespace hoist::manifest
