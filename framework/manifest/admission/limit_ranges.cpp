#include "manifest/admission/limit_ranges.hpp"

#include <hoist/requests.hpp>

#include "manifest/admission/pod_defaults.hpp"

namespace hoist::manifest {
namespace {

/// What a container, pod or claim states of one resource. An absent amount is nullopt.
struct Stated {
  std::optional<int64_t> request;
  std::optional<int64_t> limit;
};

std::optional<int64_t> amount_of(Value quantities, Value resource) {
  const auto quantity = parse_quantity(quantities[resource].text());
  return quantity ? std::optional(to_amount(resource.text(), *quantity)) : std::nullopt;
}

/// The first bound of one item of a LimitRange that is broken, or "". `stated(resource)` gives a Stated.
template <class StatedOf>
std::string broken_bound(Value item, const StatedOf& stated) {
  const auto message = [item](std::string_view bound, const Member& entry, std::string_view what,
                              std::optional<int64_t> amount) {
    const std::string found = amount ? std::string(what) + " is " + format_amount(entry.key.text(), *amount)
                                     : "no " + std::string(what) + " is specified";
    return std::string(bound) + " " + printable(entry.key.text()) + " usage per " + printable(item["type"].text()) +
           " is " + printable(entry.value.text()) + ", but " + found;
  };
  for (const Member entry : item["min"].members()) {
    const Stated has = stated(entry.key);
    const auto least = amount_of(item["min"], entry.key);
    if (has.request < least) return message("minimum", entry, "request", has.request);
    if (has.limit && has.limit < least) return message("minimum", entry, "limit", has.limit);
  }
  for (const Member entry : item["max"].members()) {
    const Stated has = stated(entry.key);
    const auto most = amount_of(item["max"], entry.key);
    if (has.request > most) return message("maximum", entry, "request", has.request);
    if (!has.limit || has.limit > most) return message("maximum", entry, "limit", has.limit);
  }
  for (const auto [resource, ratio] : item["maxLimitRequestRatio"].members()) {
    const Stated has = stated(resource);
    const Milli request = has.request.value_or(0);
    const Milli limit = has.limit.value_or(0);
    if (request > 0 && limit > 0 && (limit * 1000 + request - 1) / request <= parse_quantity(ratio.text())) continue;
    return printable(resource.text()) + " max limit to request ratio per " + printable(item["type"].text()) + " is " +
           printable(ratio.text()) + ", but the limit is " + format_amount(resource.text(), has.limit.value_or(0)) +
           " and the request " + format_amount(resource.text(), has.request.value_or(0));
  }
  return "";
}

/// A default limit can be below a request that the pod states, and the API server then refuses the pod.
std::string request_above_limit(Value resources) {
  for (const auto [resource, limit] : resources["limits"].members()) {
    if (amount_of(resources["requests"], resource) <= amount_of(resources["limits"], resource)) continue;
    return "the " + printable(resource.text()) + " request " + printable(resources["requests"][resource].text()) +
           " is above the limit " + printable(limit.text());
  }
  return "";
}

std::string check_containers(Value item, Value spec) {
  for (const Value list : {spec["containers"], spec["initContainers"]}) {
    for (const Value container : list.items()) {
      const Value resources = container["resources"];
      std::string fault = broken_bound(item, [resources](Value resource) {
        return Stated{amount_of(resources["requests"], resource), amount_of(resources["limits"], resource)};
      });
      if (fault.empty()) fault = request_above_limit(resources);
      if (!fault.empty()) return fault;
    }
  }
  return "";
}

}  // namespace

Value limits_as_requests(Editor& editor, Value body) {
  const auto swap = [&editor](Value holder) {
    return editor.set(holder, {"resources", "requests"}, holder["resources"]["limits"]);
  };
  return swap(each_container(editor, body, swap)["spec"]);
}

Value LimitRanges::with_defaults(Value body, Value space) {
  const auto ranges = ranges_.find(space);
  if (ranges == ranges_.end()) return body;
  Value limits;
  Value requests;
  for (const auto& [name, items] : ranges->second) {
    for (const Value item : items.items()) {
      if (item["type"] != "Container") continue;
      const Value limit = editor_.fill(item["default"], item["max"]);
      limits = editor_.fill(limits, limit);
      requests = editor_.fill(requests, editor_.fill(editor_.fill(item["defaultRequest"], limit), item["min"]));
    }
  }
  return each_container(editor_, body, [&](Value container) {
    const Value given = container["resources"];
    container = editor_.set(container, {"resources", "limits"}, editor_.fill(given["limits"], limits));
    return editor_.set(container, {"resources", "requests"}, editor_.fill(given["requests"], requests));
  });
}

std::string LimitRanges::check_pod(Value body, Value space) {
  const auto ranges = ranges_.find(space);
  if (ranges == ranges_.end()) return "";
  const auto total = [](Value spec, Value resource) {
    const int64_t amount = pod_request(spec, resource.text());
    return amount > 0 ? std::optional(amount) : std::nullopt;
  };
  const auto of_pod = [&](Value resource) {
    return Stated{total(body["spec"], resource), total(limits_as_requests(editor_, body), resource)};
  };
  for (const auto& [name, items] : ranges->second) {
    for (const Value item : items.items()) {
      std::string fault;
      if (item["type"] == "Container") fault = check_containers(item, body["spec"]);
      if (item["type"] == "Pod") fault = broken_bound(item, of_pod);
      if (!fault.empty()) return "LimitRange " + printable(name) + ": " + fault;
    }
  }
  return "";
}

std::string LimitRanges::check_claim(Value claim, Value space) const {
  const auto ranges = ranges_.find(space);
  if (ranges == ranges_.end()) return "";
  const auto of_claim = [claim](Value resource) {
    const auto size = amount_of(claim["spec"]["resources"]["requests"], resource);
    return Stated{size, size};
  };
  for (const auto& [name, items] : ranges->second) {
    for (const Value item : items.items()) {
      const std::string fault = item["type"] == "PersistentVolumeClaim" ? broken_bound(item, of_claim) : "";
      if (!fault.empty()) return "LimitRange " + printable(name) + ": " + fault;
    }
  }
  return "";
}

}  // namespace hoist::manifest
