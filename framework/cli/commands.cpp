#include "cli/command.hpp"

namespace hoist::cli {

Maker schedule_command;
Maker explain_command;

std::span<const CommandEntry> commands() {
  static const std::vector<CommandEntry> entries{
      {"schedule", "Place every pending pod of the input", schedule_command},
      {"explain", "Show which plugin refuses which nodes for a pod, and why the winner wins", explain_command},
  };
  return entries;
}

}  // namespace hoist::cli
