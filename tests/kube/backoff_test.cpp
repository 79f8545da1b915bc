#include "catch.hpp"
#include "kube/live/shared_backoff.hpp"

namespace hoist::kube {
namespace {

constexpr Time millisecond = second / 1000;

TEST_CASE("refused pods return together, later each round, until things calm down") {
  SharedBackoff rounds;
  const Time start = 100 * second;
  CHECK(rounds.refused(start, 1us) == start + 25 * millisecond);
  CHECK(rounds.refused(start + 10 * millisecond, 1us) == start + 25 * millisecond);
  Time now = start + 25 * millisecond;
  for (const Time wait : {50, 100, 200, 400, 800, 1000, 1000}) {
    CHECK(rounds.refused(now, 1us) == now + wait * millisecond);
    now += wait * millisecond;
  }
  CHECK(rounds.refused(now + second, 1us) == now + second + 25 * millisecond);
}

TEST_CASE("a costly round of refusals is followed by a long one") {
  SharedBackoff rounds;
  const Time end = rounds.refused(100 * second, 400ms);
  CHECK(rounds.refused(end, 1min) == end + 2 * second);
  CHECK(rounds.refused(end + 2 * second, 1us) == end + 12 * second);
}

}  // namespace
}  // namespace hoist::kube
