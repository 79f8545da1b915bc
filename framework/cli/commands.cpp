#include "cli/command.hpp"

namespace hoist::cli {

Maker schedule_command;
Maker rollout_command;
Maker explain_command;
Maker place_command;
Maker capacity_command;
Maker drain_command;
Maker plan_command;
Maker compare_command;
Maker replay_command;
Maker serve_command;
Maker snapshot_command;
Maker plugin_new_command;
Maker plugin_list_command;
Maker plugin_check_command;
Maker plugin_host_command;
Maker profile_show_command;

std::span<const CommandEntry> commands() {
  static const std::vector<CommandEntry> entries{
      {"schedule", "Place every pending pod of the input", schedule_command, true},
      {"rollout", "Play an apply to its end, and say which workloads complete and which stick", rollout_command, true},
      {"explain", "Show which plugin refuses which nodes for a pod, and why the winner wins", explain_command, true},
      {"place", "Place one application by a specification in YARN's language of constraints", place_command, true},
      {"capacity", "Count how many more of a pod or workload fit, and say what runs out", capacity_command, true},
      {"drain", "Take nodes away, and show where their pods go and which budgets stand in the way", drain_command,
       true},
      {"plan", "Find the cheapest nodes to add, the dearest to turn off, or the fewest pods to move", plan_command,
       true},
      {"compare", "Schedule the same input under several profiles, side by side", compare_command, true},
      {"replay", "Have pods arrive and finish on a virtual clock, and measure waits and use", replay_command, true},
      {"serve", "Schedule a Kubernetes cluster, until signalled", serve_command},
      {"snapshot", "Write what the offline commands need of a Kubernetes cluster, without secrets", snapshot_command},
      {"plugin", "Start, list and check plugins", nullptr},
      {"plugin new", "Make a project with a working plugin, a test, a profile and a sample cluster",
       plugin_new_command},
      {"plugin list", "Show where each plugin runs, what it takes and what it reads", plugin_list_command},
      {"plugin check", "Test that a library's plugins keep the rules that hoist relies on", plugin_check_command},
      {"plugin host", "Run the engine for the SDK's test kit, which starts this command itself", plugin_host_command},
      {"profile", "Look into profiles", nullptr},
      {"profile show", "Show a profile's plugins in order, with each setting and the file that made it",
       profile_show_command, true},
  };
  return entries;
}

}  // namespace hoist::cli
