#pragma once

#include <hoist/ids.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace hoist::manifest {

/// Reads RFC 3339, with `T` or a space after the date. Times before 1700 or after 2250 count as those years.
std::optional<Time> parse_timestamp(std::string_view text);

/// RFC 3339, in UTC.
std::string format_timestamp(Time time);

}  // namespace hoist::manifest
