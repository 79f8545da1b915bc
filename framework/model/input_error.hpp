#pragma once

#include <stdexcept>

namespace hoist::model {

/// A fault in what the user gave: a file, a profile, a plugin library or a flag. Commands exit with status 2.
/// The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hoist::model
