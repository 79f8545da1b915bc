#include <hoist/abi/base.h>

#include <CLI/CLI.hpp>
#include <hoist/suggest.hpp>
#include <iostream>
#include <map>
#include <set>

#include "cli/command.hpp"
#include "cli/logging.hpp"
#include "engine/runtime/faults.hpp"
#include "model/input_error.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

template <class Target>
CLI::Option* add_value(CLI::App& app, const Option& option, Target& target) {
  CLI::Option* added = app.add_option(option.names, target, option.help)->type_name(option.value_name);
  if (!option.choices.empty()) {
    std::string choices;
    for (const std::string& choice : option.choices) choices += (choices.empty() ? "" : "|") + choice;
    added->type_name(choices)->check(CLI::IsMember(option.choices).description(""));
  }
  if constexpr (std::is_arithmetic_v<Target>) {
    added->check(CLI::Range(static_cast<Target>(option.least), static_cast<Target>(option.most)).description(""));
  } else {
    // An unset shell variable must not pass for a flag that was left out.
    added->check([](const std::string& value) { return std::string(value.empty() ? "is empty" : ""); });
  }
  // In "-f a.yaml web-0", the second word is not another file.
  if constexpr (std::is_same_v<Target, std::vector<std::string>>) added->allow_extra_args(!added->nonpositional());
  return target == Target{} ? added : added->capture_default_str();
}

CLI::Option* add_value(CLI::App& app, const Option& option, bool& target) {
  return app.add_flag(option.names, target, option.help);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hoist " HOIST_VERSION " (plugin ABI " + std::to_string(HOIST_ABI_MAJOR) + '.' +
                                           std::to_string(HOIST_ABI_MINOR) + ')');
    app_.footer(
        "Exit status: 0 all placed, 1 some pod stays pending or a rollout sticks, 2 bad input or usage, 3 any other "
        "failure.");
    app_.require_subcommand(0, 1)->allow_extras();
    for (const CommandEntry& entry : commands()) add(entry);
  }

  ExitStatus run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return ExitStatus::ok;
    } catch (const CLI::ParseError& error) {
      refuse_extras();
      throw model::InputError(error.what() + see_help());
    }
    refuse_extras();
    const auto command = commands_.find(chosen());
    if (command == commands_.end()) {
      std::cerr << app_.help();
      return ExitStatus::bad_input;
    }
    set_log_level(log_level_);
    engine::catch_faults(std::chrono::seconds(call_timeout_));
    if (strict_commands_.contains(chosen())) record_warnings();
    const ExitStatus status = command->second->run();
    if (!strict_ || recorded_warnings().empty()) return status;
    log_error("--strict: " + report::counted(recorded_warnings().size(), "warning") +
              ", so the result may not be the whole truth");
    return ExitStatus::bad_input;
  }

 private:
  void add(const CommandEntry& entry) {
    const std::string name = entry.name;
    const size_t space = name.find(' ');
    CLI::App& parent = space == std::string::npos ? app_ : *app_.get_subcommand(name.substr(0, space));
    CLI::App& app = *parent.add_subcommand(name.substr(space + 1), entry.summary);
    if (entry.make == nullptr) return;

    Options options;
    commands_.emplace(&app, entry.make()).first->second->describe(options);
    if (entry.takes_strict) {
      options.push_back({"--strict", &strict_, "Exit with status 2 if there is any warning"});
      strict_commands_.insert(&app);
    }
    options.push_back({.names = "--call-timeout",
                       .target = &call_timeout_,
                       .help = "How long one call of a plugin may take",
                       .value_name = "SECONDS",
                       .least = 1});
    options.push_back({.names = "--log-level",
                       .target = &log_level_,
                       .help = "The least that is logged, on standard error",
                       .choices = {"debug", "info", "warning", "error"}});
    for (const Option& option : options) {
      std::visit([&](auto* target) { add_value(app, option, *target)->required(option.required); }, option.target);
    }
  }

  /// The innermost command on the line.
  const CLI::App* chosen() const {
    const CLI::App* app = &app_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return app;
  }

  std::string see_help() const {
    std::string words;
    for (const CLI::App* app = chosen(); app != nullptr; app = app->get_parent())
      words.insert(0, app->get_name() + ' ');
    return " (see `" + words + "--help`)";
  }

  /// The parser leaves unknown words to this, which can suggest the right one.
  void refuse_extras() const {
    std::vector<std::string> extras = app_.remaining(true);
    std::erase(extras, "--");
    if (extras.empty()) return;
    const std::string word = extras.front().substr(0, extras.front().find('='));
    const bool is_flag = word.starts_with('-');

    std::vector<std::string> known;
    if (is_flag) {
      for (const CLI::Option* option : chosen()->get_options()) {
        for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
      }
      if (std::ranges::find(known, word) != known.end()) throw model::InputError(word + " goes after the command");
    } else {
      for (const CLI::App* command : chosen()->get_subcommands({})) known.push_back(command->get_name());
      if (known.empty()) throw model::InputError("unexpected argument \"" + word + '"' + see_help());
    }
    throw model::InputError((is_flag ? "unknown option \"" : "unknown command \"") + word + '"' + suggest(word, known));
  }

  CLI::App app_{"hoist places pods on nodes, by rules that live in plugins.", "hoist"};
  std::map<const CLI::App*, std::unique_ptr<Command>> commands_;
  std::set<const CLI::App*> strict_commands_;
  bool strict_ = false;
  unsigned call_timeout_ = 10;
  std::string log_level_ = "info";
};

ExitStatus run(int argc, char** argv) {
  start_logging();
  try {
    const ExitStatus status = CommandLine().run(argc, argv);
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const model::InputError& error) {
    log_error(error.what());
    return ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return ExitStatus::failure;
}

}  // namespace
}  // namespace hoist::cli

int main(int argc, char** argv) { return static_cast<int>(hoist::cli::run(argc, argv)); }
