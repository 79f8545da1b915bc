#include <hoist/requests.hpp>
#include <string>

#include "catch.hpp"
#include "document/document.hpp"

namespace hoist {
namespace {

std::string asking(const std::string& cpu, const std::string& more = "") {
  return "{resources: {requests: {cpu: " + cpu + "}}" + more + "}";
}

std::string sidecar(const std::string& cpu) { return asking(cpu, ", restartPolicy: Always"); }

int64_t held(const std::string& spec, std::string_view resource = "cpu") {
  model::ValuePool pool;
  return pod_request(document::parse(pool, spec, "spec"), resource);
}

TEST_CASE("A pod holds the most that it needs at any one time") {
  const std::string main = "containers: [" + asking("1") + ", " + asking("500m") + "]\n";
  CHECK(held(main) == 1500);
  CHECK(held(main + "initContainers: [" + asking("6") + "]") == 6000);
  CHECK(held(main + "initContainers: [" + sidecar("250m") + "]") == 1750);
  CHECK(held(main + "initContainers: [" + sidecar("250m") + ", " + asking("2") + "]") == 2250);
  CHECK(held(main + "initContainers: [" + asking("2") + ", " + sidecar("250m") + "]") == 2000);
}

TEST_CASE("A pod-level request replaces its containers', and overhead comes on top") {
  CHECK(held("containers: [" + asking("1") + "]\nresources: {requests: {cpu: 3}}\noverhead: {cpu: 250m}") == 3250);
  CHECK(held("resources: {requests: {example.com/gpu: 3}}", "example.com/gpu") == 0);
}

TEST_CASE("A pod's total is rounded once, and does not wrap") {
  const auto two = [](const std::string& memory) {
    const std::string container = "{resources: {requests: {memory: " + memory + "}}}";
    return held("containers: [" + container + ", " + container + "]", "memory");
  };
  CHECK(two("400m") == 1);
  CHECK(two("7Ei") == max_amount);
}

TEST_CASE("Only a container that does not name a resource counts the stand-in") {
  model::ValuePool pool;
  const Value spec = document::parse(pool, "containers: [{}, " + asking("0") + "]", "spec");
  CHECK(static_cast<int64_t>(containers_request(spec, "cpu", 100)) == 100);
}

}  // namespace
}  // namespace hoist
