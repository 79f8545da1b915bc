#include <hoist/abi/cluster.h>

#include "manifest/store/timestamp.hpp"
#include "reading.hpp"

namespace hoist::manifest::test {
namespace {

TEST_CASE("Allocatable is the capacity only where it is absent altogether") {
  const Reading read(
      node("a, labels: {z: one}") +
      object("v1", "Node", "b", "status: {capacity: {cpu: 9, memory: 1}, allocatable: {cpu: .5, pods: 1e30}}"));
  CHECK(to_json(read.snapshot.nodes.at(0).body) ==
        R"({"allocatable":{"cpu":4000,"pods":110},"metadata":{"labels":{"z":"one"}},"spec":{}})");
  CHECK(to_json(read.snapshot.nodes.at(1).body) == R"({"allocatable":{"cpu":500,"pods":9223372036854775806}})");
}

TEST_CASE("Replicas share one body, with only the declared fields") {
  model::Interest interest;
  for (const char* path : {"spec.nodeName", "spec.volumes.persistentVolumeClaim"}) interest.pod.add(path);
  const std::string spec = with_resources("requests: {cpu: 1}");
  const Reading read(pod("a, uid: u1", spec + ", nodeName: n1, volumes: [{name: token-1}]", "podIP: 10.0.0.1") +
                         pod("b", spec + ", volumes: [{name: token-2}]"),
                     interest);
  CHECK(read.pod("a").node == "n1");
  CHECK(read.pod("a").body == read.pod("b").body);
  CHECK(to_json(read.pod("a").body) == R"({"metadata":{"namespace":"default"},"requests":{"cpu":1000,"pods":1},)"
                                       R"("spec":{"schedulerName":"default-scheduler","volumes":[{}]}})");
}

TEST_CASE("What nothing declared never reaches the pool") {
  const auto dump = [](const std::string& noise) {
    return pod("p, uid: u" + noise + ", annotations: {a: x" + noise + "}",
               "containers: [{env: [{name: e" + noise + "}]}]", "message: m" + noise);
  };
  CHECK(Reading(dump(std::string(900, 'x')), {}).pool.bytes() == Reading(dump(""), {}).pool.bytes());
}

TEST_CASE("A plugin that declares the name sees it, in made pods too") {
  model::Interest interest;
  interest.pod.add("metadata.name");
  const Reading read(workload("Deployment", "web", web_template()), interest);
  CHECK(read.pod("web-0").body["metadata"]["name"] == "web-0");
}

TEST_CASE("A placed pod holds the most that a resize may leave it with") {
  const std::string spec = with_resources("requests: {cpu: 4, memory: 10}") +
                           ", nodeName: n1, initContainers: [{name: side, restartPolicy: Always}, {name: init}]";
  const std::string status =
      "containerStatuses: [{name: c, resources: {requests: {cpu: 1, memory: 20}}, allocatedResources: {cpu: 2}}], "
      "initContainerStatuses: [{name: init, resources: {requests: {cpu: 3}}}, {name: side, resources: {requests: "
      "{cpu: 100m}}}]";
  // As from Kubernetes 1.37, the largest of three totals counts: the specs', the allocated and the actual.
  const Reading read(pod("p, uid: u", spec, status) +
                     pod("q, uid: v", spec, status + ", conditions: [{type: PodResizePending, reason: Infeasible}]"));
  CHECK(read.requests("p") == R"({"cpu":4000,"memory":20,"pods":1})");
  CHECK(read.requests("q") == R"({"cpu":3100,"memory":20,"pods":1})");
}

TEST_CASE("A pod's state is read from its metadata and status") {
  const std::string leaving = ", deletionTimestamp: '1970-01-01T00:00:09Z'";
  const Reading read(
      pod("leaving" + leaving, "nodeName: n1") +
      pod("victim" + leaving, "nodeName: n1",
          "conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]") +
      pod("hopeful, creationTimestamp: '1970-01-01T00:00:01Z'" + owned_by("Job", "j"), "", "nominatedNodeName: n1") +
      pod("mirror, annotations: {kubernetes.io/config.mirror: x}", "nodeName: n1",
          "startTime: '1970-01-01T00:00:02Z'"));
  CHECK(read.pod("leaving").flags == HOIST_POD_TERMINATING);
  CHECK(read.facts_of("leaving").finished == 9 * second);
  CHECK(read.pod("victim").flags == (HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED));
  CHECK(read.pod("hopeful").nominated == "n1");
  CHECK(read.pod("hopeful").created == second);
  CHECK(read.pod("hopeful").started == model::never);
  CHECK(read.facts_of("hopeful").controller_kind == "Job");
  CHECK(read.pod("mirror").started == 2 * second);
  CHECK(read.facts_of("mirror").is_static);
}

TEST_CASE("Finished pods are dropped unless they are asked for") {
  const std::string text =
      pod("failed", "", "phase: Failed") +
      pod("done", "nodeName: n1",
          "phase: Succeeded, containerStatuses: [{state: {terminated: {finishedAt: '1970-01-01T00:01:00Z'}}}, "
          "{state: {terminated: {finishedAt: '1970-01-01T00:00:30Z'}}}]");
  CHECK(Reading(text).snapshot.pods.empty());
  const Reading kept(text, {}, {.keep_finished = true, .require_nodes = false});
  CHECK(kept.facts_of("done").is_finished);
  CHECK(kept.facts_of("done").finished == 60 * second);
}

TEST_CASE("Timestamps follow RFC 3339") {
  CHECK(parse_timestamp("2026-01-01T00:00:00Z").value() == 1'767'225'600 * second);
  CHECK(parse_timestamp("2026-01-01 01:30:00.25+01:30").value() == 1'767'225'600 * second + second / 4);
  CHECK(parse_timestamp("0001-01-01T00:00:00Z").value() < 0);
  CHECK(parse_timestamp("9999-12-31T23:59:59-23:59").value() > 0);
  for (const char* bad : {"", "2026-01-01", "2026-02-30T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01T00:00:00"}) {
    CHECK_FALSE(parse_timestamp(bad).has_value());
  }
}

TEST_CASE("Every namespace in use exists, and is labelled with its name") {
  const Reading read(pod("p, namespace: shop") + object("v1", "Namespace", "ml, labels: {team: a}"));
  CHECK(to_json(read.body("Namespace", "shop")) == R"({"metadata":{"labels":{"kubernetes.io/metadata.name":"shop"}}})");
  CHECK(read.body("Namespace", "ml")["metadata"]["labels"].size() == 2);
  CHECK(read.snapshot.objects.size() == 3);
}

TEST_CASE("A kind is matched in any version of its group, and in no other group") {
  model::Interest interest = wide_interest();
  interest.objects[{"example.com/v2", "Quota"}].add("spec.seats");
  const Reading read(object("example.com/v1beta1", "Quota", "q", "spec: {seats: 3, other: 1}") +
                         object("longhorn.io/v1", "Node", "n") + object("batch.volcano.sh/v1alpha1", "Job", "j") +
                         object("v1", "ConfigMap", "a") + object("v1", "ConfigMap", "b"),
                     interest);
  CHECK(to_json(read.body("Quota", "q")) == R"({"spec":{"seats":3}})");
  CHECK(read.snapshot.objects.at(0).api_version == "example.com/v2");
  CHECK(read.skipped == std::map<std::string, size_t>{{"ConfigMap", 2}, {"Job", 1}, {"Node", 1}});
}

TEST_CASE("Lists of every form give their items in order") {
  const std::string spec = R"("spec": {"containers": [{}]}})";
  const std::string bare_a = R"({"metadata": {"name": "a"}, )" + spec;
  const std::string a = R"({"kind": "Pod", "metadata": {"name": "a"}, )" + spec;
  const std::string b = R"({"kind": "Pod", "metadata": {"name": "b"}, )" + spec;
  for (const std::string& text :
       {R"({"items": [)" + a + "," + b + R"(], "kind": "List"})",
        R"({"kind": "PodList", "items": [)" + bare_a + "," + b + "]}",
        R"({"items": [)" + bare_a + "," + b + R"(], "kind": "PodList"})",
        R"({"kind": "List", "items": [{"kind": "PodList", "items": [)" + bare_a + "]}, null, " + b + "]}",
        R"({"kind": "List", "items": null})" + a + b, "[" + a + "," + b + "]"}) {
    CAPTURE(text);
    const Reading read(text);
    CHECK(read.pending() == Names{"a", "b"});
    CHECK(read.skipped.empty());
  }
}

TEST_CASE("Nulls and empty text count as absent") {
  const Reading read(pod("p, namespace: '', labels: null",
                         "nodeName: '', tolerations: [null], affinity: null, "
                         "priorityClassName: '', schedulerName: ''") +
                     pod("q"));
  CHECK(read.pod("p").body == read.pod("q").body);
  CHECK(read.pending() == Names{"p", "q"});
}

TEST_CASE("A later object takes the place of an earlier one") {
  const Reading read(pod("a", "priorityClassName: unknown") + pod("b") + pod("a, namespace: other") +
                     pod("a, namespace: default", with_resources("requests: {cpu: 1}")));
  CHECK(read.pending() == Names{"a", "b", "a"});
  CHECK(read.requests("a") == R"({"cpu":1000,"pods":1})");
}

TEST_CASE("Replacing leaves what controllers wrote") {
  const Reading read(node("n1") + object("v1", "Node", "n1", "spec: {unschedulable: true}") +
                     object("v1", "PersistentVolumeClaim", "c, uid: u", "spec: {volumeName: pv}") +
                     object("v1", "PersistentVolumeClaim", "c", "spec: {}"));
  CHECK(to_json(read.snapshot.nodes.at(0).body) ==
        R"({"allocatable":{"cpu":4000,"pods":110},"spec":{"unschedulable":true}})");
  CHECK(read.body("PersistentVolumeClaim", "c")["spec"]["volumeName"] == "pv");
  CHECK(read.warnings.empty());
}

TEST_CASE("Pods with a generateName stay apart") {
  const std::string text = "---\n{kind: Pod, metadata: {generateName: run-}, " + pod_spec("") + "}\n";
  CHECK(Reading(text + text).pending() == Names{"run-new0", "run-new1"});
}

TEST_CASE("A budget without a status gets one from its spec") {
  const std::string replica = ", labels: {app: web}" + owned_by("ReplicaSet", "web");
  std::string pods = pod("waiting" + replica) + pod("far, namespace: x, labels: {app: web}", "nodeName: n1") +
                     pod("ill" + replica, "nodeName: n1", "conditions: [{type: Ready, status: 'False'}]") +
                     pod("other", "nodeName: n1");
  for (const std::string name : {"a", "b", "c", "d", "e"}) pods += pod(name + replica, "nodeName: n1");
  const auto allowed = [&pods](const std::string& rest) {
    const Reading read(pods + object("policy/v1", "PodDisruptionBudget", "b", rest));
    return read.body("PodDisruptionBudget", "b")["status"]["disruptionsAllowed"].integer().value();
  };
  // Seven are expected, and five of them are healthy.
  const std::string web = "spec: {selector: {matchLabels: {app: web}}, ";
  CHECK(allowed(web + "minAvailable: 2}") == 3);
  CHECK(allowed(web + "minAvailable: 50%}") == 1);
  CHECK(allowed(web + "maxUnavailable: 3}") == 1);
  CHECK(allowed(web + "maxUnavailable: 1}") == 0);
  CHECK(allowed(web + "maxUnavailable: 50%}") == 2);
  CHECK(allowed("spec: {selector: {}, minAvailable: 2}") == 4);
  CHECK(allowed(web + "minAvailable: 2}, status: {disruptionsAllowed: 0}") == 0);
  const std::string dry_run = "status: {currentHealthy: 0, desiredHealthy: 0, disruptionsAllowed: 0, expectedPods: 0}";
  CHECK(allowed(web + "minAvailable: 2}, " + dry_run) == 3);
}

TEST_CASE("Go's zero time is no time") {
  CHECK(Reading(pod("p, creationTimestamp: '0001-01-01T00:00:00Z'")).pod("p").created == model::never);
}

TEST_CASE("An unread kind is skipped, though it has items before its kind") {
  CHECK(Reading("{apiVersion: x.io/v1, items: [a], kind: Menu, metadata: {name: m}}\n---\n" + pod("p")).pending() ==
        Names{"p"});
}

}  // namespace
}  // namespace hoist::manifest::test
