#include "loader/load_profiles.hpp"

#include <algorithm>
#include <hoist/suggest.hpp>
#include <map>

#include "document/document.hpp"
#include "loader/library.hpp"
#include "loader/library_search.hpp"
#include "loader/profile_reader.hpp"
#include "model/input_error.hpp"

namespace hoist::loader {
namespace {

namespace fs = std::filesystem;

/// Opens each library once, however its path is spelt, so that profiles can share instances of its plugins.
class LibrarySet {
 public:
  explicit LibrarySet(const LoadOptions& options)
      : search_path_(library_search_path(options.plugin_dirs)), private_copies_(options.private_copies) {}

  /// Gives a plugin that no profile has a library for the first library on the search path that exports it.
  void find(PluginSpec& spec) {
    for (const fs::path& folder : search_path_) {
      for (const fs::path& file : libraries_in(folder)) {
        try {
          const auto& plugins = open(file).plugins;
          if (std::ranges::none_of(plugins, [&](const auto& plugin) { return spec.name == plugin->name; })) continue;
          spec.library = fs::absolute(file);
          spec.origins["library"] = "the search path";
          return;
        } catch (const model::InputError& error) {
          spec.if_unknown.append("\n").append(error.what());
        }
      }
    }
    throw model::InputError(spec.if_unknown);
  }

  PluginConfig load(const PluginSpec& spec) try {
    const Library& library = open(find_library(spec.library, spec.base, search_path_));
    std::vector<std::string_view> exported;
    for (const auto& plugin : library.plugins) {
      if (exported.emplace_back(plugin->name) != spec.name) continue;
      const std::string args = spec.args ? document::to_json(spec.args) : "{}";
      return {spec.name,           library.file, plugin,           args, spec.weight, spec.disabled,
              library.loaded_from, spec.origins, library.abi_minor};
    }
    throw model::InputError("library " + library.file.string() + " has no plugin \"" + spec.name + '"' +
                            suggest(spec.name, exported));
  } catch (const model::InputError& error) {
    throw model::InputError(spec.place + " (" + spec.name + "): " + error.what());
  }

 private:
  const Library& open(const fs::path& file) {
    std::error_code missing;  // open_library says so
    const fs::path identity = fs::canonical(file, missing);
    if (const auto found = libraries_.find(identity); found != libraries_.end()) return found->second;
    return libraries_.emplace(identity, open_library(file, private_copies_)).first->second;
  }

  std::vector<fs::path> search_path_;
  bool private_copies_;
  std::map<fs::path, Library> libraries_;
};

}  // namespace

std::vector<Profile> load_profiles(std::span<const std::string> sources, const LoadOptions& options) {
  model::ValuePool pool;
  LibrarySet libraries(options);
  std::vector<Profile> profiles;
  std::map<std::string, std::string> source_by_scheduler;
  for (const std::string& source : sources) {
    for (ProfileSpec& spec : ProfileReader(pool).read(source)) {
      if (const auto [other, is_new] = source_by_scheduler.emplace(spec.scheduler_name, source); !is_new) {
        throw model::InputError(source + ": the scheduler name \"" + spec.scheduler_name +
                                "\" is already that of a profile in " + other->second);
      }
      Profile profile{spec.name, spec.scheduler_name, spec.files, {}, spec.sources};
      for (const auto& [name, known] : sources_of(profiles)) {
        const auto same_name = std::ranges::find(spec.sources, name, &Source::name);
        if (same_name == spec.sources.end() || *same_name == known) continue;
        throw model::InputError(same_name->origin + ": the source \"" + name + "\" differs from that of " +
                                known.origin);
      }
      for (PluginSpec& plugin : spec.plugins) {
        if (plugin.library.empty()) libraries.find(plugin);
        const auto stands_in = [&](const PluginSpec& other) { return other.enabled && other.name == plugin.unless; };
        if (plugin.enabled && std::ranges::none_of(spec.plugins, stands_in))
          profile.plugins.push_back(libraries.load(plugin));
      }
      profiles.push_back(std::move(profile));
    }
  }
  return profiles;
}

}  // namespace hoist::loader
