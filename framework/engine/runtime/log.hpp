#pragma once

#include <cstdint>
#include <string_view>

namespace hoist::engine {

/// To spdlog's default logger, whose headers are slow to compile. `level` is one of HOIST_LOG_.
void write_log(uint32_t level, std::string_view message);

}  // namespace hoist::engine
