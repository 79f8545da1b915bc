#include "manifest/decode/resizes.hpp"

#include <array>
#include <hoist/requests.hpp>
#include <map>

#include "manifest/admission/pod_defaults.hpp"
#include "manifest/decode/state_fields.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

const PodSpecFields pod_spec;
const PodStateFields pod_state;

/// A container's requests by its spec, by what is allocated to it, and by what it has.
struct Container {
  std::array<Value, 3> requests;
  bool ends_before_the_rest;  ///< an init container that is no sidecar
};

Milli amount_of(Value quantities, std::string_view resource) {
  return parse_quantity(quantities[resource].text()).value_or(0);
}

bool agree(Value left, Value right) {
  return left.size() == right.size() && std::all_of(left.members().begin(), left.members().end(), [right](Member each) {
           return right[each.key.text()].text() == each.value.text();
         });
}

/// The init containers come first.
std::vector<Container> containers_of(Value pod, bool is_infeasible) {
  std::vector<Container> containers;
  const auto add = [&](Value list, Value statuses, bool is_init) {
    for (const Value container : list.items()) {
      if (!container) continue;
      const Value status = find_item(statuses, [&](Value each) { return each["name"] == container["name"].text(); });
      const Value asked = is_infeasible ? Value() : container["resources"]["requests"];
      const Value allocated = status["allocatedResources"] ? status["allocatedResources"] : asked;
      const Value actual = status["resources"]["requests"] ? status["resources"]["requests"] : allocated;
      containers.push_back({{asked, allocated, actual}, is_init && !is_sidecar(container)});
    }
  };
  add(pod_spec.init_containers(pod), pod_state.init_container_statuses(pod), true);
  add(pod_spec.containers(pod), pod_state.container_statuses(pod), false);
  return containers;
}

/// Which of the three ways gives the pod the largest total.
size_t largest_way(const std::vector<Container>& containers, std::string_view resource) {
  std::array<Milli, 3> totals{};
  for (size_t way = 0; way < totals.size(); ++way) {
    Milli running = 0;
    for (const Container& container : containers) {
      const Milli with_this = running + amount_of(container.requests[way], resource);
      totals[way] = std::max(totals[way], with_this);
      if (!container.ends_before_the_rest) running = with_this;
    }
  }
  return std::max_element(totals.begin(), totals.end()) - totals.begin();
}

Value with_container_statuses(Editor& editor, Value body, Value pod, bool is_infeasible) {
  const std::vector<Container> containers = containers_of(pod, is_infeasible);
  const auto is_settled = [](const Container& each) {
    return agree(each.requests[0], each.requests[1]) && agree(each.requests[0], each.requests[2]);
  };
  if (!is_infeasible && std::ranges::all_of(containers, is_settled)) return body;

  std::map<std::string_view, size_t> ways;
  for (const Container& container : containers) {
    for (const Value requests : container.requests) {
      for (const auto [name, quantity] : requests.members()) ways[name.text()] = 0;
    }
  }
  for (auto& [resource, way] : ways) way = largest_way(containers, resource);
  auto next = containers.begin();
  for (const std::string_view list : {"initContainers", "containers"}) {
    body = editor.each(body, {"spec", list}, [&](Value container) {
      std::vector<Member> held;
      for (const auto& [resource, way] : ways) {
        const Value quantity = next->requests[way][resource];
        if (quantity) held.push_back({editor.text(resource), editor.text(quantity.text())});
      }
      ++next;
      return editor.set(container, {"resources", "requests"}, editor.pool().object(held));
    });
  }
  return body;
}

/// `given` is the spec before the containers' statuses were folded in.
Value with_pod_status(Editor& editor, Value body, Value given, Value pod, bool is_infeasible) {
  const Value allocated = pod_state.allocated(pod);
  const Value actual = pod_state.resources(pod)["requests"];
  const Value asked = given["resources"]["requests"];
  if (!pod_state.resources(pod) || (asked.empty() && !(allocated && actual))) return body;
  for (const Value quantities : {allocated, actual}) {
    for (const auto [name, quantity] : quantities.members()) {
      const std::string_view resource = name.text();
      if (resource != "cpu" && resource != "memory" && !resource.starts_with("hugepages-")) continue;
      const Milli by_spec = asked[resource] ? amount_of(asked, resource) : containers_request(given, resource);
      const Milli held =
          std::max({is_infeasible ? 0 : by_spec, amount_of(allocated, resource), amount_of(actual, resource)});
      if (held == (asked[resource] ? by_spec : containers_request(body["spec"], resource))) continue;
      body = editor.set(body, {"spec", "resources", "requests", resource}, editor.text(format_quantity(held)));
    }
  }
  return body;
}

/// Devices may bring cpu or memory, which counts like the pod's overhead.
Value with_claimed_resources(Editor& editor, Value body, Value pod) {
  const auto add = [&](std::string_view resource, Milli amount) {
    const Milli sum = overhead(body["spec"], resource) + std::max<Milli>(0, amount);
    body = editor.set(body, {"spec", "overhead", resource}, editor.text(format_quantity(sum)));
  };
  for (const Value claim : pod_state.claimed_resources(pod).items()) {
    for (const auto [name, quantity] : claim["resources"].members())
      add(name.text(), amount_of(claim["resources"], name.text()));
    for (const Value each : claim["mapping"].items()) add(each["name"].text(), amount_of(each, "quantity"));
    for (const Value each : claim["overhead"].items()) {
      add(each["name"].text(),
          amount_of(each, "perPod") + amount_of(each, "perContainer") * claim["containers"].size());
    }
  }
  return body;
}

}  // namespace

Value with_held_resources(Editor& editor, Value body, Value pod) {
  if (pod["status"].empty()) return body;
  const bool is_infeasible = find_condition(pod_state.conditions(pod), "PodResizePending")["reason"] == "Infeasible";
  const Value given = body["spec"];
  if (pod_state.container_statuses(pod) || pod_state.init_container_statuses(pod)) {
    body = with_container_statuses(editor, body, pod, is_infeasible);
  }
  return with_claimed_resources(editor, with_pod_status(editor, body, given, pod, is_infeasible), pod);
}

}  // namespace hoist::manifest
