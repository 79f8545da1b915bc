#include <cmath>
#include <iostream>

#include "cli/workspace.hpp"
#include "document/document.hpp"
#include "inspect/plugin_info.hpp"
#include "loader/extension_points.hpp"
#include "loader/installation.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

namespace fs = std::filesystem;

/// One setting of one plugin.
struct Row {
  std::string setting;
  std::string value;
  std::string origin;
};

/// A bundled profile goes by its name.
std::string short_name(const std::string& file) {
  const fs::path path(file);
  return path == loader::bundled_profile_file(path.stem()) ? path.stem().string() + " (bundled)" : file;
}

std::string origin_of(const loader::PluginConfig& plugin, const std::string& setting) {
  const auto found = plugin.origins.find(setting);
  return found != plugin.origins.end() ? found->second : "";
}

/// The plugin's extension points, without those that the profile turns off.
std::vector<std::string> points_in_use(const loader::PluginConfig& plugin, std::vector<std::string> points) {
  for (const loader::ExtensionPoint& point : loader::extension_points) {
    if (plugin.disabled.contains(point.id)) std::erase(points, point.name);
  }
  return points;
}

/// Without the user and the password.
std::string printable_url(const std::string& url) {
  const size_t host = url.find("//") + 2;
  const size_t at = url.substr(0, url.find('/', host)).rfind('@');
  return at == std::string::npos ? url : url.substr(0, host) + url.substr(at + 1);
}

void write_value(report::JsonWriter& json, Value value) {
  if (value.is_object()) {
    json.object([&] {
      for (const Member member : value.members()) write_value(json.key(member.key.text()), member.value);
    });
  } else if (value.is_array()) {
    json.array([&] {
      for (const Value item : value.items()) write_value(json, item);
    });
  } else if (value.is_string()) {
    json.value(value.text());
  } else if (value.is_boolean()) {
    json.value(value.is_true());
  } else if (const auto whole = value.integer()) {
    json.value(*whole);
  } else {
    json.value(parse_number<double>(value.text()).value_or(NAN));
  }
}

class ProfileShow final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"PROFILE", &profile_, "A bundled name, a profile's file or a KubeSchedulerConfiguration"});
    profiles_.describe(options);
    output_.describe(options);
  }

  ExitStatus run() override {
    if (!profile_.empty()) profiles_.profiles.insert(profiles_.profiles.begin(), profile_);
    // The plugins are created, so that a profile which is shown would also run.
    const Workspace workspace(profiles_, {});
    profiles_.read_inputs(pool_, options_);
    if (output_.json()) {
      report::JsonWriter json(std::cout);
      json.object([&] {
        json.key("profiles").array([&] {
          for (const loader::Profile& profile : workspace.profiles())
            json.object([&] { write_members(json, profile); });
        });
      });
      return ExitStatus::ok;
    }
    for (const loader::Profile& profile : workspace.profiles()) {
      if (&profile != workspace.profiles().data()) std::cout << '\n';
      write_tables(profile);
    }
    return ExitStatus::ok;
  }

 private:
  std::vector<std::string> points_of(const loader::PluginConfig& plugin) {
    return points_in_use(plugin, inspect::describe_plugin(pool_, plugin, options_).points);
  }

  void write_members(report::JsonWriter& json, const loader::Profile& profile) {
    json.key("name").value(profile.name);
    json.key("scheduler_name").value(profile.scheduler_name);
    json.key("files").array([&] {
      for (const fs::path& file : profile.files) json.value(file.string());
    });
    json.key("plugins").array([&] {
      for (const loader::PluginConfig& plugin : profile.plugins) json.object([&] { write_members(json, plugin); });
    });
    json.key("sources").array([&] {
      for (const loader::Source& source : profile.sources) {
        json.object([&] {
          json.key("name").value(source.name);
          source.url.empty() ? json.key("file").value(source.file.string())
                             : json.key("url").value(printable_url(source.url));
          json.key("period_seconds").value(std::chrono::duration<double>(source.period).count());
          json.key("set_by").value(source.origin);
        });
      }
    });
  }

  void write_members(report::JsonWriter& json, const loader::PluginConfig& plugin) {
    json.key("name").value(plugin.name);
    json.key("library").value(plugin.library.string());
    json.key("weight").value(plugin.weight);
    json.key("extension_points").array([&] {
      for (const std::string& point : points_of(plugin)) json.value(point);
    });
    write_value(json.key("args"), document::parse(pool_, plugin.args, "args"));
    json.key("set_by").object([&] {
      for (const auto& [setting, file] : plugin.origins) json.key(setting).value(file);
    });
  }

  /// The weight of a plugin that scores, the arguments, and whatever a file other than the plugin's first has set.
  std::vector<Row> settings_of(const loader::PluginConfig& plugin, const std::vector<std::string>& points) {
    const std::string enabled_by = origin_of(plugin, "enabled");
    std::vector<Row> rows;
    if (std::ranges::count(points, "score") > 0)
      rows.push_back({"weight", std::to_string(plugin.weight), origin_of(plugin, "weight")});
    for (const auto [key, value] : document::parse(pool_, plugin.args, "args").members()) {
      const std::string setting = "args." + std::string(key.text());
      rows.push_back({setting, document::to_json(value), origin_of(plugin, setting)});
    }
    if (plugin.library.parent_path() != loader::bundled_plugin_dir()) {
      rows.push_back({"library", plugin.library, origin_of(plugin, "library")});
    }
    if (origin_of(plugin, "position") != enabled_by) rows.push_back({"position", "", origin_of(plugin, "position")});
    if (!plugin.disabled.empty()) rows.push_back({"disable", "", origin_of(plugin, "disable")});
    return rows;
  }

  void write_tables(const loader::Profile& profile) {
    std::cout << report::printable("Profile " + profile.name + " takes the pods whose schedulerName is " +
                                   profile.scheduler_name)
              << ".\n\n";
    report::Table order({{"#", report::Table::Align::right}, {"PLUGIN"}, {"RUNS AT"}, {"ENABLED BY"}});
    report::Table settings({{"PLUGIN"}, {"SETTING"}, {"SET BY"}, {"VALUE"}});
    for (const loader::PluginConfig& plugin : profile.plugins) {
      const std::vector<std::string> points = points_of(plugin);
      std::string listed;
      for (const std::string& point : points) listed.append(listed.empty() ? "" : ", ").append(point);
      order.add(
          {std::to_string(order.rows().size() + 1), plugin.name, listed, short_name(origin_of(plugin, "enabled"))});
      for (const Row& row : settings_of(plugin, points)) {
        settings.add(
            {plugin.name, row.setting, row.origin.empty() ? "(the default)" : short_name(row.origin), row.value});
      }
    }
    report::Table sources({{"SOURCE"}, {"EVERY"}, {"SET BY"}, {"FROM"}});
    for (const loader::Source& source : profile.sources) {
      sources.add({source.name, std::to_string(source.period / std::chrono::milliseconds(1)) + "ms", source.origin,
                   source.url.empty() ? source.file.string() : printable_url(source.url)});
    }
    order.write(std::cout);
    for (const report::Table* table : {&settings, &sources}) {
      if (!table->rows().empty()) table->write(std::cout << '\n');
    }
  }

  std::string profile_;
  ProfileFlags profiles_;
  OutputFlags output_;
  model::ValuePool pool_;
  engine::Options options_;
};

}  // namespace

std::unique_ptr<Command> profile_show_command() { return std::make_unique<ProfileShow>(); }

}  // namespace hoist::cli
