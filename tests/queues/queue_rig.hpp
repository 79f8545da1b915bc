#pragma once

#include <string>

#include "catch.hpp"
#include "rig/rig.hpp"

namespace hoist::rig {

using engine::Mode;

/// A queues.yaml. `queues` are root's children, and `more` are further members of the partition.
inline std::string tree(const std::string& queues, const std::string& more = "") {
  return "partitions: [{name: default, queues: [{name: root, queues: [" + queues + "]}], " + more + "}]";
}

/// A queue that is promised `cpus`. `more` are further members.
inline std::string promised(const std::string& name, int cpus, const std::string& more = "") {
  return "{name: " + name + ", resources: {guaranteed: {vcore: " + std::to_string(cpus) + "}}, " + more + "}";
}

/// A queue that may use `cpus`.
inline std::string capped(const std::string& name, int cpus, const std::string& more = "") {
  return "{name: " + name + ", resources: {max: {vcore: " + std::to_string(cpus) + "}}, " + more + "}";
}

inline Setting batch(const std::string& queues_yaml, Mode mode = Mode::instant) {
  return {{profile("batch")}, {.mode = mode}, {{"queues", queues_yaml}}};
}

inline Object config_map(const std::string& space, const std::string& queues_yaml) {
  return object("v1", "ConfigMap", space + "/yunikorn-configs").set_text("data[queues.yaml]", queues_yaml);
}

/// `queue` is a path without "root.".
inline Object job(const std::string& name, const std::string& queue, int cpus, const std::string& application = "") {
  Object made = pod(name).label("yunikorn.apache.org/queue", "root." + queue).cpu(std::to_string(cpus));
  return application.empty() ? made : made.label("yunikorn.apache.org/app-id", application);
}

/// `groups` are the items of a JSON list.
inline Object by_user(Object pod, const std::string& user, const std::string& groups = "") {
  return pod.annotation("yunikorn.apache.org/user.info", R"({"user": ")" + user + R"(", "groups": [)" + groups + "]}");
}

/// By the plugin's books.
inline int64_t cpus_used(Rig& cluster, const std::string& path) {
  for (const engine::Measure& each : cluster.scheduler().measures()) {
    if (each.name == path && each.quantity == "used" && each.resource == "cpu") return each.amount / 1000;
  }
  return 0;
}

/// Places all that it can, and gives every pod placed so far, in order.
inline Names order_of(Rig& cluster) {
  Names names;
  for (const engine::Placement& placement : cluster.run().placements) names.push_back(Rig::name_of(placement.pod));
  return names;
}

}  // namespace hoist::rig
