#include "manifest/admission/pod_defaults.hpp"

#include <algorithm>
#include <hoist/requests.hpp>
#include <string>

namespace hoist::manifest {
namespace {

bool some_container_requests(Value spec, std::string_view resource) {
  for (const Value list : {spec["containers"], spec["initContainers"]}) {
    for (const Value container : list.items()) {
      if (container["resources"]["requests"][resource]) return true;
    }
  }
  return false;
}

Value default_pod_level_requests(Editor& editor, Value body) {
  const Value spec = body["spec"];
  const Value limits = spec["resources"]["limits"];
  if (limits.empty()) return body;
  Value requests = spec["resources"]["requests"];
  for (const std::string_view resource : {"cpu", "memory"}) {
    if (requests[resource] || !some_container_requests(spec, resource)) continue;
    requests = editor.set(requests, {resource}, editor.text(format_quantity(containers_request(spec, resource))));
  }
  return editor.set(body, {"spec", "resources", "requests"}, editor.fill(requests, limits));
}

Value merge_into_selector(Editor& editor, Value rule, Value labels) {
  if (!rule["labelSelector"]) return rule;
  std::vector<Value> more;
  const auto require = [&](Value keys, std::string_view operation) {
    for (const Value key : keys.items()) {
      if (!labels[key]) continue;
      more.push_back(
          editor.object({{"key", key}, {"operator", editor.text(operation)}, {"values", editor.array({labels[key]})}}));
    }
  };
  require(rule["matchLabelKeys"], "In");
  require(rule["mismatchLabelKeys"], "NotIn");
  return editor.set(rule, {"labelSelector", "matchExpressions"},
                    editor.add(rule["labelSelector"]["matchExpressions"], more));
}

}  // namespace

std::string format_quantity(Milli quantity) {
  if (quantity % 1000 != 0 && quantity <= max_amount) return std::to_string(static_cast<int64_t>(quantity)) + "m";
  return std::to_string(to_amount("", quantity));
}

Value default_names_and_ports(Editor& editor, Value body) {
  const bool host_network = body["spec"]["hostNetwork"].is_true();
  body = each_container(editor, body, [&](Value container) {
    return editor.each(container, {"ports"}, [&](Value port) {
      const bool takes_own = host_network && port["hostPort"].integer().value_or(0) == 0;
      if (takes_own) port = editor.set(port, {"hostPort"}, port["containerPort"]);
      return editor.set_default(port, {"protocol"}, "TCP");
    });
  });
  return editor.set_default(body, {"spec", "schedulerName"}, "default-scheduler");
}

Value default_requests(Editor& editor, Value body) {
  body = each_container(editor, body, [&](Value container) {
    const Value resources = container["resources"];
    return editor.set(container, {"resources", "requests"}, editor.fill(resources["requests"], resources["limits"]));
  });
  return default_pod_level_requests(editor, body);
}

Value default_tolerations(Editor& editor, Value body) {
  constexpr int64_t toleration_seconds = 300;
  const Value tolerations = body["spec"]["tolerations"];
  std::vector<Value> more;
  for (const std::string_view key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const bool covered = std::any_of(tolerations.items().begin(), tolerations.items().end(), [key](Value given) {
      return (given["key"].text().empty() || given["key"] == key) &&
             (given["effect"].text().empty() || given["effect"] == "NoExecute");
    });
    if (covered) continue;
    more.push_back(editor.object({{"effect", editor.text("NoExecute")},
                                  {"key", editor.text(key)},
                                  {"operator", editor.text("Exists")},
                                  {"tolerationSeconds", editor.pool().number(toleration_seconds)}}));
  }
  return editor.set(body, {"spec", "tolerations"}, editor.add(tolerations, more));
}

Value merge_label_keys(Editor& editor, Value body) {
  const Value labels = body["metadata"]["labels"];
  const auto merge = [&](Value rule) { return merge_into_selector(editor, rule, labels); };
  for (const std::string_view side : {"podAffinity", "podAntiAffinity"}) {
    body = editor.each(body, {"spec", "affinity", side, required_terms}, merge);
    body = editor.each(body, {"spec", "affinity", side, preferred_terms}, [&](Value preference) {
      return editor.set(preference, {"podAffinityTerm"}, merge(preference["podAffinityTerm"]));
    });
  }
  return editor.each(body, {"spec", "topologySpreadConstraints"}, merge);
}

}  // namespace hoist::manifest
