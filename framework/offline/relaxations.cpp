#include "offline/relaxations.hpp"

#include <algorithm>

#include "manifest/store/object_fields.hpp"

namespace hoist::offline {
namespace {

using manifest::required_terms;
using Path = std::vector<std::string_view>;

std::string text(Value value) { return std::string(value.text()); }

Value at(Value object, const Path& path) {
  for (const std::string_view key : path) object = object[key];
  return object;
}

/// As kubectl writes a selector: "app=web, zone In (a, b)".
std::string describe_selector(Value selector) {
  std::string result;
  const auto add = [&result](const std::string& part) { result.append(result.empty() ? "" : ", ").append(part); };
  for (const auto [key, value] : selector["matchLabels"].members()) add(text(key) + "=" + text(value));
  for (const Value list : {selector["matchExpressions"], selector["matchFields"]}) {
    for (const Value requirement : list.items()) {
      std::string values;
      for (const Value value : requirement["values"].items())
        values.append(values.empty() ? " (" : ", ").append(value.text());
      add(text(requirement["key"]) + " " + text(requirement["operator"]) + values + (values.empty() ? "" : ")"));
    }
  }
  return result;
}

std::function<Value(Value)> without_field(model::ValuePool& pool, Path path) {
  return [&pool, path = std::move(path)](Value body) { return pool.with(body, path, {}); };
}

std::function<Value(Value)> without_item(model::ValuePool& pool, Path path, Value item) {
  return [&pool, path = std::move(path), item](Value body) {
    const auto items = at(body, path).items();
    std::vector<Value> kept(items.begin(), items.end());
    std::erase(kept, item);
    return pool.with(body, path, kept.empty() ? Value() : pool.array(kept));
  };
}

std::function<Value(Value)> without_host_port(model::ValuePool& pool, std::string_view list, Value port) {
  return [&pool, list, drop = without_item(pool, {"ports"}, port)](Value body) {
    std::vector<Value> containers;
    for (const Value container : body["spec"][list].items()) containers.push_back(drop(container));
    return pool.with(body, {"spec", list}, pool.array(containers));
  };
}

}  // namespace

std::vector<Relaxation> relaxations_of(model::ValuePool& pool, Value body, bool is_tied_to_node) {
  std::vector<Relaxation> found;
  const Value spec = body["spec"];
  for (const auto [key, value] : spec["nodeSelector"].members()) {
    found.push_back({"nodeSelector " + text(key) + "=" + text(value),
                     key,
                     {},
                     without_field(pool, {"spec", "nodeSelector", key.text()})});
  }
  const Path node_affinity{"spec", "affinity", "nodeAffinity", required_terms};
  if (const Value required = at(body, node_affinity); required && !is_tied_to_node) {
    std::string terms;
    for (const Value term : required["nodeSelectorTerms"].items())
      terms.append(terms.empty() ? "" : " or ").append(describe_selector(term));
    found.push_back({"node affinity " + terms,
                     required["nodeSelectorTerms"].at(0)["matchExpressions"].at(0)["key"],
                     {},
                     without_field(pool, node_affinity)});
  }

  const auto add_items = [&](const Path& path, const auto& describe) {
    for (const Value item : at(body, path).items()) {
      Relaxation relaxation = describe(item);
      relaxation.apply = without_item(pool, path, item);
      if (!relaxation.rule.empty()) found.push_back(std::move(relaxation));
    }
  };
  const auto over_domains = [](const std::string& name) {
    return [name](Value term) {
      if (term["whenUnsatisfiable"] == "ScheduleAnyway") return Relaxation{};
      return Relaxation{name + " " + describe_selector(term["labelSelector"]) + " by " + text(term["topologyKey"]),
                        term["topologyKey"]};
    };
  };
  add_items({"spec", "affinity", "podAffinity", required_terms}, over_domains("pod affinity to"));
  add_items({"spec", "affinity", "podAntiAffinity", required_terms}, over_domains("pod anti-affinity to"));
  add_items({"spec", "topologySpreadConstraints"}, over_domains("topology spread of"));
  add_items({"spec", "schedulingGates"},
            [](Value gate) { return Relaxation{"scheduling gate " + text(gate["name"])}; });
  add_items({"spec", "volumes"}, [](Value volume) {
    const Value claim = volume[volume["ephemeral"] ? "ephemeral" : "persistentVolumeClaim"]["claimName"];
    return Relaxation{claim ? "claim " + text(claim) : "", {}, claim};
  });

  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Value container : spec[list].items()) {
      for (const Value port : container["ports"].items()) {
        if (port["hostPort"].integer() > 0)
          found.push_back({"hostPort " + text(port["hostPort"]), {}, {}, without_host_port(pool, list, port)});
      }
    }
  }
  return found;
}

}  // namespace hoist::offline
