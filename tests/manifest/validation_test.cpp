#include "reading.hpp"

namespace hoist::manifest::test {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string node_affinity(const std::string& requirement) {
  return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
         "[{matchExpressions: [{" +
         requirement + "}]}]}}}";
}

std::string spread(const std::string& rest) {
  return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + rest + "}]";
}

TEST_CASE("An error names the file, line, object, field and cause") {
  CHECK_THROWS_WITH(Reading("kind: Pod\nmetadata: {name: p, namespace: shop}\nspec:\n  containers:\n  - resources:\n"
                            "      limits:\n        a.io/gpu: -1\n"),
                    R"(in:7: Pod shop/p: spec.containers[0].resources.limits[a.io/gpu]: "-1" is negative)");
  CHECK_THROWS_WITH(Reading("{\"kind\": \"Node\", \"metadata\": {\"name\": \"n\"},\n\"spec\": {\n\"taints\": 5\n}}"),
                    "in:3: Node n: spec.taints: expected a list, found 5");
}

TEST_CASE("Bad objects are refused") {
  const Rows rows{
      {pod("p", with_resources("requests: {memory: 1GB}")), R"(requests.memory: "1GB" is not a quantity)"},
      {pod("p, uid: u", with_resources("requests: {memory: 1 Gi}")), R"("1 Gi" is not a quantity)"},
      {pod("p", with_resources("requests: {cpu: [1]}")), "requests.cpu: expected a quantity, found a list"},
      {pod("p", "containers: {name: c}"), "spec.containers: expected a list, found an object"},
      {pod("p", "nodeSelector: {ssd: true}"),
       "nodeSelector.ssd: expected text, found the boolean true; put it in quotes"},
      {pod("p", "priority: high"), R"(spec.priority: expected a whole number, found the text "high")"},
      {pod("p", "priority: 3000000000"), "expected a whole number from -2147483648 to 2147483647"},
      {pod("p", "hostNetwork: 'true'"), "spec.hostNetwork: expected true or false"},
      {pod("p", node_affinity("key: a, operator: Equals")),
       R"([0].operator: "Equals" is unknown; expected one of: In, NotIn)"},
      {pod("p", node_affinity("key: a, operater: In")), R"([0].operator: is missing; is "operater" misspelt?)"},
      {pod("p, uid: u", node_affinity("key: a")), "[0].operator: is missing"},
      {pod("p", "tolerations: [{operator: In}]"), R"(tolerations[0].operator: "In" is unknown)"},
      {pod("p", spread("topologyKey: ''")), "topologyKey: is missing"},
      {pod("p, creationTimestamp: today"), "metadata.creationTimestamp: expected a time"},
      {pod("''"), "Pod: metadata.name: is missing"},
      {pod("\"a\\e[2J\"", "priority: x"), R"(Pod default/"a\u001b[2J")"},
      {object("v1", "Pod", "p"), "Pod default/p: spec: is missing"},
      {node("n1", "taints: [{key: a, effect: Never}]"), R"(Node n1: spec.taints[0].effect: "Never" is unknown)"},
      {object("v1", "Node", "n1", "status: {capacity: {cpu: many}}"), "status.capacity.cpu"},
      {workload("Deployment", "d", "replicas: -1, " + web_template()), "Deployment default/d: spec.replicas"},
      {workload("Deployment", "d", "replicas: 1"), "spec.template: is missing"},
      {workload("Job", "j", web_template(with_resources("limits: {cpu: x}"))), "spec.template.spec.containers[0]"},
      {workload("Job", "j", web_template("priorityClassName: x")),
       R"(Job default/j: spec.priorityClassName: the PriorityClass "x")"},
      {object("policy/v1", "PodDisruptionBudget", "b", "spec: {minAvailable: half}"), "a whole number or a percentage"},
      {object("policy/v1", "PodDisruptionBudget", "b", "spec: {minAvailable: 1, maxUnavailable: 1}"), "cannot both"},
      {"replicaCount: 2", "in:1: kind: is missing"},
      {"items: [{metadata: {name: a}}]\nkind: List", "in:1: kind: is missing"},
      {"kind: List\nitems: 3", "in:2: items: expected a list"},
      {"NAME READY\nweb 1/1", "in:1: expected a Kubernetes object"},
      {"kind: Node\nmetadata: {name: a}\nkind: Node\nmetadata: {name: b}",
       "in:3: kind: is given twice; is a line with ---"}};
  for (const auto& row : rows) CHECK_THROWS_WITH(Reading(row.first), Contains(row.second));
  CHECK_THROWS_WITH(Reading(pod("p"), {}, {}), Contains("in: there are no nodes"));
}

TEST_CASE("Rules that would silently do nothing get one warning") {
  const auto node_terms = [](const std::string& terms) {
    return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms +
           "]}}}";
  };
  const Rows rows{{pod("p", "nodeselector: {a: b}"),
                   R"(spec.nodeselector: is not a field, and has no effect; did you mean "nodeSelector"?)"},
                  {pod("p", "priorityClass: high"), R"(did you mean "priorityClassName"?)"},
                  {pod("p", "topologySpread: []"), "topologySpreadConstraints"},
                  {pod("p", "antiAffinity: {}"), "it belongs in spec.affinity.podAntiAffinity"},
                  {pod("p", "nodeSelectorTerms: []"), "it belongs in spec.affinity.nodeAffinity.required"},
                  {pod("p", "taints: []"), "it belongs in a Node's spec"},
                  {pod("p", with_resources("request: {cpu: 1}")), R"(did you mean "requests"?)"},
                  {pod("p", "containers: [{limits: {cpu: 1}}]"), "it belongs in spec.containers[].resources"},
                  {pod("p", "podAntiAffinity: {}"), "it belongs in spec.affinity"},
                  {workload("Deployment", "d", "affinity: {}, " + web_template()),
                   "spec.affinity: has no effect here; it belongs in spec.template.spec"},
                  {workload("Deployment", "d", "replica: 2, " + web_template()), R"(did you mean "replicas"?)"},
                  {node("n2, taints: []"), "Node n2: metadata.taints: has no effect here; it belongs in spec"},
                  {pod("p", spread("topologyKey: zone")), "[0]: without a labelSelector it selects no pods"},
                  {pod("p", spread("topologyKey: zones, labelSelector: {}")),
                   R"(no node has the topology key "zones"; did you mean "zone"?)"},
                  {pod("p", with_resources("requests: {memory: 512m}")),
                   R"("512m" is in thousandths of a byte; did you mean "512Mi"?)"},
                  {pod("p", with_resources("requests: {gpu: 1}")), "needs a domain"},
                  {pod("p", with_resources("requests: {cpu: 2}, limits: {cpu: 1}")), "a request is above its limit"},
                  {pod("p", node_affinity("key: a, operator: Gt, values: [x]")), "Gt and Lt need one whole number"},
                  {pod("p", node_terms("")), "without a term it matches no node"},
                  {pod("p", node_terms("{matchExpressions: []}")), "an empty term matches no node"},
                  {pod("p", node_terms("{matchFields: [{key: metadata.name, operator: In, values: [n1, n2]}]}")),
                   "with In or NotIn and one value"},
                  {pod("p", "nodeName: gone") + pod("q", "nodeName: lost"), "counts nowhere (and 1 more like it)"},
                  {pod("p, labels: {a: b, a: c}"), R"(the key "a" is given twice)"},
                  {object("v1", "Deployment", "d"),
                   "there is no v1 Deployment, so it is skipped; did you mean apps/v1 Deployment?"},
                  {object("v1", "pod", "p"), "did you mean v1 Pod?"},
                  {object("v1", "Node", "n2"), "does not say how many pods"}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const Reading read(node("n1, labels: {zone: a}") + row.first);
    REQUIRE(read.warnings.size() == 1);
    CHECK_THAT(read.warnings[0], Contains(row.second));
  }
}

TEST_CASE("An empty file gets a warning") { CHECK(Reading("# nothing\n").warnings == Names{"in:1: is empty"}); }

TEST_CASE("Ordinary fields get no warning") {
  const std::string spec =
      "containers: [{name: c, image: i, args: [], command: [], env: [], envFrom: [], volumeMounts: [], stdin: true, "
      "resizePolicy: [], imagePullPolicy: Always, lifecycle: {}, resources: {requests: {memory: 107374182400m}}}], "
      "hostname: h, hostPID: true, hostIPC: true, hostAliases: [], restartPolicy: Never, os: {}, dnsPolicy: None, "
      "ephemeralContainers: [], readinessGates: [], volumes: [{name: v, nfs: {}, image: {}, emptyDir: {}}]";
  const Reading read(node("n1, generation: 1, finalizers: []", "podCIDR: x, providerID: x") + pod("p", spec) +
                     workload("StatefulSet", "s", "serviceName: s, updateStrategy: {}, " + web_template(spec)) +
                     object("v1", "Service", "s", "spec: {ports: [], type: ClusterIP}"));
  CHECK(read.warnings == Names{});
  CHECK(Reading(object("v1", "Service", "s") + object("longhorn.io/v1", "Node", "n1"), {}).warnings == Names{});
}

}  // namespace
}  // namespace hoist::manifest::test
