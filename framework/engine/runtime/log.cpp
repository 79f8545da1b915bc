#include "engine/runtime/log.hpp"

#include <hoist/abi/host.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

namespace hoist::engine {

void write_log(uint32_t level, std::string_view message) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::default_logger_raw()->log(levels[std::min(level, HOIST_LOG_ERROR)], message);
}

}  // namespace hoist::engine
