#include <iostream>
#include <set>

#include "cli/flags.hpp"
#include "cli/logging.hpp"
#include "document/document.hpp"
#include "inspect/plugin_info.hpp"
#include "loader/installation.hpp"
#include "loader/library_search.hpp"
#include "model/input_error.hpp"
#include "report/json_writer.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

struct Entry {
  loader::PluginConfig config;
  inspect::PluginInfo info;
  std::string error;  ///< why it did not start

  /// By kind. The columns that a plugin asks for are among the node's fields.
  std::vector<std::pair<std::string, Strings>> fields() const {
    model::FieldSet node = info.interest.node;
    for (const std::string& key : info.labels) node.add("metadata.labels[" + key + "]");
    for (const std::string& name : info.resources) node.add("allocatable[" + name + "]");
    std::vector<std::pair<std::string, Strings>> kinds{{"Pod", info.interest.pod.paths()}, {"Node", node.paths()}};
    for (const auto& [kind, set] : info.interest.objects) kinds.emplace_back(kind.name, set.paths());
    std::erase_if(kinds, [](const auto& kind) { return kind.second.empty(); });
    return kinds;
  }
};

std::string joined(const Strings& words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

void write_entry(report::JsonWriter& json, const Entry& entry) {
  const auto strings = [&](std::string_view key, const auto& list) {
    json.key(key).array([&] {
      for (const std::string& item : list) json.value(item);
    });
  };
  json.key("name").value(entry.config.name);
  json.key("library").value(entry.config.library.string());
  json.key("version").value(entry.config.plugin->version);
  json.key("description").value(entry.config.plugin->description);
  if (!entry.error.empty()) json.key("error").value(entry.error);
  strings("extension_points", entry.info.points);
  json.key("arguments").object([&] {
    for (const auto& [name, text] : std::map(entry.info.arguments.begin(), entry.info.arguments.end())) {
      json.key(name).value(text);
    }
  });
  strings("inputs", entry.info.inputs);
  json.key("fields").object([&] {
    for (const auto& [kind, paths] : entry.fields()) strings(kind, paths);
  });
}

void write_summary(const std::vector<Entry>& entries) {
  report::Table table({{"PLUGIN"}, {"LIBRARY"}, {"VERSION"}, {"EXTENSION POINTS"}, {"ARGUMENTS"}, {"READS"}});
  for (const Entry& entry : entries) {
    Strings arguments;
    for (const auto& [name, description] : entry.info.arguments) arguments.push_back(name);
    Strings kinds;
    for (const auto& [kind, paths] : entry.fields()) kinds.push_back(kind);
    table.add({entry.config.name, entry.config.library.filename(), entry.config.plugin->version,
               entry.error.empty() ? joined(entry.info.points) : "(did not start)", joined(arguments), joined(kinds)});
  }
  table.write(std::cout);
  std::cout << "\nWith --all, or the name of a library, each argument and field is described.\n";
}

void write_in_full(const Entry& entry) {
  const auto line = [](std::string label, const std::string& text) {
    constexpr size_t label_width = 10;
    label.resize(std::max(label.size(), label_width), ' ');
    if (!text.empty()) std::cout << report::printable("  " + label + " " + text) << '\n';
  };
  std::cout << report::printable(entry.config.name) << '\n';
  line("does", entry.config.plugin->description);
  line("library", entry.config.library);
  line("version", entry.config.plugin->version);
  line("error", entry.error);
  line("runs at", joined(entry.info.points));
  line("cached", joined(entry.info.cache_dependencies));
  for (const auto& [name, description] : entry.info.arguments) line("argument", name + ": " + description);
  for (const std::string& input : entry.info.inputs) line("input", input);
  for (const auto& [kind, paths] : entry.fields()) {
    for (const std::string& path : paths) line("reads", kind + " " + path);
  }
}

/// The bundled schema of a profile, with the names of these plugins and of their arguments.
std::string schema_with(const std::vector<Entry>& entries) {
  model::ValuePool pool;
  const auto put = [&pool](Value object, std::initializer_list<std::string_view> path, Value value) {
    return pool.with(object, path, value);
  };
  const auto literal = [&pool](std::string_view json) { return document::parse(pool, json, "the schema"); };
  std::vector<Value> names;
  std::vector<Value> rules;
  for (const Entry& entry : entries) {
    const Value name = pool.string(entry.config.name);
    if (std::ranges::count(names, name) > 0) continue;
    names.push_back(name);
    if (!entry.error.empty()) continue;  // it may have stopped before it had asked for all its arguments
    Value args = literal(R"({"additionalProperties": false, "properties": {}})");
    for (const auto& [argument, text] : entry.info.arguments)
      args = put(args, {"properties", argument, "description"}, pool.string(text));
    Value rule = put({}, {"if", "properties", "name", "const"}, name);
    rule = put(rule, {"then", "description"}, pool.string(entry.config.plugin->description));
    rules.push_back(put(rule, {"then", "properties", "args"}, args));
  }
  // Any name will do for an entry that says where its library is.
  const Value known = literal(R"({"if": {"required": ["library"]}})");
  rules.push_back(put(known, {"else", "properties", "name", "enum"}, pool.array(names)));
  const Value schema = document::read(pool, loader::bundled_data_dir() / "profile.schema.json");
  return document::to_json(put(schema, {"definitions", "plugin", "allOf"}, pool.array(rules)));
}

class PluginList final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"LIBRARY", &libraries_, "Files, or names on the search path; by default all that are on it"});
    options.push_back(
        {"--schema", &schema_, "Print a JSON schema for profiles, with these plugins and their arguments"});
    profiles_.describe(options);
    output_.describe(options);
  }

  ExitStatus run() override {
    const std::vector<Entry> entries = describe_all();
    if (schema_) {
      std::cout << schema_with(entries) << '\n';
    } else if (output_.json()) {
      report::JsonWriter json(std::cout);
      json.object([&] {
        json.key("plugins").array([&] {
          for (const Entry& entry : entries) json.object([&] { write_entry(json, entry); });
        });
      });
    } else if (output_.detail.all || !libraries_.empty()) {
      for (const Entry& entry : entries) {
        if (&entry != entries.data()) std::cout << '\n';
        write_in_full(entry);
      }
    } else {
      write_summary(entries);
    }
    return ExitStatus::ok;
  }

 private:
  std::vector<Entry> describe_all() const {
    model::ValuePool pool;
    engine::Options options;
    profiles_.read_inputs(pool, options);
    std::vector<Entry> entries;
    for (const loader::PluginConfig& config : chosen_plugins()) {
      Entry& entry = entries.emplace_back(Entry{config});
      try {
        entry.info = inspect::describe_plugin(pool, config, options);
      } catch (const model::InputError& error) {
        log_warning(entry.error = error.what());
      }
    }
    return entries;
  }

  std::vector<loader::PluginConfig> chosen_plugins() const {
    std::vector<loader::PluginConfig> plugins;
    std::set<std::pair<fs::path, std::string>> seen;
    const auto add = [&](const std::vector<loader::PluginConfig>& more) {
      for (const loader::PluginConfig& plugin : more) {
        if (seen.emplace(fs::canonical(plugin.library), plugin.name).second) plugins.push_back(plugin);
      }
    };
    const std::vector<fs::path> own_folders(profiles_.plugin_dirs.begin(), profiles_.plugin_dirs.end());
    const std::vector<fs::path> folders = loader::library_search_path(own_folders);

    if (!profiles_.profiles.empty()) {
      for (const loader::Profile& profile : profiles_.load()) add(profile.plugins);
    }
    for (const std::string& name : libraries_) {
      add(inspect::plugins_of(loader::open_library(loader::find_library(name, "", folders))));
    }
    if (!libraries_.empty() || !profiles_.profiles.empty()) return plugins;

    std::set<fs::path> file_names;  // of two with one name, profiles find only the first
    for (const fs::path& folder : folders) {
      for (const fs::path& file : loader::libraries_in(folder)) {
        try {
          if (file_names.insert(file.filename()).second) add(inspect::plugins_of(loader::open_library(file)));
        } catch (const model::InputError& error) {
          log_warning(error.what());
        }
      }
    }
    return plugins;
  }

  Strings libraries_;
  bool schema_ = false;
  ProfileFlags profiles_;
  OutputFlags output_;
};

}  // namespace

std::unique_ptr<Command> plugin_list_command() { return std::make_unique<PluginList>(); }

}  // namespace hoist::cli
