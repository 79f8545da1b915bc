#include "loader/profile_reader.hpp"

#include <algorithm>
#include <hoist/suggest.hpp>
#include <optional>

#include "document/document.hpp"
#include "loader/extension_points.hpp"
#include "loader/installation.hpp"
#include "model/input_error.hpp"

namespace hoist::loader {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_profile(const std::string& source, const fs::path& base) {
  const auto bundled = bundled_profile_names();
  if (std::ranges::find(bundled, source) != bundled.end()) return bundled_profile_file(source);
  std::error_code unreadable;
  return fs::exists(base / source, unreadable) ? std::optional(base / source) : std::nullopt;
}

std::string no_such_profile(const std::string& source) {
  const auto bundled = bundled_profile_names();
  return '"' + source + "\" is neither a file nor a bundled profile" +
         (bundled.empty() ? "; there are none in " + bundled_data_dir().string() : suggest(source, bundled));
}

std::vector<std::string> names_of(const std::vector<PluginSpec>& plugins) {
  std::vector<std::string> names;
  for (const PluginSpec& plugin : plugins) names.push_back(plugin.name);
  return names;
}

std::string extension_id(const Setting& point) {
  const std::string name = point.text();
  std::vector<std::string_view> known;
  for (const ExtensionPoint& candidate : extension_points) {
    if (candidate.name == name) return std::string(candidate.id);
    known.push_back(candidate.name);
  }
  point.refuse("unknown extension point \"" + name + '"' + suggest(name, known));
}

/// Where the entry's `before` or `after` puts its plugin among the others, or else `usual`.
ptrdiff_t position(const Setting& entry, const std::vector<PluginSpec>& others, ptrdiff_t usual) {
  const Setting before = entry["before"];
  const Setting after = entry["after"];
  if (before && after) entry.refuse(R"(give "before" or "after", not both)");
  if (!before && !after) return usual;
  const Setting& anchor = before ? before : after;
  const std::string name = anchor.text();
  const auto found = std::ranges::find(others, name, &PluginSpec::name);
  if (found == others.end()) {
    anchor.refuse("no other plugin so far is named \"" + name + '"' + suggest(name, names_of(others)));
  }
  return found - others.begin() + (after ? 1 : 0);
}

Source read_source(const Setting& entry, const fs::path& file) {
  entry.allow_keys({"name", "url", "file", "period"});
  Source source{entry["name"].text(), entry["url"].text_or(""), {}, std::chrono::seconds(30), file};
  if (source.name.size() > 63 ||
      source.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    entry["name"].refuse("expected up to 63 lower-case letters, digits and dashes");
  }
  if (source.url.empty() == !entry["file"]) entry.refuse(R"(give either "url" or "file")");
  if (entry["file"]) {
    source.file = fs::absolute(file.parent_path() / entry["file"].text()).lexically_normal();
  } else if (!source.url.starts_with("http://") && !source.url.starts_with("https://")) {
    entry["url"].refuse("expected a URL that starts with http:// or https://");
  }
  if (entry["period"]) source.period = entry["period"].duration();
  if (source.period < std::chrono::milliseconds(100) || source.period > std::chrono::hours(24)) {
    entry["period"].refuse("expected a duration from 100ms to 24h");
  }
  return source;
}

}  // namespace

std::vector<ProfileSpec> ProfileReader::read(const std::string& source) {
  const auto file = find_profile(source, {});
  if (!file) throw model::InputError("profile " + no_such_profile(source));
  return read_file(*file);
}

std::vector<ProfileSpec> ProfileReader::read_file(const fs::path& file) {
  const Setting root = read_configuration(pool_, file);
  chain_.push_back(file);
  auto profiles = root["kind"] ? read_kube_configuration(root, *this, pool_) : std::vector{read_profile(root, file)};
  chain_.pop_back();
  for (ProfileSpec& profile : profiles) profile.files.insert(profile.files.begin(), fs::absolute(file));
  return profiles;
}

ProfileSpec ProfileReader::read_profile(const Setting& root, const fs::path& file) {
  root.allow_keys({"$schema", "name", "description", "extends", "schedulerName", "plugins", "sources"});
  ProfileSpec profile = root["extends"] ? read_parent(root["extends"], file) : ProfileSpec{};
  profile.name = root["name"].text_or(file.stem());
  profile.scheduler_name = root["schedulerName"].text_or(profile.name);

  std::set<std::string> listed;
  for (const Setting& entry : root["plugins"].items()) {
    entry.allow_keys({"name", "library", "enabled", "weight", "args", "disable", "before", "after", "unless"});
    if (const std::string name = entry["name"].text(); !listed.insert(name).second) {
      entry.refuse(name + " is listed twice");
    }
    apply(entry, file, profile.plugins);
  }
  listed.clear();
  for (const Setting& entry : root["sources"].items()) {
    Source source = read_source(entry, file);
    if (!listed.insert(source.name).second) entry.refuse(source.name + " is listed twice");
    std::erase_if(profile.sources, [&](const Source& inherited) { return inherited.name == source.name; });
    profile.sources.push_back(std::move(source));
  }
  if (profile.plugins.empty()) root.refuse(R"(the profile has no plugins; give it "plugins", or "extends": "default")");
  return profile;
}

ProfileSpec ProfileReader::read_parent(const Setting& extends, const fs::path& child) {
  const auto file = find_profile(extends.text(), child.parent_path());
  if (!file) extends.refuse(no_such_profile(extends.text()));
  for (const fs::path& descendant : chain_) {
    std::error_code not_comparable;
    if (fs::equivalent(descendant, *file, not_comparable)) extends.refuse(descendant.string() + " would extend itself");
  }
  auto parents = read_file(*file);
  if (parents.size() != 1) extends.refuse(file->string() + " holds several profiles, and only one can be extended");
  return std::move(parents.front());
}

void ProfileReader::apply(const Setting& entry, const fs::path& file, std::vector<PluginSpec>& plugins) {
  PluginSpec plugin{.name = entry["name"].text()};
  const auto inherited = std::ranges::find(plugins, plugin.name, &PluginSpec::name);
  const ptrdiff_t usual = inherited - plugins.begin();
  const bool is_inherited = inherited != plugins.end();
  if (is_inherited) {
    plugin = std::move(*inherited);
    plugins.erase(inherited);
  } else if (!entry["library"]) {
    plugin = bundled_plugin(entry["name"], plugins);
  }

  for (const char* key : {"library", "weight", "disable"}) {
    if (entry[key]) plugin.origins[key] = file;
  }
  if (!is_inherited || entry["before"] || entry["after"]) plugin.origins["position"] = file;
  if (!is_inherited || !plugin.enabled) plugin.origins["enabled"] = file;
  if (const Setting library = entry["library"]) {
    plugin.library = library.text();
    plugin.base = file.parent_path();
    plugin.place = entry.place();
  }
  plugin.enabled = !entry["enabled"] || entry["enabled"].boolean();
  if (entry["unless"]) plugin.unless = entry["unless"].text();
  if (const Setting weight = entry["weight"]) plugin.weight = weight.integer(1, max_weight);
  for (const Member argument : entry["args"].object().members()) {
    plugin.args = pool_.with(plugin.args, {argument.key.text()}, argument.value);
    plugin.origins["args." + std::string(argument.key.text())] = file;
  }
  if (const Setting points = entry["disable"]) {
    plugin.disabled.clear();
    for (const Setting& point : points.items()) plugin.disabled.insert(extension_id(point));
  }
  plugins.insert(plugins.begin() + position(entry, plugins, usual), std::move(plugin));
}

PluginSpec ProfileReader::bundled_plugin(const Setting& name, const std::vector<PluginSpec>& others) {
  const std::string wanted = name.text();
  std::vector<std::string> known = names_of(others);
  for (const std::string& profile : bundled_profile_names()) {
    const fs::path file = bundled_profile_file(profile);
    for (const Setting& entry : Setting(document::read(pool_, file), file)["plugins"].items()) {
      if (!entry["library"]) continue;
      if (known.emplace_back(entry["name"].text()) == wanted) {
        return {.name = wanted,
                .library = entry["library"].text(),
                .base = file.parent_path(),
                .place = entry.place(),
                .origins = {{"library", file}}};
      }
    }
  }
  const std::string suggestion = suggest(wanted, known);
  const std::string advice =
      R"(; one that is not bundled needs a profile's "library", or its library on the search path)";
  return {.name = wanted,
          .place = name.place(),
          .if_unknown =
              name.place() + ": unknown plugin \"" + wanted + '"' + (suggestion.ends_with('?') ? suggestion : advice)};
}

}  // namespace hoist::loader
