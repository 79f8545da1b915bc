#pragma once

#include <hoist/abi/base.h>

#include <cstdint>

namespace hoist {

enum class NodeId : uint32_t {};
enum class PodId : uint32_t {};

inline constexpr NodeId no_node{HOIST_NONE};
inline constexpr PodId no_pod{HOIST_NONE};

constexpr uint32_t index(NodeId node) { return static_cast<uint32_t>(node); }
constexpr uint32_t index(PodId pod) { return static_cast<uint32_t>(pod); }

/// Nanoseconds since 1970, on the host's clock.
using Time = hoist_time;
inline constexpr Time second = 1'000'000'000;

}  // namespace hoist
