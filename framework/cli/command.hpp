#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace hoist::cli {

enum class ExitStatus {
  ok = 0,
  pending = 1,    ///< some pod stays pending, a rollout sticks, or a plugin fails a check
  bad_input = 2,  ///< also for a thrown InputError, and for a warning under --strict
  failure = 3,    ///< also for any other exception
};

/// A flag or a positional argument. What its target holds beforehand is the default.
struct Option {
  /// A bool is a flag without a value. A vector takes a flag that repeats, or all remaining positional arguments.
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, unsigned*, double*>;

  std::string names;  ///< "-f,--file", or "POD" for a positional argument
  Target target;
  std::string help;
  std::string value_name;  ///< "FILE"
  bool required = false;
  std::vector<std::string> choices;
  double least = 0;  ///< of a number
  double most = 1e9;
};

/// A command's options, as plain data. Only main.cpp compiles the parser.
using Options = std::vector<Option>;

/// To add a command, write a file that makes one, and list it in commands.cpp.
class Command {
 public:
  virtual ~Command() = default;
  /// Adds options whose targets are members of this command.
  virtual void describe(Options& options) = 0;
  /// Called once the targets are set. Results go to std::cout, all else to the log.
  virtual ExitStatus run() = 0;
};

using Maker = std::unique_ptr<Command>();

struct CommandEntry {
  const char* name;  ///< "schedule", or "plugin new" for one of a group that is listed before it
  const char* summary;
  Maker* make;                ///< null for a group
  bool takes_strict = false;  ///< its warnings are recorded, and --strict makes any of them a failure
};

std::span<const CommandEntry> commands();

}  // namespace hoist::cli
