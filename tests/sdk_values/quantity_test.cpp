#include <hoist/quantity.hpp>
#include <random>
#include <string>
#include <vector>

#include "catch.hpp"

namespace hoist {
namespace {

int64_t amount_of(std::string_view resource, std::string_view text) {
  return to_amount(resource, parse_quantity(text).value());
}

TEST_CASE("Quantities are exact, and round up to a thousandth") {
  const std::vector<std::pair<std::string, int64_t>> thousandths{{"1", 1000},
                                                                 {"250m", 250},
                                                                 {".5", 500},
                                                                 {"5.", 5000},
                                                                 {"Mi", 0},
                                                                 {" +2 ", 2000},
                                                                 {"0.0015", 2},
                                                                 {"1n", 1},
                                                                 {"1500u", 2},
                                                                 {"1k", 1'000'000},
                                                                 {"1Ki", 1'024'000},
                                                                 {"1.5Gi", 1'610'612'736'000},
                                                                 {"0.001Mi", 1'048'576},
                                                                 {"1048576m", 1'048'576},
                                                                 {"129e6", 129'000'000'000},
                                                                 {"1E3", 1'000'000},
                                                                 {"1e+3", 1'000'000},
                                                                 {"1e-3", 1},
                                                                 {"1e-2000000000", 1},
                                                                 {"0e2000000000", 0},
                                                                 {"1.0000000000000000000000000000000000000001", 1001}};
  for (const auto& row : thousandths) {
    CAPTURE(row.first);
    CHECK(amount_of("cpu", row.first) == row.second);
  }
  CHECK(amount_of("memory", "400m") == 1);
  CHECK(amount_of("memory", "9007199254740993") == 9'007'199'254'740'993);
  CHECK(static_cast<int64_t>(parse_quantity("-1.5").value()) == -1500);
}

TEST_CASE("Quantities beyond 64 bits stop at the maximum") {
  for (const char* text : {"50E", "8Ei", "1e2000000000", "99999999999999999999999999999999999999999999Ei"}) {
    CHECK(amount_of("memory", text) == max_amount);
    CHECK(amount_of("cpu", text) == max_amount);
  }
  CHECK(amount_of("memory", "7Ei") == int64_t{7} << 60);
  CHECK(saturating_add(max_amount - 1, 2) == max_amount);
}

TEST_CASE("What Kubernetes does not take for a quantity is refused") {
  for (const char* text :
       {"", " ", "1GB", "1 Gi", "1K", "1e", "1e3Ki", "1mi", "1.2.3", "--1", "1e+-3", "1,5", "0x10"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_quantity(text).has_value());
  }
}

TEST_CASE("A binary suffix agrees with integer arithmetic") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto millionths = static_cast<int64_t>(random() % 1'000'000'000);
    const std::string text = std::to_string(millionths / 1'000'000) + "." +
                             std::to_string(1'000'000 + millionths % 1'000'000).substr(1) + "Gi";
    REQUIRE(amount_of("cpu", text) == ((millionths << 30) + 999) / 1000);
  }
}

TEST_CASE("Amounts are written as people write them") {
  CHECK(format_amount("cpu", 4000) == "4");
  CHECK(format_amount("cpu", 1500) == "1500m");
  CHECK(format_amount("memory", 1023) == "1023");
  CHECK(format_amount("memory", 1'610'612'736) == "1.5Gi");
  CHECK(format_amount("memory", int64_t{100} << 20) == "100Mi");
  CHECK(format_amount("nvidia.com/gpu", 2048) == "2048");
}

}  // namespace
}  // namespace hoist
