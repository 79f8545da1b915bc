#pragma once

#include "model/input_error.hpp"

namespace hoist::engine {

/// Options::inputs has a file that no plugin of the profiles asks for.
class UnreadInput : public model::InputError {
 public:
  using InputError::InputError;
};

}  // namespace hoist::engine
