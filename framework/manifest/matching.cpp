#include "manifest/matching.hpp"

#include <algorithm>

#include "manifest/pod_defaults.hpp"

namespace hoist::manifest {
namespace {

template <class Test>
bool all(Value array, Test test) {
  return std::all_of(array.items().begin(), array.items().end(), test);
}

template <class Test>
bool any(Value array, Test test) {
  return std::any_of(array.items().begin(), array.items().end(), test);
}

bool meets(Value requirement, Value actual) {
  const Value operation = requirement["operator"];
  const Value values = requirement["values"];
  if (operation == "Exists") return static_cast<bool>(actual);
  if (operation == "DoesNotExist") return !actual;
  const bool listed = any(values, [actual](Value value) { return value == actual; });
  if (operation == "In") return listed;
  if (operation == "NotIn") return !listed;
  const auto number = actual.integer();
  const auto bound = values.at(0).integer();
  return number && bound && (operation == "Gt" ? *number > *bound : *number < *bound);
}

bool has_all(Value labels, Value wanted) {
  return std::all_of(wanted.members().begin(), wanted.members().end(),
                     [labels](const Member& label) { return labels[label.key] == label.value; });
}

bool tolerates(Value toleration, Value taint) {
  const auto open_or_equal = [&](std::string_view key) {
    return toleration[key].text().empty() || toleration[key] == taint[key];
  };
  return open_or_equal("effect") && open_or_equal("key") &&
         (toleration["operator"] == "Exists" || toleration["value"].text() == taint["value"].text());
}

}  // namespace

bool selects(Value selector, Value labels) {
  return selector && has_all(labels, selector["matchLabels"]) &&
         all(selector["matchExpressions"], [labels](Value rule) { return meets(rule, labels[rule["key"]]); });
}

bool wants_daemon(Value pod_spec, const NodeRecord& node) {
  const Value labels = node.spec.body["metadata"]["labels"];
  const auto matches = [&](Value term) {
    return !(term["matchExpressions"].empty() && term["matchFields"].empty()) && selects(term, labels) &&
           all(term["matchFields"], [&](Value rule) { return meets(rule, node.spec.name); });
  };
  const auto is_borne = [pod_spec](Value taint) {
    return taint["effect"] == "PreferNoSchedule" ||
           any(pod_spec["tolerations"], [taint](Value toleration) { return tolerates(toleration, taint); });
  };
  const Value required = pod_spec["affinity"]["nodeAffinity"][required_terms];
  return has_all(labels, pod_spec["nodeSelector"]) && (!required || any(required["nodeSelectorTerms"], matches)) &&
         all(node.taints, is_borne);
}

}  // namespace hoist::manifest
