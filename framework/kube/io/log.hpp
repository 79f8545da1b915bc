#pragma once

#include <string_view>

/// Messages often quote the API server or a user's names, so control characters in them are replaced.
namespace hoist::kube {

void log_debug(std::string_view message);
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace hoist::kube
