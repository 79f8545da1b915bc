#include "manifest/admission/quotas.hpp"

#include <algorithm>
#include <cctype>
#include <hoist/requests.hpp>
#include <utility>

#include "manifest/admission/limit_ranges.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view class_infix = ".storageclass.storage.k8s.io/";

/// The resource that a key of `hard` counts: "cpu" for "cpu", "requests.cpu" and "limits.cpu".
std::string_view resource_of(std::string_view key) {
  if (const size_t at = key.find(class_infix); at != std::string_view::npos) key.remove_prefix(at + class_infix.size());
  for (const std::string_view prefix : {"requests.", "limits.", "count/"}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

template <class Test>
bool any_container(Value spec, const Test& test) {
  return find_item(spec["containers"], test) || find_item(spec["initContainers"], test);
}

bool claims_devices(const ObjectRecord& object) {
  return object.builtin() == Builtin::resource_claim || !object.pod_body["spec"]["resourceClaims"].empty();
}

bool limits_devices(std::string_view key) {
  return key.ends_with(".deviceclass.resource.k8s.io/devices") || key == "count/resourceclaims.resource.k8s.io";
}

bool is_best_effort(Value spec) {
  const auto states_some = [](Value holder) {
    for (const Value quantities : {holder["resources"]["requests"], holder["resources"]["limits"]}) {
      if (parse_quantity(quantities["cpu"].text()) > 0 || parse_quantity(quantities["memory"].text()) > 0) return true;
    }
    return false;
  };
  return !states_some(spec) && !any_container(spec, states_some);
}

bool has_cross_namespace_affinity(Value spec) {
  const auto crosses = [](Value term) { return !term["namespaces"].empty() || term["namespaceSelector"]; };
  for (const Value side : {spec["affinity"]["podAffinity"], spec["affinity"]["podAntiAffinity"]}) {
    if (find_item(side[required_terms], crosses)) return true;
    if (find_item(side[preferred_terms], [&](Value term) { return crosses(term["podAffinityTerm"]); })) return true;
  }
  return false;
}

/// `requirement` is an entry of a scopeSelector, or null for a plain scope.
bool is_in_scope(Value spec, bool is_claim, Value scope, Value requirement) {
  if (scope == (is_claim ? "VolumeAttributesClass" : "PriorityClass")) {
    const std::string_view name = spec[is_claim ? "volumeAttributesClassName" : "priorityClassName"].text();
    const bool listed =
        static_cast<bool>(find_item(requirement["values"], [name](Value item) { return item == name; }));
    if (requirement["operator"] == "In") return listed;
    if (requirement["operator"] == "NotIn") return !listed;
    return name.empty() == (requirement["operator"] == "DoesNotExist");
  }
  if (is_claim) return false;
  if (scope == "Terminating") return static_cast<bool>(spec["activeDeadlineSeconds"]);
  if (scope == "NotTerminating") return !spec["activeDeadlineSeconds"];
  if (scope == "BestEffort") return is_best_effort(spec);
  if (scope == "NotBestEffort") return !is_best_effort(spec);
  return scope == "CrossNamespacePodAffinity" && has_cross_namespace_affinity(spec);
}

bool applies_to(Value quota, Value spec, bool is_claim) {
  const auto misses_scope = [&](Value scope) { return !is_in_scope(spec, is_claim, scope, {}); };
  const auto misses = [&](Value requirement) {
    return !is_in_scope(spec, is_claim, requirement["scopeName"], requirement);
  };
  return !find_item(quota["scopes"], misses_scope) && !find_item(quota["scopeSelector"]["matchExpressions"], misses);
}

/// A quota on cpu or memory makes every container state that amount, unless the pod as a whole does.
bool leaves_unstated(Value spec, std::string_view key, std::string_view resource) {
  if ((resource != "cpu" && resource != "memory") || !spec["resources"].empty()) return false;
  const std::string_view list = key.starts_with("limits.") ? "limits" : "requests";
  return any_container(spec, [&](Value container) { return !container["resources"][list][resource]; });
}

/// Whether `key` is such as "count/deployments.apps" for the kind Deployment.
bool counts_kind(std::string_view key, Value kind) {
  std::string start = "count/" + std::string(kind.text()) + "s.";
  for (char& letter : start) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return key.starts_with(start);
}

}  // namespace

void Quotas::recount(const Store& store, bool with_new_pods, Warnings& warnings) {
  for (const ObjectRecord& object : store.objects()) {
    if (object.builtin() != Builtin::resource_quota) continue;
    Quota& quota = quotas_[object.space][object.name.text()];
    Quota before = std::exchange(quota, {object.fields["spec"], object.fields["status"]});
    for (const auto [key, hard] : quota.spec["hard"].members()) {
      const std::string_view resource = resource_of(key.text());
      quota.bounds[key.text()] = {key.text(), resource, to_amount(resource, parse_quantity(hard.text()).value_or(0)), 0,
                                  before.bounds[key.text()].unseen};
    }
  }
  if (quotas_.empty()) return;

  for (const PodRecord& pod : store.pods()) {
    if (!pod.facts.is_finished && (with_new_pods || !pod.facts.is_new))
      charge({pod.spec.body, false}, pod.spec.space, 1);
  }
  for (const ObjectRecord& object : store.objects()) {
    const auto quotas = quotas_.find(object.space);
    if (quotas == quotas_.end() || object.refused) continue;
    for (const auto& [name, quota] : quotas->second) {
      for (const auto& [key, bound] : quota.bounds) {
        if (object.admitted || !claims_devices(object) || !limits_devices(key)) continue;
        warnings.add(
            object.subject(), {},
            "the ResourceQuota " + printable(name) + " limits " + printable(key) + ", which is not enforced here");
      }
    }
    if (object.admitted || object.is_update) {
      if (object.builtin() == Builtin::claim) charge({object.fields, true}, object.space, 1);
      continue;
    }
    for (const auto& [name, quota] : quotas->second) {
      for (const auto& [key, bound] : quota.bounds) {
        if (!is_workload(object.builtin()) || !counts_kind(key, object.kind->name)) continue;
        warnings.add(
            object.subject(), {},
            "the ResourceQuota " + printable(name) + " limits " + printable(key) + ", which is not enforced here");
      }
    }
  }
  for (auto& [space, quotas] : quotas_) {
    for (auto& [name, quota] : quotas) {
      for (auto& [key, bound] : quota.bounds) {
        const int64_t reported =
            to_amount(bound.resource, parse_quantity(quota.status["used"][key].text()).value_or(0));
        if (!bound.unseen) bound.unseen = std::max<Milli>(0, reported - bound.used);
        bound.used += *bound.unseen;
      }
    }
  }
}

int64_t Quotas::usage(Consumer consumer, const Bound& bound) {
  const Value spec = consumer.fields["spec"];
  if (consumer.is_claim) {
    const size_t at = bound.key.find(class_infix);
    if (at != std::string_view::npos && spec["storageClassName"] != bound.key.substr(0, at)) return 0;
    if (bound.resource == "persistentvolumeclaims") return 1;
    const Milli size = parse_quantity(spec["resources"]["requests"]["storage"].text()).value_or(0);
    return bound.resource == "storage" ? to_amount("storage", size) : 0;
  }
  if (bound.resource == "pods") return 1;
  // An extended resource is limited only by its "requests." key.
  if (bound.resource.find('/') != std::string_view::npos && !bound.key.starts_with("requests.")) return 0;
  return pod_request(bound.key.starts_with("limits.") ? limits_as_requests(*editor_, consumer.fields) : spec,
                     bound.resource);
}

void Quotas::charge(Consumer consumer, Value space, int sign) {
  const auto quotas = quotas_.find(space);
  if (quotas == quotas_.end()) return;
  for (auto& [name, quota] : quotas->second) {
    if (!applies_to(quota.spec, consumer.fields["spec"], consumer.is_claim)) continue;
    for (auto& [key, bound] : quota.bounds) bound.used += Milli{sign} * usage(consumer, bound);
  }
}

std::string Quotas::admit(Consumer consumer, Value space) {
  const auto quotas = quotas_.find(space);
  if (quotas == quotas_.end()) return "";
  const Value spec = consumer.fields["spec"];
  for (const auto& [name, quota] : quotas->second) {
    if (!applies_to(quota.spec, spec, consumer.is_claim)) continue;
    for (const auto& [key, bound] : quota.bounds) {
      if (leaves_unstated(spec, key, bound.resource)) {
        return "failed quota: " + printable(name) + ": must specify " + printable(key) + " for every container";
      }
      const int64_t wanted = usage(consumer, bound);
      if (wanted == 0 || bound.used + wanted <= bound.hard) continue;
      const auto show = [&limit = bound](Milli amount) {
        return printable(limit.key) + "=" +
               format_amount(limit.resource, static_cast<int64_t>(std::min<Milli>(amount, max_amount)));
      };
      return "exceeded quota: " + printable(name) + ", requested: " + show(wanted) + ", used: " + show(bound.used) +
             ", limited: " + show(bound.hard);
    }
  }
  charge(consumer, space, 1);
  return "";
}

}  // namespace hoist::manifest
