#pragma once

#include <string_view>

namespace hoist::report {

/// page/page.html with its style and scripts inside. The build defines it.
std::string_view page_template();

}  // namespace hoist::report
