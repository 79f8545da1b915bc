#pragma once

#include <string>
#include <string_view>
#include <vector>

/// spdlog's default logger, for the whole program. It writes to standard error, and makes every message printable.
namespace hoist::cli {

/// Lines look like "hoist: warning: ...".
void start_logging();
/// One of "debug", "info", "warning" and "error".
void set_log_level(const std::string& level);
/// Starts each line with the time instead, for a command that runs for long.
void log_with_timestamps();

/// From now on, keeps each distinct warning and error that anything logs, plugins included, whatever the log level.
void record_warnings();
/// Keeps a warning without logging it.
void record_warning(std::string_view message);
std::vector<std::string> recorded_warnings();

/// From now on, prints no message twice. For a command that runs the same plugins on the same input many times.
void log_each_message_once();

/// These spare a command spdlog's headers.
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace hoist::cli
