#include <unistd.h>

#include <fstream>

#include "reading.hpp"

namespace hoist::manifest::test {
namespace {

std::string running(const std::string& name, const std::string& kind, const std::string& owner,
                    const std::string& status = "") {
  return pod(name + ", uid: u, labels: {app: web, pod-template-hash: abc}" + owned_by(kind, owner), "nodeName: n1",
             status);
}

TEST_CASE("A Deployment becomes a ReplicaSet and its pods, where it stands") {
  const Reading read(pod("web-1") + workload("Deployment", "web", "replicas: 2, " + web_template()) + pod("last"));
  CHECK(read.pending() == Names{"web-1", "web-0", "web-2", "last"});
  CHECK(read.pod("web-0").body == read.pod("web-2").body);
  const Value metadata = read.pod("web-0").body["metadata"];
  const Value replica_set = read.body("ReplicaSet", metadata["ownerReferences"].at(0)["name"].text());
  CHECK(replica_set["spec"]["selector"]["matchLabels"] == metadata["labels"]);
  CHECK(metadata["labels"].size() == 2);
  CHECK(read.facts_of("web-0").controller_kind == "ReplicaSet");
}

TEST_CASE("A dump adds no pods, and a new replica count only the missing ones") {
  const std::string pods =
      running("web-abc-1", "ReplicaSet", "web-abc") + running("web-abc-2", "ReplicaSet", "web-abc") +
      running("evicted", "ReplicaSet", "web-abc", "phase: Failed") + running("cousin", "ReplicaSet", "web-canary-abc");
  const std::string replica_set =
      workload("ReplicaSet", "web-abc, uid: u" + owned_by("Deployment", "web"), "replicas: 2, " + web_template());
  const std::string deployment = workload("Deployment", "web, uid: u", "replicas: 2, " + web_template());
  const std::string scaled = workload("Deployment", "web", "replicas: 4, " + web_template());
  for (const std::string& dump : {deployment + replica_set + pods, pods + deployment, replica_set + pods, pods}) {
    CAPTURE(dump);
    CHECK(Reading(dump).pending().empty());
    const Reading read(dump + scaled);
    CHECK(read.pending() == Names{"web-0", "web-1"});
    CHECK(read.pod("web-0").body["metadata"]["labels"]["pod-template-hash"] == "abc");
  }
}

TEST_CASE("A workload counts pods without a controller that it selects, unless they are leaving") {
  const std::string pods = pod("a, labels: {app: web}", "nodeName: n1") + pod("b, labels: {app: db}", "nodeName: n1") +
                           pod("c, labels: {app: web}, deletionTimestamp: '2026-01-01T00:00:00Z'", "nodeName: n1");
  CHECK(Reading(pods + workload("ReplicaSet", "web", "replicas: 2, " + web_template())).pending() == Names{"web-0"});
  const std::string spec = "spec: {replicas: 3, template: {metadata: {labels: {app: web}}, " + pod_spec("") + "}}";
  CHECK(Reading(pods + object("v1", "ReplicationController", "rc", spec)).pending() == Names{"rc-0", "rc-1"});
}

TEST_CASE("A Deployment does not count the pods of a ReplicaSet whose name merely starts with its own") {
  const std::string canary =
      pod("c, uid: u, labels: {app: canary}" + owned_by("ReplicaSet", "web-canary"), "nodeName: n1");
  CHECK(Reading(canary + workload("Deployment", "web", web_template())).pending() == Names{"web-0"});
}

TEST_CASE("A StatefulSet fills its ordinals, each with its own claims") {
  const Reading read(running("db-6", "StatefulSet", "db") +
                     object("v1", "PersistentVolumeClaim", "data-db-7", "spec: {volumeName: pv}") +
                     workload("StatefulSet", "db",
                              "replicas: 3, ordinals: {start: 5}, volumeClaimTemplates: [{metadata: {name: data}, "
                              "spec: {storageClassName: ssd}}], " +
                                  web_template("volumes: [{name: data, emptyDir: {}}, {name: logs}]")));
  CHECK(read.pending() == Names{"db-5", "db-7"});
  CHECK(to_json(read.spec("db-5")["volumes"]) ==
        R"([{"name":"data","persistentVolumeClaim":{"claimName":"data-db-5"}},{"name":"logs"}])");
  CHECK(read.pod("db-5").body["metadata"]["labels"]["statefulset.kubernetes.io/pod-name"] == "db-5");
  CHECK(read.body("PersistentVolumeClaim", "data-db-5")["spec"]["storageClassName"] == "ssd");
  CHECK(read.body("PersistentVolumeClaim", "data-db-7")["spec"]["volumeName"] == "pv");
}

TEST_CASE("A DaemonSet has a pod for each node that it wants and does not have") {
  const std::string linux_labels = ", labels: {os: linux, gen: '5'}";
  const Reading read(
      node("n1" + linux_labels) + node("free" + linux_labels) + node("windows, labels: {gen: '5'}") +
      node("old, labels: {os: linux, gen: '3'}") +
      node("tainted" + linux_labels, "taints: [{key: x, effect: NoSchedule}]") +
      node("cordoned" + linux_labels, "taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]") +
      running("agent-x", "DaemonSet", "agent") +
      workload(
          "DaemonSet", "agent",
          web_template(
              "nodeSelector: {os: linux}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
              "{nodeSelectorTerms: [{matchExpressions: [{key: gen, operator: Gt, values: ['4']}]}]}}}")));
  CHECK(read.pending() == Names{"agent-free", "agent-cordoned"});
  CHECK(
      to_json(read.spec("agent-free")["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]) ==
      R"({"nodeSelectorTerms":[{"matchFields":[{"key":"metadata.name","operator":"In","values":["free"]}]}]})");
}

TEST_CASE("A Job runs as many pods as it may and still needs") {
  const auto made = [](const std::string& spec, const std::string& status = "", const std::string& pods = "") {
    return Reading(pods + workload("Job", "j", spec + web_template(), status)).pending().size();
  };
  CHECK(made("") == 1);
  CHECK(made("parallelism: 5, ") == 5);
  CHECK(made("parallelism: 5, completions: 3, ") == 3);
  CHECK(made("parallelism: 5, completions: 9, ", "succeeded: 6", running("j-x", "Job", "j")) == 2);
  CHECK(made("", "", running("j-x", "Job", "j", "phase: Succeeded")) == 0);
  CHECK(made("", "conditions: [{type: Failed, status: 'True'}]") == 0);
  CHECK(made("suspend: true, ") == 0);
}

TEST_CASE("An indexed CronJob's pods have their index") {
  const Reading read(
      workload("CronJob", "c", "jobTemplate: {spec: {completionMode: Indexed, " + web_template() + "}}"));
  CHECK(read.pod("c-0").body["metadata"]["labels"]["batch.kubernetes.io/job-completion-index"] == "0");
}

TEST_CASE("A new CronJob counts as one run, and one in the cluster as none") {
  const std::string spec = "jobTemplate: {spec: {parallelism: 2, " + web_template() + "}}";
  CHECK(Reading(workload("CronJob", "c", spec)).pending() == Names{"c-0", "c-1"});
  CHECK(Reading(workload("CronJob", "c", "suspend: true, " + spec)).pending().empty());
  CHECK(Reading(workload("CronJob", "c, uid: u", spec)).pending().empty());
  CHECK(Reading(running("c-1-x", "Job", "c-1") + workload("CronJob", "c", spec)).pending().empty());
}

TEST_CASE("An admitted workload's class need not be in the input") {
  const std::string deployment = workload("Deployment", "web, uid: u", web_template("priorityClassName: high"));
  const Reading with_example(pod("p, uid: u", "priorityClassName: high, priority: 70") + deployment);
  CHECK(with_example.pod("web-0").priority == 70);
  CHECK_THAT(Reading(deployment).warnings.at(0), Contains(R"(the PriorityClass "high" is not in the input)"));
}

TEST_CASE("Too many replicas are refused before any is made") {
  const std::string half = "replicas: 500001, " + web_template();
  CHECK_THROWS_WITH(
      Reading(workload("Deployment", "a", half) + workload("StatefulSet", "b", half)),
      Contains("StatefulSet default/b: its 500001 replicas take the workloads past the limit of 1000000"));
}

TEST_CASE("Templates are admitted with the input's classes, and give pods without end") {
  const auto file = std::filesystem::temp_directory_path() / ("hoist-templates-" + std::to_string(getpid()));
  std::ofstream(file) << pod("p, uid: u", "nodeName: n1")
                      << workload("StatefulSet", "db, namespace: shop",
                                  "replicas: 0, volumeClaimTemplates: [{metadata: {name: data}}], " +
                                      web_template("priorityClassName: high"))
                      << object("v1", "Service", "db");
  Reading read(pod("db-0, namespace: shop") + object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 7"));
  const Templates found = read.reader.read_templates(file);
  std::filesystem::remove(file);

  REQUIRE(found.templates.size() == 2);
  CHECK(found.templates[0].kind == "Pod");
  CHECK_FALSE(found.templates[0].pod.node.is_string());
  CHECK(found.templates[1].pod.priority == 7);
  CHECK(found.objects.at(0).kind == "Service");
  CHECK(read.reader.next_replicas(1).at(0).pod.name == "db-1");
  const Replica next = read.reader.next_replicas(1).at(0);
  CHECK(next.pod.name == "db-2");
  REQUIRE(next.objects.size() == 1);
  CHECK(next.objects[0].name == "data-db-2");
}

}  // namespace
}  // namespace hoist::manifest::test
