#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <random>

namespace hoist::offline::planning {

/// Random numbers that follow from the seed alone. The standard fixes the engine's output, but not its distributions'.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  size_t below(size_t end) { return engine_() % end; }
  bool one_in(size_t cases) { return below(cases) == 0; }
  /// From 1 to `most`, with each doubling about as likely as another.
  size_t size_up_to(size_t most) { return 1 + below(1 + ((most - 1) >> below(std::bit_width(most)))); }
  /// From 0 to just below 1.
  double fraction() { return static_cast<double>(engine_()) / 0x1p32; }

 private:
  std::mt19937 engine_;
};

}  // namespace hoist::offline::planning
