#include "loader/kube_configuration.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "document/document.hpp"
#include "loader/extension_points.hpp"
#include "loader/installation.hpp"

namespace hoist::loader {
namespace {

const std::vector<std::string_view> kube_points{
    "multiPoint",     "preEnqueue",        "queueSort", "preFilter", "filter", "postFilter", "preScore",
    "score",          "reserve",           "permit",    "preBind",   "bind",   "postBind",   "placementGenerate",
    "placementScore", "podGroupPostFilter"};

bool holds(Value names, std::string_view name) {
  const auto items = names.items();
  return std::find(items.begin(), items.end(), name) != items.end();
}

/// The index in an `enabled` or `disabled` list of the entry with that name, or the list's length.
size_t index_in(const std::vector<Setting>& entries, std::string_view name) {
  return std::ranges::find(entries, name, [](const Setting& entry) { return entry["name"].text(); }) - entries.begin();
}

/// One member of a profile's `plugins`.
struct PluginSet {
  explicit PluginSet(const Setting& set) : enabled(set["enabled"].items()), disabled(set["disabled"].items()) {}

  bool enables(std::string_view name) const { return index_in(enabled, name) < enabled.size(); }
  bool disables(std::string_view name) const {
    return index_in(disabled, name) < disabled.size() || index_in(disabled, "*") < disabled.size();
  }
  bool runs(std::string_view name, bool by_default) const { return enables(name) || (by_default && !disables(name)); }

  std::vector<Setting> enabled;
  std::vector<Setting> disabled;
};

/// Turns one of kube-scheduler's profiles into one of hoist's.
class Translation {
 public:
  Translation(const Setting& source, Value extenders, Value dialect, ProfileSource& reader, model::ValuePool& pool)
      : source_(source),
        sets_(source["plugins"]),
        extenders_(extenders),
        dialect_(dialect),
        reader_(reader),
        pool_(pool) {}

  ProfileSpec run() && {
    source_.allow_keys({"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
    sets_.allow_keys(kube_points);
    profile_ = reader_.read(std::string(dialect_["defaults"].text())).front();
    profile_.name = profile_.scheduler_name = source_["schedulerName"].text_or("default-scheduler");

    apply_multi_point();
    for (const std::string_view point : kube_points) admit(sets_[point]);
    apply_arguments();
    order_filters();
    for (PluginSpec& plugin : profile_.plugins) choose_points(plugin);
    add_counterparts();
    warn_of_unhonoured();
    if (!extenders_.empty()) add_extenders();
    return std::move(profile_);
  }

 private:
  /// The plugin that an entry names, added as not enabled if it is new. Null for one that hoist has no need of.
  PluginSpec* plugin_of(const Setting& entry) {
    const std::string name = entry["name"].text();
    auto& plugins = profile_.plugins;
    if (const auto found = std::ranges::find(plugins, name, &PluginSpec::name); found != plugins.end()) return &*found;
    if (holds(dialect_["withoutCounterpart"], name) || dialect_["counterparts"][name] || dialect_["notHonoured"][name])
      return nullptr;
    plugins.push_back(reader_.bundled_plugin(entry["name"], plugins));
    plugins.back().enabled = false;
    plugins.back().origins["enabled"] = plugins.back().origins["position"] = source_.file();
    return &plugins.back();
  }

  /// Until choose_points, a plugin is `enabled` if it runs at every point that does not say otherwise.
  void apply_multi_point() {
    const PluginSet set(sets_["multiPoint"]);
    auto& plugins = profile_.plugins;
    for (PluginSpec& plugin : plugins) plugin.enabled = plugin.enabled && !set.disables(plugin.name);
    for (const Setting& entry : set.enabled) {
      PluginSpec* plugin = plugin_of(entry);
      if (plugin == nullptr || std::exchange(plugin->enabled, true)) continue;
      std::rotate(plugin, plugin + 1, plugins.data() + plugins.size());
    }
  }

  /// Adds the plugins that the set names, and refuses unknown ones.
  void admit(const Setting& setting) {
    setting.allow_keys({"enabled", "disabled"});
    const PluginSet set(setting);
    for (const Setting& entry : set.disabled) {
      entry.allow_keys({"name", "weight"});
      const std::string name = entry["name"].text();
      if (name != "*" && !holds(dialect_["retired"], name)) plugin_of(entry);
    }
    for (const Setting& entry : set.enabled) {
      entry.allow_keys({"name", "weight"});
      plugin_of(entry);
    }
  }

  void apply_arguments() {
    std::set<std::string> configured;
    for (const Setting& entry : source_["pluginConfig"].items()) {
      entry.allow_keys({"name", "args"});
      const std::string name = entry["name"].text();
      if (!configured.insert(name).second) entry.refuse(name + " is configured twice");
      PluginSpec* plugin = plugin_of(entry);
      if (plugin == nullptr) continue;
      for (const auto [key, value] : entry["args"].object().members()) {
        if (key == "apiVersion" || key == "kind" || holds(dialect_["ignoredArguments"][name], key.text())) continue;
        plugin->args = pool_.with(plugin->args, {key.text()}, value);
        plugin->origins["args." + std::string(key.text())] = source_.file();
      }
    }
  }

  /// hoist has one order for all points, and Filter's is the one that shows, in messages. kube-scheduler runs first
  /// the multiPoint plugins that `filter` names again, then the other multiPoint plugins, then the rest of `filter`.
  void order_filters() {
    const PluginSet set(sets_["filter"]);
    std::ranges::stable_sort(profile_.plugins, {}, [&set](const PluginSpec& plugin) {
      if (!set.enables(plugin.name)) return std::pair(1, size_t{0});
      return std::pair(plugin.enabled && !set.disables(plugin.name) ? 0 : 2, index_in(set.enabled, plugin.name));
    });
  }

  void choose_points(PluginSpec& plugin) const {
    const auto enables = [&](std::string_view point) { return PluginSet(sets_[point]).enables(plugin.name); };
    const bool gates = holds(dialect_["preFilterIsPreEnqueue"], plugin.name) || enables("preEnqueue");
    const bool binds = enables("permit") || enables("preBind") || enables("bind") || enables("postBind");
    for (const ExtensionPoint& point : extension_points) {
      const PluginSet set(sets_[gates && point.id == HOIST_PRE_FILTER ? "preEnqueue" : point.kube_name]);
      if (set.runs(plugin.name, plugin.enabled) || (binds && point.id == HOIST_COMMIT)) continue;
      plugin.disabled.emplace(point.id);
      plugin.origins["disable"] = source_.file();
    }
    plugin.enabled = plugin.disabled.size() < extension_points.size();

    // An entry without a weight means 1, not the default's.
    for (const std::string_view point : {"multiPoint", "score"}) {
      const PluginSet set(sets_[point]);
      if (!set.enables(plugin.name)) continue;
      const Setting weight = set.enabled[index_in(set.enabled, plugin.name)]["weight"];
      plugin.weight = weight ? std::max(1, weight.integer(0, max_weight)) : 1;
      plugin.origins["weight"] = source_.file();
    }
  }

  void warn_of_unhonoured() const {
    for (const Member foreign : dialect_["notHonoured"].members()) {
      const auto enables = [&](std::string_view point) { return PluginSet(sets_[point]).enables(foreign.key.text()); };
      if (std::ranges::none_of(kube_points, enables)) continue;
      spdlog::warn(source_.place() + ": " + std::string(foreign.key.text()) +
                   " has no effect: " + std::string(foreign.value.text()));
    }
  }

  /// Some plugins of kube-scheduler are several of hoist's, which use other points. If the configuration enables such a
  /// plugin at any point, its counterparts run in full.
  void add_counterparts() {
    for (const Member foreign : dialect_["counterparts"].members()) {
      const auto enables = [&](std::string_view point) { return PluginSet(sets_[point]).enables(foreign.key.text()); };
      if (std::ranges::none_of(kube_points, enables)) continue;
      for (const Setting& entry : Setting(foreign.value, source_.place()).items()) {
        PluginSpec& plugin = *plugin_of(entry);
        plugin.enabled = true;
        plugin.disabled.clear();
      }
    }
  }

  /// The plugin that calls extenders goes first, so that its PostFilter comes before any other.
  void add_extenders() {
    const Value rules = dialect_["extenders"];
    const auto text = [&](std::string_view key) { return std::string(rules[key].text()); };
    PluginSpec plugin{text("plugin"), text("library"), bundled_data_dir(), source_.file() + ": extenders"};
    plugin.args = pool_.with({}, {"extenders"}, extenders_);
    for (const char* key : {"enabled", "library", "position", "args.extenders"}) plugin.origins[key] = source_.file();
    const auto preemption = std::ranges::find(profile_.plugins, text("preemptingPlugin"), &PluginSpec::name);
    if (preemption == profile_.plugins.end() || preemption->disabled.contains(HOIST_POST_FILTER)) {
      plugin.disabled.emplace(HOIST_POST_FILTER);
    }
    profile_.plugins.insert(profile_.plugins.begin(), std::move(plugin));

    std::vector<Value> ignored;
    for (const Value extender : extenders_.items()) {
      for (const Value resource : extender["managedResources"].items()) {
        if (resource["ignoredByScheduler"].is_true() && resource["name"]) ignored.push_back(resource["name"]);
      }
    }
    const auto fit = std::ranges::find(profile_.plugins, text("ignoringPlugin"), &PluginSpec::name);
    if (ignored.empty() || fit == profile_.plugins.end()) return;
    fit->args = pool_.with(fit->args, {rules["ignoringArgument"].text()}, pool_.array(ignored));
    fit->origins["args." + text("ignoringArgument")] = source_.file();
  }

  Setting source_;
  Setting sets_;
  Value extenders_;
  Value dialect_;
  ProfileSource& reader_;
  model::ValuePool& pool_;
  ProfileSpec profile_;
};

void check_header(const Setting& root) {
  if (const std::string kind = root["kind"].text(); kind != "KubeSchedulerConfiguration") {
    root.refuse("expected a profile or a KubeSchedulerConfiguration, found a " + kind);
  }
  if (root["apiVersion"].text() != "kubescheduler.config.k8s.io/v1") {
    root["apiVersion"].refuse("only kubescheduler.config.k8s.io/v1 is supported");
  }
  root.allow_keys({"apiVersion", "kind", "profiles", "extenders", "parallelism", "leaderElection", "clientConnection",
                   "enableProfiling", "enableContentionProfiling", "percentageOfNodesToScore",
                   "podInitialBackoffSeconds", "podMaxBackoffSeconds", "delayCacheUntilActive"});
  for (const Setting& extender : root["extenders"].items()) extender.object();
}

}  // namespace

std::vector<ProfileSpec> read_kube_configuration(const Setting& root, ProfileSource& reader, model::ValuePool& pool) {
  check_header(root);
  const Value dialect = document::read(pool, bundled_data_dir() / "kube-scheduler.json");
  std::vector<Setting> sources = root["profiles"].items();
  if (sources.empty()) sources.emplace_back(Value(), root.place());

  std::vector<ProfileSpec> profiles;
  for (const Setting& source : sources) {
    profiles.push_back(Translation(source, root.object()["extenders"], dialect, reader, pool).run());
  }
  return profiles;
}

}  // namespace hoist::loader
