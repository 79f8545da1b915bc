#include "kube/api/bodies.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "manifest/live_decoder.hpp"

namespace hoist::kube {
namespace {

using nlohmann::json;

/// A plugin's text need not be UTF-8.
std::string dump(const json& body) { return body.dump(-1, ' ', false, json::error_handler_t::replace); }

std::string format_now() { return format_time(std::chrono::system_clock::now()); }

json condition(std::string_view type, const char* status, const std::string& reason, const std::string& message) {
  return {{"type", type}, {"status", status}, {"reason", reason}, {"message", message}};
}

/// Cuts between characters.
std::string shortened(const std::string& text, size_t most, std::string_view ending = "") {
  if (text.size() <= most) return text;
  size_t size = most - ending.size();
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size).append(ending);
}

}  // namespace

std::string format_time(WallTime time) {
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                     time.time_since_epoch() % 1s / 1us);
}

std::string binding_body(const PodReference& pod, const std::string& node, const Annotations& annotations) {
  json body = {{"apiVersion", "v1"}, {"kind", "Binding"}};
  body["metadata"] = {{"namespace", pod.space}, {"name", pod.name}, {"uid", pod.uid}};
  body["target"] = {{"kind", "Node"}, {"name", node}};
  for (const auto& [key, value] : annotations) body["metadata"]["annotations"][key] = value;
  return dump(body);
}

std::string refusal_patch(const std::string& version, const Refusal& refusal) {
  json scheduled = condition("PodScheduled", "False", refusal.reason, refusal.message);
  if (refusal.generation != 0) scheduled["observedGeneration"] = refusal.generation;
  if (refusal.transition) scheduled["lastTransitionTime"] = format_now();
  json body;
  body["metadata"]["resourceVersion"] = version;
  body["status"]["conditions"].push_back(scheduled);
  return dump(body);
}

std::string nomination_patch(const PodReference& pod, const Nomination& nomination) {
  json body;
  body["metadata"]["uid"] = pod.uid;
  body["status"]["nominatedNodeName"] = nomination.preempting ? json(nomination.node) : json();
  json held = {{"type", manifest::node_held_condition}, {"$patch", "delete"}};
  if (!nomination.node.empty() && !nomination.preempting) {
    held = condition(manifest::node_held_condition, "True", "WaitingForResources", nomination.node);
    held["lastTransitionTime"] = format_now();
  }
  body["status"]["conditions"].push_back(held);
  return dump(body);
}

std::string waiting_patch(const PodReference& pod, const std::string& version, const std::string& node,
                          const Refusal& why) {
  json body = why.message.empty() ? json() : json::parse(refusal_patch(version, why));
  body["metadata"]["uid"] = pod.uid;
  body["status"]["nominatedNodeName"] = node;
  return dump(body);
}

std::string annotations_patch(const Annotations& annotations) {
  json body;
  for (const auto& [key, value] : annotations) body["metadata"]["annotations"][key] = value;
  return dump(body);
}

std::string disruption_patch(const PodReference& victim, const std::string& scheduler) {
  json target = condition("DisruptionTarget", "True", "PreemptionByScheduler",
                          scheduler + ": preempting to accommodate a higher priority pod");
  target["lastTransitionTime"] = format_now();
  json body;
  body["metadata"]["uid"] = victim.uid;
  body["status"]["conditions"].push_back(target);
  return dump(body);
}

std::string deletion_body(const PodReference& pod) {
  json body = {{"apiVersion", "v1"}, {"kind", "DeleteOptions"}};
  body["preconditions"]["uid"] = pod.uid;
  return dump(body);
}

std::optional<std::string> write_body(const engine::ApiAction& action) {
  using Verb = engine::ApiAction::Verb;
  json preconditions = json::object();
  if (!action.uid.empty()) preconditions["uid"] = action.uid;
  if (!action.version.empty()) preconditions["resourceVersion"] = action.version;
  if (action.verb == Verb::remove) {
    return dump({{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", preconditions}});
  }
  if (action.verb != Verb::create && preconditions.empty()) return action.argument;

  json body = json::parse(action.argument, nullptr, false);
  if (action.verb == Verb::json_patch) {
    if (!body.is_array()) return std::nullopt;
    for (const auto& each : preconditions.items()) {
      const json test = {{"op", "test"}, {"path", "/metadata/" + each.key()}, {"value", each.value()}};
      body.insert(body.begin(), test);
    }
    return dump(body);
  }
  if (!body.is_object() || !body.emplace("metadata", json::object()).first->is_object()) return std::nullopt;
  if (action.verb == Verb::create) {
    body.emplace("apiVersion", action.api_version);
    body.emplace("kind", action.kind);
    if (!action.name.empty()) body["metadata"]["name"] = action.name;
  } else {
    body["metadata"].update(preconditions);
  }
  return dump(body);
}

std::vector<engine::ApiAction> split_off_status(const engine::ApiAction& action) {
  using Verb = engine::ApiAction::Verb;
  const bool merges = action.verb == Verb::patch || action.verb == Verb::strategic_patch;
  json body = merges && action.subresource.empty() ? json::parse(action.argument, nullptr, false) : json();
  if (!body.is_object() || !body.contains("status")) return {action};

  engine::ApiAction rest = action;
  if (const auto metadata = body.find("metadata"); metadata != body.end() && metadata->is_object()) {
    for (const auto& [key, field] : {std::pair("uid", &rest.uid), std::pair("resourceVersion", &rest.version)}) {
      if (!metadata->contains(key) || !(*metadata)[key].is_string()) continue;
      (*metadata)[key].get_to(*field);
      metadata->erase(key);
    }
    if (metadata->empty()) body.erase(metadata);
  }
  engine::ApiAction status = rest;
  status.subresource = "status";
  status.argument = dump(json::object({{"status", body["status"]}}));
  body.erase("status");
  rest.argument = dump(body);
  return body.empty() ? std::vector{status} : std::vector{rest, status};
}

std::string event_body(const Event& event, const std::string& instance) {
  const std::array<std::array<const char*, 3>, 4> words = {
      {{"Normal", "Scheduled", "Binding"},
       {"Warning", "FailedScheduling", "Scheduling"},
       {"Normal", "Preempted", "Preempting"},
       {event.is_warning ? "Warning" : "Normal", event.own_reason.c_str(), "Scheduling"}}};
  const auto& [type, reason, action] = words.at(static_cast<size_t>(event.reason));
  json body = {{"apiVersion", "events.k8s.io/v1"}, {"kind", "Event"}, {"type", type}, {"reason", reason}};
  // The name is fixed, so that sending the event again cannot make two. It must be a DNS name of 253 bytes at most.
  const std::string& stem = event.pod.name.size() <= 230 ? event.pod.name : event.pod.uid;
  body["metadata"]["name"] = fmt::format("{}.{:x}", stem, event.time.time_since_epoch() / 1ns);
  body["action"] = action;
  body["eventTime"] = format_time(event.time);
  body["note"] = shortened(event.note, 1024, " ...");
  body["reportingController"] = event.controller;
  body["reportingInstance"] = shortened(event.controller + "-" + instance, 128);
  body["regarding"] = {{"apiVersion", event.kind.api_version},
                       {"kind", event.kind.name},
                       {"namespace", event.pod.space},
                       {"name", event.pod.name},
                       {"uid", event.pod.uid}};
  return dump(body);
}

std::string lease_body(const std::string& before, const std::string& name, const LeaseRecord& record) {
  json body = json::parse(before, nullptr, false);
  if (!body.is_object()) body = {{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}};
  body["metadata"]["name"] = name;
  body["spec"]["holderIdentity"] = record.holder;
  body["spec"]["leaseDurationSeconds"] = record.seconds;
  body["spec"]["leaseTransitions"] = record.transitions;
  body["spec"]["acquireTime"] = record.acquired;
  body["spec"]["renewTime"] = record.renewed;
  return dump(body);
}

}  // namespace hoist::kube
