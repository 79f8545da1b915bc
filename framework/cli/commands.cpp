#include "cli/command.hpp"

namespace hoist::cli {

Maker schedule_command;
Maker explain_command;
Maker place_command;
Maker serve_command;
Maker snapshot_command;

std::span<const CommandEntry> commands() {
  static const std::vector<CommandEntry> entries{
      {"schedule", "Place every pending pod of the input", schedule_command},
      {"explain", "Show which plugin refuses which nodes for a pod, and why the winner wins", explain_command},
      {"place", "Place one application by a specification in YARN's language of constraints", place_command},
      {"serve", "Schedule a Kubernetes cluster, until signalled", serve_command},
      {"snapshot", "Write what the offline commands need of a Kubernetes cluster, without secrets", snapshot_command},
  };
  return entries;
}

}  // namespace hoist::cli
