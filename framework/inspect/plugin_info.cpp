#include "inspect/plugin_info.hpp"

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
  if (has(HOIST_CHOICE)) points.emplace_back("choice");
  if (has(HOIST_BATCH)) points.emplace_back("batch");
  if (has(HOIST_PLACEMENT)) points.emplace_back("placement");
  if (has(HOIST_JOBS)) points.emplace_back("jobs");
  if (has(HOIST_MEMORY)) points.emplace_back("memory");
  // The C++ SDK subscribes every plugin to node events, so those count only if the plugin reads a node's fields.
  const hoist_events& events = instance.tables().events;
  const bool follows_nodes = events.node && !instance.declarations().interest.node.empty();
  if (follows_nodes || events.pod || events.reservation || events.object || events.timer || events.callback)
    points.emplace_back("events");
  if (has(HOIST_REPORT)) points.emplace_back("report");
  return points;
}

void add_dependency(std::vector<std::string>& lines, const std::string& point, uint32_t depends) {
  if (depends == HOIST_DEPENDS_ON_NODE) lines.push_back(point + " depends on the node");
  if (depends == HOIST_DEPENDS_ON_NODE_AND_PODS) lines.push_back(point + " depends on the node and its pods");
}

}  // namespace

std::vector<loader::PluginConfig> plugins_of(const loader::Library& library) {
  std::vector<loader::PluginConfig> configs;
  for (const auto& plugin : library.plugins) configs.push_back({plugin->name, library.file, plugin});
  return configs;
}

PluginInfo describe_plugin(model::ValuePool& pool, const loader::PluginConfig& plugin, const engine::Options& options) {
  engine::Environment environment(pool, options);
  engine::View view(environment, engine::host_api, false);
  const engine::Instance& instance = view.instance_for(plugin);
  const engine::Declarations& declared = instance.declarations();

  PluginInfo found{points_of(instance), declared.arguments, declared.inputs, declared.interest};
  for (const auto& [key, column] : view.cluster().labels()) found.labels.emplace_back(key.text());
  for (const auto& [name, column] : view.cluster().resources()) found.resources.emplace_back(name.text());
  add_dependency(found.cache_dependencies, "filter", instance.tables().filter.depends);
  add_dependency(found.cache_dependencies, "score", instance.tables().score.depends);
  found.has_extension_point = instance.has_extension_point();
  return found;
}

}  // namespace hoist::inspect
