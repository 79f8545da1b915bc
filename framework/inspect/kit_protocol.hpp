#pragma once

namespace hoist::inspect {

/// Answers the SDK's test kit on this descriptor, until the kit closes it. Each request and each answer is one line of
/// JSON, and sdk/include/hoist/test/engine.hpp is the other end. The kit and the program come from one installation, so
/// the protocol may change.
void serve_test_kit(int descriptor);

}  // namespace hoist::inspect
