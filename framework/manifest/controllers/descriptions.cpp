#include "manifest/controllers/descriptions.hpp"

#include <algorithm>
#include <hoist/suggest.hpp>

#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {
namespace {

using Keys = std::vector<std::string_view>;

void check_keys(Value object, const std::string& place, const Keys& required, Keys known) {
  if (!object.is_object()) throw model::InputError(place + ": expected an object");
  known.insert(known.end(), required.begin(), required.end());
  for (const auto [key, value] : object.members()) {
    if (std::ranges::find(known, key.text()) != known.end()) continue;
    throw model::InputError(place + ": unknown key " + document::quote(key.text()) + suggest(key.text(), known));
  }
  for (const std::string_view key : required) {
    if (!object[key]) throw model::InputError(place + ": " + std::string(key) + " is missing");
  }
}

void check_description(Value description, const std::string& place) {
  check_keys(description, place, {"group", "kind", "podSets"},
             {"let", "suspended", "selector", "gang", "pod", "defaults"});
  const std::string_view group = description["group"].text();
  const bool is_custom = group.find('.') != std::string_view::npos && group != "node.k8s.io" &&
                         group != "scheduling.k8s.io" && group != "storage.k8s.io";
  if (!description["kind"].is_string() || !is_custom || group.find('/') != std::string_view::npos) {
    throw model::InputError(place +
                            ": expected a custom resource's kind, and its API group without a version, such as ray.io");
  }
  if (const Value gang = description["gang"]) check_keys(gang, place + ".gang", {}, {"name", "apiVersion", "spec"});
  const Value sets = description["podSets"];
  if (!sets.is_array() || sets.empty()) throw model::InputError(place + ".podSets: expected a list of pod sets");
  for (size_t i = 0; i < sets.size(); ++i) {
    check_keys(sets.at(i), place + ".podSets[" + std::to_string(i) + "]", {"template"},
               {"each", "when", "role", "copies", "replicas", "minimum", "firstIndex", "name", "pod", "defaults"});
  }
}

}  // namespace

Value read_descriptions(model::ValuePool& pool, std::span<const std::filesystem::path> files) {
  std::vector<Value> descriptions;
  for (const std::filesystem::path& file : files) {
    const Value root = document::read(pool, file);
    check_keys(root, file.string(), {"workloads"}, {});
    if (!root["workloads"].is_array()) throw model::InputError(file.string() + ": workloads: expected a list");
    size_t number = 0;
    for (const Value description : root["workloads"].items()) {
      check_description(description, file.string() + ": workloads[" + std::to_string(number++) + "]");
      descriptions.push_back(description);
    }
  }
  return pool.array(descriptions);
}

}  // namespace hoist::manifest
