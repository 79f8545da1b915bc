#include "claim_writes.hpp"

#include <hoist/json.hpp>

namespace hoist::devices {
namespace {

constexpr std::string_view finalizers = R"(["resource.kubernetes.io/delete-protection"])";

/// Builds the text of a JSON object or list.
class Json {
 public:
  Json& add(std::string_view json) {
    text_.append(text_.empty() ? "" : ",").append(json);
    return *this;
  }
  Json& set(std::string_view key, std::string_view json) { return add(json_string(key).append(":").append(json)); }
  /// Leaves out a null value.
  Json& set(std::string_view key, Value value) { return value ? set(key, to_json(value)) : *this; }

  bool empty() const { return text_.empty(); }
  std::string object() const { return "{" + text_ + "}"; }
  std::string list() const { return "[" + text_ + "]"; }

 private:
  std::string text_;
};

Write write_to(const Claim& claim, Write::Verb verb, std::string_view body, std::string_view subresource = {}) {
  return {verb,
          {resource_api, "ResourceClaim", claim.space.text(), claim.name.text()},
          body,
          subresource,
          claim.fields["metadata"]["uid"].text()};
}

/// Two pods that share a claim must write the same allocation, so the UUID follows from the claim and the result.
std::string share_id(const Claim& claim, size_t position) {
  const std::string seed =
      claim.title() + std::string(claim.fields["metadata"]["uid"].text()) + std::to_string(position);
  std::string id = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx";
  for (size_t at = 0; at < id.size(); ++at) {
    if (id[at] == 'x') id[at] = "0123456789abcdef"[std::hash<std::string>()(seed + "/" + std::to_string(at)) % 16];
  }
  return id;
}

std::string results_of(const Choice& choice) {
  Json results;
  for (const Grant& grant : *choice.allocation) {
    const Device& device = *grant.device;
    Json result;
    result.set("request", grant.request).set("driver", device.pool->driver).set("pool", device.pool->name);
    result.set("device", device.name);
    if (grant.is_admin) result.set("adminAccess", "true");
    if (const Alternative* asked = choice.spec->find(grant.request)) result.set("tolerations", asked->tolerations);
    for (const std::string_view key : {"bindingConditions", "bindingFailureConditions"})
      result.set(key, device.fields[key]);
    if (grant.is_share) {
      Json consumed;
      for (const auto& [name, amount] : grant.shares) consumed.set(name.text(), json_string(format_quantity(amount)));
      result.set("shareID", json_string(share_id(*choice.claim, &grant - choice.allocation->data())));
      result.set("consumedCapacity", consumed.object());
    }
    results.add(result.object());
  }
  return results.list();
}

/// Each class's entries with the requests that used the class, and then the claim's own.
std::string config_of(const Choice& choice) {
  std::vector<const Alternative*> chosen;
  std::vector<const DeviceClass*> classes;
  for (const Grant& grant : *choice.allocation) {
    const Alternative* asked = choice.spec->find(grant.request);
    if (asked == nullptr || std::ranges::count(chosen, asked) > 0) continue;
    chosen.push_back(asked);
    if (std::ranges::count(classes, asked->device_class) == 0) classes.push_back(asked->device_class);
  }
  Json config;
  const auto add = [&config](Value entry, std::string_view source, Json more) {
    for (const auto [key, value] : entry.members()) more.set(key.text(), value);
    config.add(more.set("source", json_string(source)).object());
  };
  for (const DeviceClass* device_class : classes) {
    Json requests;
    for (const Alternative* asked : chosen) {
      if (asked->device_class == device_class) requests.add(to_json(asked->name));
    }
    for (const Value entry : device_class->config.items())
      add(entry, "FromClass", Json().set("requests", requests.list()));
  }
  const auto is_in_use = [&](Value name) {
    return name.text().find('/') == std::string_view::npos || std::ranges::count(chosen, name, &Alternative::name) > 0;
  };
  for (const Value entry : choice.spec->config.items()) {
    const auto names = entry["requests"].items();
    if (entry["requests"].empty() || std::any_of(names.begin(), names.end(), is_in_use)) add(entry, "FromClaim", {});
  }
  return config.list();
}

std::string node_selector_of(const Grants& grants, Value node) {
  const auto with_term = [](const Json& term) { return R"({"nodeSelectorTerms":[)" + term.object() + "]}"; };
  const auto is_local = [](const Grant& grant) {
    return !grant.device->fields || grant.device->reach.node || grant.device->fields["bindsToNode"].is_true();
  };
  if (std::any_of(grants.begin(), grants.end(), is_local)) {
    return with_term(
        Json().set("matchFields", R"([{"key":"metadata.name","operator":"In","values":[)" + to_json(node) + "]}]"));
  }
  Json term;
  for (const std::string_view key : {"matchExpressions", "matchFields"}) {
    std::set<Value> seen;
    Json requirements;
    for (const Grant& grant : grants) {
      for (const Value each : grant.device->reach.selector["nodeSelectorTerms"].at(0)[key].items()) {
        if (seen.insert(each).second) requirements.add(to_json(each));
      }
    }
    if (!requirements.empty()) term.set(key, requirements.list());
  }
  return term.empty() ? "null" : with_term(term);
}

/// One that is written already is written again, in case the claim's last consumer has just left.
std::string allocation_of(const Choice& choice, Value node) {
  if (!choice.is_new && choice.claim->origin == no_node) return to_json(choice.claim->allocation_fields());
  Json allocation;
  allocation.set("devices", Json().set("results", results_of(choice)).set("config", config_of(choice)).object());
  if (const std::string selector = node_selector_of(*choice.allocation, node); selector != "null") {
    allocation.set("nodeSelector", selector);
  }
  return allocation.object();
}

std::string removal_of(std::string_view uid) {
  return Json().set("$patch", R"("delete")").set("uid", json_string(uid)).object();
}

std::string clearing(const Json& removals) {
  return R"({"status":{"allocation":null,"devices":null,"reservedFor":)" + removals.list() + "}}";
}

}  // namespace

void ClaimWrites::reserve(PodState pod, const Needs& needs, std::span<const Choice> choices, NodeId node,
                          Binding binding) const {
  clear_vacated(choices, binding);
  const std::string consumer = Json()
                                   .set("resource", R"("pods")")
                                   .set("name", pod.name())
                                   .set("uid", json_string(cluster_.uid(pod.id())))
                                   .object();
  for (const Choice& choice : choices) {
    if (choice.is_extended) {
      create_extended(pod, needs, *choice.claim, node, binding);
    } else {
      binding.write(write_to(*choice.claim, Write::Verb::strategic_patch,
                             R"({"metadata":{"finalizers":)" + std::string(finalizers) + "}}"));
    }
    const std::string status = Json()
                                   .set("allocation", allocation_of(choice, cluster_.name(node)))
                                   .set("reservedFor", "[" + consumer + "]")
                                   .object();
    binding.write(
        write_to(*choice.claim, Write::Verb::strategic_patch, Json().set("status", status).object(), "status"));
  }
}

/// The claims of a preemptor's victims go first, so that no device is ever in two claims.
void ClaimWrites::clear_vacated(std::span<const Choice> choices, Binding binding) const {
  for (const Claim* claim : claims_.vacated()) {
    const auto is_in_the_way = [claim](const Choice& choice) {
      const auto pool_of = [](const Grant& grant) { return grant.device->pool; };
      return choice.claim == claim || std::ranges::find_first_of(*choice.allocation, *claim->written, {}, pool_of,
                                                                 pool_of) != choice.allocation->end();
    };
    if (std::none_of(choices.begin(), choices.end(), is_in_the_way)) continue;
    Json removals;
    for (const Value consumer : claim->consumers().items()) removals.add(removal_of(consumer["uid"].text()));
    const std::string body = clearing(removals);
    Write write = write_to(*claim, Write::Verb::strategic_patch, body, "status");
    write.if_exists = true;
    binding.write(write);
  }
}

void ClaimWrites::create_extended(PodState pod, const Needs& needs, const Claim& claim, NodeId node,
                                  Binding binding) const {
  const std::string uid = cluster_.uid(pod.id());
  const std::vector<Value> rows = matcher_.backed_rows(needs, node);
  Json owner;
  owner.add(R"("apiVersion":"v1","kind":"Pod","controller":true)").set("name", pod.name()).set("uid", json_string(uid));
  Json metadata;
  metadata.set("annotations", Json().set(extended_claim_key, R"("true")").object()).set("finalizers", finalizers);
  metadata.set("ownerReferences", Json().add(owner.object()).list());
  const std::string spec = Json().set("devices", matcher_.requests_for(rows)).object();
  binding.write(
      write_to(claim, Write::Verb::create, Json().set("metadata", metadata.object()).set("spec", spec).object()));

  Json mappings;
  for (const Value row : rows) {
    mappings.add(Json()
                     .set("containerName", row["container"])
                     .set("resourceName", row["resource"])
                     .set("requestName", row["request"])
                     .object());
  }
  const std::string status =
      Json().set("resourceClaimName", claim.name).set("requestMappings", mappings.list()).object();
  binding.write({Write::Verb::merge_patch,
                 {"v1", "Pod", pod.name_space().text(), pod.name().text()},
                 R"({"status":{"extendedResourceClaimStatus":)" + status + "}}",
                 "status",
                 uid});
}

void ClaimWrites::unreserve(PodState pod, const Claim& claim) const {
  const std::string body = R"({"status":{"reservedFor":[)" + removal_of(cluster_.uid(pod.id())) + "]}}";
  writes_.send(write_to(claim, Write::Verb::strategic_patch, body, "status"));
}

void ClaimWrites::deallocate(PodState pod, const Claim& claim) const {
  const std::string body = clearing(Json().add(removal_of(cluster_.uid(pod.id()))));
  writes_.send(write_to(claim, Write::Verb::strategic_patch, body, "status"));
  // The tests leave the finalizer on a claim that has been allocated again, or that has other finalizers too.
  const std::string release =
      R"([{"op":"test","path":"/status","value":{}},{"op":"test","path":"/metadata/finalizers","value":)" +
      std::string(finalizers) + R"(},{"op":"remove","path":"/metadata/finalizers"}])";
  writes_.send(write_to(claim, Write::Verb::json_patch, release));
}

void ClaimWrites::discard(PodState pod, const Claim& claim) const {
  deallocate(pod, claim);
  writes_.send(write_to(claim, Write::Verb::remove, {}));
}

}  // namespace hoist::devices
