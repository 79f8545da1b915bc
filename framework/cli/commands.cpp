#include "cli/command.hpp"

namespace hoist::cli {

std::span<const CommandEntry> commands() {
  static const std::vector<CommandEntry> entries{};
  return entries;
}

}  // namespace hoist::cli
