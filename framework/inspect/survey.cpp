#include "inspect/survey.hpp"

#include "engine/cycle/host_api.hpp"
#include "engine/runtime/view.hpp"
#include "loader/extension_points.hpp"

namespace hoist::inspect {
namespace {

std::vector<std::string> points_of(const engine::Instance& instance) {
  const auto has = [&](const char* id) { return instance.config().plugin->extension(instance.self(), id) != nullptr; };
  std::vector<std::string> points;
  for (const loader::ExtensionPoint& point : loader::extension_points) {
    if (has(std::string(point.id).c_str())) points.emplace_back(point.name);
  }
  if (has(HOIST_BATCH)) points.emplace_back("batch");
  if (has(HOIST_PLACEMENT)) points.emplace_back("placement");
  // The C++ layer hears of nodes for every plugin, whether or not that has a use for them.
  const hoist_events& events = instance.tables().events;
  const bool follows_nodes = events.node && !instance.declarations().interest.node.empty();
  if (follows_nodes || events.pod || events.reservation || events.object || events.timer) points.emplace_back("events");
  if (has(HOIST_REPORT)) points.emplace_back("report");
  return points;
}

void add_claim(std::vector<std::string>& claims, const std::string& point, uint32_t depends) {
  if (depends == HOIST_DEPENDS_ON_NODE) claims.push_back(point + " depends on the node");
  if (depends == HOIST_DEPENDS_ON_NODE_AND_PODS) claims.push_back(point + " depends on the node and its pods");
}

}  // namespace

std::vector<loader::PluginConfig> plugins_of(const loader::Library& library) {
  std::vector<loader::PluginConfig> configs;
  for (const auto& plugin : library.plugins) configs.push_back({plugin->name, library.file, plugin});
  return configs;
}

Survey survey(model::ValuePool& pool, const loader::PluginConfig& plugin, const engine::Options& options) {
  engine::Environment environment(pool, options);
  engine::View view(environment, engine::host_api, false);
  const engine::Instance& instance = view.instance_for(plugin);
  const engine::Declarations& declared = instance.declarations();

  Survey found{points_of(instance), declared.arguments, declared.inputs, declared.interest};
  for (const auto& [key, column] : view.cluster().labels()) found.labels.emplace_back(key.text());
  for (const auto& [name, column] : view.cluster().resources()) found.resources.emplace_back(name.text());
  add_claim(found.caching_claims, "filter", instance.tables().filter.depends);
  add_claim(found.caching_claims, "score", instance.tables().score.depends);
  return found;
}

}  // namespace hoist::inspect
