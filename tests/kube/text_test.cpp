#include "catch.hpp"
#include "kube/api/bodies.hpp"
#include "kube/api/json.hpp"
#include "kube/api/lease.hpp"
#include "kube/live/endpoints.hpp"
#include "kube/snapshot.hpp"

namespace hoist::kube {
namespace {

TEST_CASE("a scheduler's name becomes one that a Lease may have") {
  CHECK(lease_name_for("Cool_nodes") == "cool-nodes");
  CHECK(lease_name_for("batch-2.example.com") == "batch-2.example.com");
}

TEST_CASE("a name stays one segment of a path") {
  CHECK(pod_resource.path("a/b", "c?d#e") == "/api/v1/namespaces/a%2Fb/pods/c%3Fd%23e");
  CHECK(Resource{"/api/v1", "nodes", false}.path("", "n.1") == "/api/v1/nodes/n.1");
}

TEST_CASE("an event fits the API's limits, whatever it is about") {
  std::string note = "x";
  while (note.size() < 2000) note += "é";
  const Json event(event_body({Event::Reason::failed, {"shop", std::string(253, 'p'), "uid"}, note, "hoist"}, "host"));
  CHECK(event["note"].text() == note.substr(0, 1019) + " ...");
  CHECK(event["metadata"]["name"].text().size() <= 253);
  CHECK(event["reason"].text() == "FailedScheduling");
}

TEST_CASE("times are in UTC, with microseconds") {
  CHECK(format_time(WallTime(1'700'000'000s + 42us)) == "2023-11-14T22:13:20.000042Z");
}

TEST_CASE("a bare port listens on loopback only") {
  CHECK(ListenAddress::parse("8080").host == "127.0.0.1");
  CHECK(ListenAddress::parse(":8080").host == "0.0.0.0");
  CHECK(ListenAddress::parse("[::1]:8080").host == "::1");
  CHECK(ListenAddress::parse("localhost:8080").port == 8080);
  for (const char* bad : {"", "localhost", "65536", "-1", "::1", "host:80x"}) {
    CHECK_THROWS_AS(ListenAddress::parse(bad), model::InputError);
  }
}

TEST_CASE("a snapshot leaves secrets out even of fields that a plugin declared whole") {
  const Json pod(R"({
    "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "s3cret", "size": "2"},
                 "labels": {"env": "prod"}},
    "spec": {"containers": [{"image": "app", "env": [{"name": "KEY", "value": "s3cret"}], "args": ["s3cret"],
                             "livenessProbe": {"exec": {"command": ["s3cret"]}}}],
             "hostname": "undeclared"}})");
  model::FieldSet fields;
  fields.add("metadata");
  fields.add("spec.containers");
  std::string json;
  append_redacted(json, pod.root(), fields);
  CHECK(json == R"({"metadata":{"annotations":{"size":"2"},"labels":{"env":"prod"}},)"
                R"("spec":{"containers":[{"image":"app"}]}})");
}

}  // namespace
}  // namespace hoist::kube
