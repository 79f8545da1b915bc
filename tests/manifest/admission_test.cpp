#include "reading.hpp"

namespace hoist::manifest::test {
namespace {

std::string priority_class(const std::string& name, const std::string& rest) {
  return object("scheduling.k8s.io/v1", "PriorityClass", name, rest);
}

TEST_CASE("A pod gets its namespace, scheduler and tolerations") {
  const Reading read(pod("p") + pod("q", "tolerations: [{operator: Exists}]") +
                     pod("r", "tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]"));
  CHECK(read.pod("p").space == "default");
  CHECK(read.pod("p").body["metadata"]["namespace"] == "default");
  CHECK(read.spec("p")["schedulerName"] == "default-scheduler");
  CHECK(to_json(read.spec("p")["tolerations"].at(1)) ==
        R"({"effect":"NoExecute","key":"node.kubernetes.io/unreachable","operator":"Exists","tolerationSeconds":300})");
  CHECK(read.spec("q")["tolerations"].size() == 1);
  CHECK(read.spec("r")["tolerations"].size() == 2);
}

TEST_CASE("A limit stands in for a missing request, but not for a zero") {
  const Reading read(pod("p", with_resources("requests: {cpu: 0}, limits: {cpu: 2, memory: 1Ki, a.io/gpu: 1}")) +
                     pod("admitted, uid: u", with_resources("limits: {cpu: 2}")));
  CHECK(read.requests("p") == R"({"a.io/gpu":1,"memory":1024,"pods":1})");
  CHECK(read.requests("admitted") == R"({"pods":1})");
}

TEST_CASE("Pod-level requests come from the containers, or else from pod-level limits") {
  const Reading read(pod("p", with_resources("requests: {cpu: 250m}") + ", resources: {limits: {cpu: 2, memory: 1k}}"));
  CHECK(read.requests("p") == R"({"cpu":250,"memory":1000,"pods":1})");
}

TEST_CASE("On the host's network a container port is a host port") {
  const Reading read(pod("p", "containers: [{ports: [{containerPort: 53}]}], hostNetwork: true") +
                     pod("q", "containers: [{ports: [{containerPort: 53, protocol: UDP}]}]"));
  CHECK(to_json(read.spec("p")["containers"]) ==
        R"([{"ports":[{"containerPort":53,"hostPort":53,"protocol":"TCP"}]}])");
  CHECK(to_json(read.spec("q")["containers"]) == R"([{"ports":[{"containerPort":53,"protocol":"UDP"}]}])");
}

TEST_CASE("Priority comes from a class, which may come after its pods") {
  const Reading read(pod("named", "priorityClassName: polite") + pod("plain") +
                     pod("system", "priorityClassName: system-node-critical") +
                     pod("admitted, uid: u", "priorityClassName: gone, priority: -3") + pod("old, uid: v") +
                     priority_class("polite", "value: 500, preemptionPolicy: Never") +
                     priority_class("usual", "value: 10, globalDefault: true") +
                     priority_class("also", "value: 20, globalDefault: true"));
  CHECK(read.pod("named").priority == 500);
  CHECK(read.spec("named")["preemptionPolicy"] == "Never");
  CHECK(read.pod("plain").priority == 10);
  CHECK(read.pod("system").priority == 2'000'001'000);
  CHECK(read.pod("admitted").priority == -3);
  CHECK(read.pod("old").priority == 0);
}

TEST_CASE("Admission refuses what an API server would") {
  const std::string classes =
      priority_class("high", "value: 9") + object("node.k8s.io/v1", "RuntimeClass", "vm",
                                                  "overhead: {podFixed: {cpu: 1}}, scheduling: {nodeSelector: {a: b}}");
  const std::vector<std::pair<std::string, std::string>> rows{
      {"priorityClassName: hihg",
       R"(spec.priorityClassName: the PriorityClass "hihg" is not in the input; did you mean "high"?)"},
      {"priorityClassName: high, priority: 8", "spec.priority: 8 contradicts the 9"},
      {"priority: 8", "spec.priority: 8 contradicts the 0 of a pod with no PriorityClass"},
      {"priorityClassName: high, preemptionPolicy: Never", "spec.preemptionPolicy: Never contradicts"},
      {"runtimeClassName: box", R"(spec.runtimeClassName: the RuntimeClass "box")"},
      {"overhead: {cpu: 1}", "spec.overhead: comes only from a RuntimeClass"},
      {"runtimeClassName: vm, overhead: {cpu: 2}", "spec.overhead: differs"},
      {"runtimeClassName: vm, nodeSelector: {a: c}", R"(spec.nodeSelector: "a" contradicts)"}};
  for (const auto& row : rows) {
    CHECK_THROWS_WITH(Reading(pod("p", row.first) + classes), Contains("in:2: Pod default/p: " + row.second));
  }
  CHECK_NOTHROW(Reading(pod("p", "priorityClassName: high, priority: 9, runtimeClassName: vm, overhead: {cpu: 1000m}") +
                        classes));
}

TEST_CASE("A RuntimeClass adds overhead, a selector and tolerations") {
  const Reading read(
      pod("p", with_resources("requests: {cpu: 1}") + ", runtimeClassName: vm, nodeSelector: {a: b}") +
      object("node.k8s.io/v1", "RuntimeClass", "vm",
             "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {c: d}, tolerations: [{key: vm}]}"));
  CHECK(read.requests("p") == R"({"cpu":1250,"pods":1})");
  CHECK(to_json(read.spec("p")["nodeSelector"]) == R"({"a":"b","c":"d"})");
  CHECK(read.spec("p")["tolerations"].at(2)["key"] == "vm");
}

TEST_CASE("A LimitRange fills what the containers of its namespace leave open") {
  const Reading read(
      pod("bare") + pod("limited", with_resources("limits: {cpu: 3}")) + pod("far, namespace: x") +
      pod("admitted, uid: u") +
      object("v1", "LimitRange", "r",
             "spec: {limits: [{type: Pod, max: {cpu: 9}}, {type: Container, defaultRequest: {cpu: 100m}, "
             "default: {cpu: 1}, max: {memory: 2k}, min: {ephemeral-storage: 5}}]}"));
  CHECK(read.requests("bare") == R"({"cpu":100,"ephemeral-storage":5,"memory":2000,"pods":1})");
  CHECK(read.requests("limited") == R"({"cpu":3000,"ephemeral-storage":5,"memory":2000,"pods":1})");
  CHECK(read.requests("far") == R"({"pods":1})");
  CHECK(read.requests("admitted") == R"({"pods":1})");
}

TEST_CASE("Label keys become requirements of a selector that is there") {
  const Reading read(pod("p, labels: {v: '2', t: a}",
                         "topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, "
                         "labelSelector: {}, matchLabelKeys: [v, absent]}], affinity: {podAntiAffinity: {"
                         "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, matchLabelKeys: [v]}], "
                         "preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: "
                         "{topologyKey: z, labelSelector: {}, mismatchLabelKeys: [t]}}]}}"));
  CHECK(to_json(read.spec("p")["topologySpreadConstraints"].at(0)["labelSelector"]) ==
        R"({"matchExpressions":[{"key":"v","operator":"In","values":["2"]}]})");
  const Value anti = read.spec("p")["affinity"]["podAntiAffinity"];
  CHECK_FALSE(anti["requiredDuringSchedulingIgnoredDuringExecution"].at(0)["labelSelector"].is_object());
  CHECK(to_json(anti["preferredDuringSchedulingIgnoredDuringExecution"].at(0)["podAffinityTerm"]["labelSelector"]) ==
        R"({"matchExpressions":[{"key":"t","operator":"NotIn","values":["a"]}]})");
}

TEST_CASE("A new claim without a class gets the newest default one") {
  const auto storage_class = [](const std::string& name, const std::string& year) {
    return object("storage.k8s.io/v1", "StorageClass",
                  name + ", creationTimestamp: '" + year +
                      "-01-01T00:00:00Z', annotations: {storageclass.kubernetes.io/is-default-class: 'true'}");
  };
  const Reading read(object("v1", "PersistentVolumeClaim", "open") +
                     object("v1", "PersistentVolumeClaim", "old, uid: u") +
                     object("v1", "PersistentVolumeClaim", "none", "spec: {storageClassName: ''}") +
                     storage_class("a", "2020") + storage_class("b", "2024") + storage_class("c", "2022"));
  CHECK(read.body("PersistentVolumeClaim", "open")["spec"]["storageClassName"] == "b");
  CHECK(read.body("PersistentVolumeClaim", "none")["spec"]["storageClassName"] == "");
  CHECK(to_json(read.body("PersistentVolumeClaim", "old")) == R"({"spec":{"volumeMode":"Filesystem"}})");
}

TEST_CASE("An ephemeral volume names its claim, which a new pod also gets") {
  const std::string volumes =
      "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}]";
  const Reading read(pod("p", volumes) + pod("q, uid: u", volumes));
  CHECK(read.spec("p")["volumes"].at(0)["ephemeral"]["claimName"] == "p-tmp");
  CHECK(read.spec("q")["volumes"].at(0)["ephemeral"]["claimName"] == "q-tmp");
  CHECK(read.body("PersistentVolumeClaim", "p-tmp")["spec"]["storageClassName"] == "fast");
  CHECK_FALSE(read.body("PersistentVolumeClaim", "q-tmp").is_object());
}

}  // namespace
}  // namespace hoist::manifest::test
