#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>

#include "cli/command.hpp"
#include "inspect/new_project.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

/// As a shell would need it.
std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_-./", c) != nullptr; };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return report::printable(quoted + "'");
}

class PluginNew final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back(
        {"NAME", &name_, "Such as cool-nodes or CoolNodes, which both make the plugin CoolNodes", "", true});
    options.push_back({"--dir", &folder_, "The project's folder; NAME by default", "DIR"});
  }

  ExitStatus run() override {
    const std::filesystem::path folder = folder_.empty() ? name_ : folder_;
    const std::string plugin = inspect::write_new_project(name_, folder);
    const auto in = [&](const char* file) { return shell_word(folder / file); };
    std::cout << "The plugin " << plugin << " is in " << in("plugin.cpp") << ". To see it change a placement:\n\n"
              << "  cmake -S " << shell_word(folder) << " -B " << in("build") << '\n'
              << "  cmake --build " << in("build") << '\n'
              << "  " << shell_word(program_invocation_name) << " schedule -f " << in("cluster.yaml") << " --profile "
              << in("build/profile.json") << '\n';
    return ExitStatus::ok;
  }

 private:
  std::string name_;
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> plugin_new_command() { return std::make_unique<PluginNew>(); }

}  // namespace hoist::cli
