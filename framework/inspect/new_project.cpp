#include "inspect/new_project.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <map>
#include <sstream>

#include "document/document.hpp"
#include "loader/installation.hpp"
#include "model/input_error.hpp"

namespace hoist::inspect {
namespace {

namespace fs = std::filesystem;

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_separator(char c) { return c == '-' || c == '_'; }

struct Spellings {
  std::string camel;  ///< CoolNodes
  std::string snake;  ///< cool_nodes
};

Spellings spell(const std::string& name) {
  constexpr size_t longest = 63;
  const auto is_letter = [](char c) { return is_lower(c) || is_upper(c); };
  const auto is_allowed = [&](char c) { return is_letter(c) || is_separator(c) || (c >= '0' && c <= '9'); };
  if (name.empty() || name.size() > longest || !is_letter(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    throw model::InputError(document::quote(name) + " cannot name a plugin: start with a letter, and use up to " +
                            std::to_string(longest) + " letters, digits, - and _");
  }
  const bool all_capitals = std::ranges::none_of(name, is_lower);  // as it is, it might be a macro
  Spellings spellings;
  char before = '-';
  for (const char c : name) {
    if (!is_separator(c)) {
      const auto small = static_cast<char>(std::tolower(c));
      const bool starts_word = is_separator(before) || (is_lower(before) && is_upper(c));
      spellings.camel += starts_word ? static_cast<char>(std::toupper(c)) : all_capitals ? small : c;
      spellings.snake.append(starts_word && !spellings.snake.empty() ? "_" : "") += small;
    }
    before = c;
  }
  return spellings;
}

/// The template has no syntax of its own, so that it is a project which builds and is linted as it stands.
std::string fill_in(const fs::path& file, const Spellings& name) {
  const std::array<std::pair<std::string_view, std::string>, 3> words{
      {{"PluginName", name.camel}, {"plugin_name", name.snake}, {"hoist_prefix", loader::installation_root()}}};
  std::ostringstream content;
  if (!(content << std::ifstream(file).rdbuf())) throw std::runtime_error("cannot read " + file.string());
  std::string filled;
  for (std::string_view rest = content.view(); !rest.empty();) {
    const auto* word = std::ranges::find_if(words, [&](const auto& each) { return rest.starts_with(each.first); });
    filled += word != words.end() ? word->second : rest.substr(0, 1);
    rest.remove_prefix(word != words.end() ? word->first.size() : 1);
  }
  return filled;
}

}  // namespace

std::string write_new_project(const std::string& name, const fs::path& folder) {
  const Spellings spellings = spell(name);
  std::map<fs::path, std::string> files;
  for (const fs::path& file : fs::directory_iterator(loader::bundled_data_dir() / "template")) {
    files[folder / file.filename()] = fill_in(file, spellings);
  }
  std::error_code error;
  for (const auto& [file, content] : files) {
    if (fs::exists(fs::symlink_status(file, error))) {
      throw model::InputError(file.string() + " exists already; choose another folder with --dir");
    }
  }
  fs::create_directories(folder, error);
  if (error) throw model::InputError("cannot make the folder " + folder.string() + ": " + error.message());
  for (const auto& [file, content] : files) {
    if (!(std::ofstream(file) << content).flush()) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
    }
  }
  return spellings.camel;
}

}  // namespace hoist::inspect
