#pragma once

#include <string>
#include <string_view>

/// spdlog's default logger, for the whole program. It writes to standard error, and makes every message printable.
namespace hoist::cli {

/// Lines look like "hoist: warning: ...".
void start_logging();
/// One of "debug", "info", "warning" and "error".
void set_log_level(const std::string& level);
/// Starts each line with the time instead, for a command that runs for long.
void log_with_timestamps();

/// These spare a command spdlog's headers.
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace hoist::cli
