#pragma once

#include <hoist/abi/commit.h>

#include "engine/outcome.hpp"

namespace hoist::engine {

inline ApiAction action_of(const hoist_write& write) {
  const auto copy = [](hoist_text text) { return std::string(to_view(text)); };
  const hoist_reference& object = write.object;
  return {ApiAction::Verb(write.verb), copy(object.api_version), copy(object.kind),
          copy(object.name_space),     copy(object.name),        copy(write.body),
          copy(write.subresource),     copy(write.uid),          copy(write.resource_version),
          write.if_exists != 0};
}

}  // namespace hoist::engine
