#pragma once

#include "document/sink.hpp"
#include "document/source.hpp"

namespace hoist::document {

/// Reads all of `source`. Throws InputError, with its origin and the line, if it is malformed or past a limit.
void stream(Source& source, Sink& sink);

}  // namespace hoist::document
