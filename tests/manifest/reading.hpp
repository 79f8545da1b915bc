#pragma once

#include <string>
#include <vector>

#include "catch.hpp"
#include "document/document.hpp"
#include "manifest/reader.hpp"

namespace hoist::manifest::test {

using Catch::Contains;
using document::to_json;
using Names = std::vector<std::string>;

/// Whole pod specs, and the kinds that the bundled plugins read.
inline model::Interest wide_interest() {
  model::Interest interest;
  for (const char* path : {"metadata.labels", "metadata.ownerReferences", "spec"}) interest.pod.add(path);
  interest.node.add("spec");
  interest.objects[{"v1", "Namespace"}].add("metadata.labels");
  interest.objects[{"v1", "Service"}].add("spec.selector");
  interest.objects[{"v1", "PersistentVolumeClaim"}].add("spec");
  interest.objects[{"apps/v1", "ReplicaSet"}].add("spec.selector");
  interest.objects[{"policy/v1", "PodDisruptionBudget"}].add("status");
  return interest;
}

/// One YAML document. `metadata` starts with the name, and both are the insides of flow mappings.
inline std::string object(const std::string& api_version, const std::string& kind, const std::string& metadata,
                          const std::string& rest = "") {
  return "---\n{apiVersion: " + api_version + ", kind: " + kind + ", metadata: {name: " + metadata + "}, " + rest +
         "}\n";
}

inline std::string node(const std::string& metadata, const std::string& spec = "") {
  return object("v1", "Node", metadata, "spec: {" + spec + "}, status: {capacity: {cpu: 4, pods: 110}}");
}

/// Has one bare container unless `spec` starts with its own.
inline std::string pod_spec(const std::string& spec) {
  return "spec: {" + std::string(spec.starts_with("containers") ? "" : "containers: [{name: c}], ") + spec + "}";
}

inline std::string pod(const std::string& metadata, const std::string& spec = "", const std::string& status = "") {
  return object("v1", "Pod", metadata, pod_spec(spec) + ", status: {" + status + "}");
}

inline std::string with_resources(const std::string& resources) {
  return "containers: [{name: c, resources: {" + resources + "}}]";
}

inline std::string owned_by(const std::string& kind, const std::string& name) {
  return ", ownerReferences: [{kind: " + kind + ", name: " + name + ", controller: true}]";
}

/// The inside of a workload's spec, for pods labelled app=web.
inline std::string web_template(const std::string& spec = "") {
  return "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, " + pod_spec(spec) + "}";
}

inline std::string workload(const std::string& kind, const std::string& metadata, const std::string& spec,
                            const std::string& status = "") {
  return object(kind.ends_with("Job") ? "batch/v1" : "apps/v1", kind, metadata,
                "spec: {" + spec + "}, status: {" + status + "}");
}

/// What a reader makes of `text`, which is called "in".
struct Reading : Input {
  explicit Reading(const std::string& text, const model::Interest& interest = wide_interest(),
                   const ReadOptions& options = {.require_nodes = false})
      : reader(pool, interest, options) {
    reader.add_text(text, "in");
    static_cast<Input&>(*this) = reader.finish();
  }

  const model::PodSpec& pod(std::string_view name) const {
    for (const model::PodSpec& candidate : snapshot.pods) {
      if (candidate.name == name) return candidate;
    }
    throw std::out_of_range("no pod " + std::string(name));
  }
  const PodFacts& facts_of(std::string_view name) const { return facts.at(&pod(name) - snapshot.pods.data()); }
  Value spec(std::string_view name) const { return pod(name).body["spec"]; }
  std::string requests(std::string_view name) const { return to_json(pod(name).body["requests"]); }
  Value body(std::string_view kind, std::string_view name) const {
    for (const model::ObjectSpec& candidate : snapshot.objects) {
      if (candidate.kind == kind && candidate.name == name) return candidate.body;
    }
    return {};
  }
  Names pending() const {
    Names names;
    for (const model::PodSpec& candidate : snapshot.pods) {
      if (!candidate.node) names.emplace_back(candidate.name.text());
    }
    return names;
  }

  model::ValuePool pool;
  Reader reader;
};

}  // namespace hoist::manifest::test
