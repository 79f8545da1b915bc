#pragma once

#include <cstdlib>
#include <string_view>

/// Runs plain loops with the widest vectors that the processor has. The compiler vectorises each variant from the same
/// source, so they agree.
namespace hoist::simd {

enum class Level { plain, avx2, avx512 };

/// The highest level that this processor supports. HOIST_SIMD=plain or avx2 in the environment lowers the level.
inline Level detect() noexcept {
#if defined(__x86_64__)
  const char* setting = std::getenv("HOIST_SIMD");  // NOLINT(concurrency-mt-unsafe): read once, at load
  const std::string_view limit = setting != nullptr ? setting : "";
  __builtin_cpu_init();
  if (limit == "plain" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return Level::plain;
  const bool wide =
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide && limit != "avx2" ? Level::avx512 : Level::avx2;
#else
  return Level::plain;
#endif
}

inline Level level = detect();

#if defined(__x86_64__)
namespace detail {

template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto with_avx2(const Loop& loop) {
  return loop();
}

template <class Loop>
#if defined(__clang__)
[[gnu::target("avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"), clang::min_vector_width(512), gnu::flatten]]
#else
[[gnu::target("avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt,prefer-vector-width=512"), gnu::flatten]]
#endif
auto with_avx512(const Loop& loop) {
  return loop();
}

}  // namespace detail
#endif

/// Calls `loop`, with everything that `loop` calls inlined into it. Capture pointers by value: the compiler will not
/// vectorise a loop whose stores might change the pointers.
template <class Loop>
auto run(const Loop& loop) {
#if defined(__x86_64__)
  if (level == Level::avx512) return detail::with_avx512(loop);
  if (level == Level::avx2) return detail::with_avx2(loop);
#endif
  return loop();
}

}  // namespace hoist::simd
