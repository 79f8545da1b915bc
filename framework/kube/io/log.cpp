#include "kube/io/log.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace hoist::kube {
namespace {

void write_line(spdlog::level::level_enum level, std::string_view message) {
  if (!spdlog::should_log(level)) return;
  std::string line(message);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  spdlog::default_logger_raw()->log(level, spdlog::string_view_t(line));
}

}  // namespace

void log_debug(std::string_view message) { write_line(spdlog::level::debug, message); }
void log_info(std::string_view message) { write_line(spdlog::level::info, message); }
void log_warning(std::string_view message) { write_line(spdlog::level::warn, message); }
void log_error(std::string_view message) { write_line(spdlog::level::err, message); }

}  // namespace hoist::kube
