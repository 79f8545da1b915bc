#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hoist::headroom {

/// A ConfigMap holds at most 1 MiB, but that much gzip can inflate to a gigabyte.
inline constexpr size_t max_inflated_size = size_t{16} << 20;

/// Decodes and inflates a gzip file from a ConfigMap's binaryData. Throws std::invalid_argument if `base64` is not one,
/// or inflates to more than max_inflated_size.
std::string gunzip_base64(std::string_view base64);

}  // namespace hoist::headroom
