#include "manifest/controllers/daemon_nodes.hpp"

#include <algorithm>
#include <hoist/taints.hpp>

#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {

DaemonNodes::DaemonNodes(Value pod_spec) : tolerations_(pod_spec["tolerations"]) {
  labels_.require_labels(pod_spec["nodeSelector"]);
  const Value required = pod_spec["affinity"]["nodeAffinity"][required_terms];
  if (required) terms_.emplace();
  for (const Value given : required["nodeSelectorTerms"].items()) {
    if (given["matchExpressions"].empty() && given["matchFields"].empty()) continue;
    Term& term = terms_->emplace_back(Term{LabelSelector(given)});
    for (const Value field : given["matchFields"].items()) term.on_name.push_back(Requirement::parse(field));
  }
}

bool DaemonNodes::admits(const NodeRecord& node, std::string_view effect) const {
  const Value labels = node.spec.body["metadata"]["labels"];
  const auto accepts_name = [&node](const Requirement& requirement) { return requirement.accepts(node.spec.name); };
  const auto matches = [&](const Term& term) {
    return term.on_labels.matches(labels) && std::all_of(term.on_name.begin(), term.on_name.end(), accepts_name);
  };
  const auto is_tolerated = [&](Value taint) {
    return (taint["effect"] != "NoExecute" && taint["effect"] != effect) ||
           tolerates(tolerations_, taint["key"].text(), taint["value"].text(), taint["effect"].text());
  };
  return labels_.matches(labels) && (!terms_ || std::any_of(terms_->begin(), terms_->end(), matches)) &&
         std::all_of(node.taints.items().begin(), node.taints.items().end(), is_tolerated);
}

}  // namespace hoist::manifest
