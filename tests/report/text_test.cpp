#include "report/text.hpp"

#include "catch.hpp"

namespace hoist::report {

TEST_CASE("printable escapes what a terminal would act on, and nothing else") {
  CHECK(printable("shop/web-0 größe 节点") == "shop/web-0 größe 节点");
  CHECK(printable("a\x1b[2J\n\x7f") == R"(a\x1b[2J\x0a\x7f)");
  CHECK(printable(std::string{'a', '\0'}) == R"(a\x00)");
  CHECK(printable("\xc2\x9b") == R"(\xc2\x9b)");                               // the one-character CSI
  CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == R"(\xe2\x80\xae)");  // right-to-left override
  CHECK(printable("\xff \xe8\x8a") == R"(\xff \xe8\x8a)");
}

TEST_CASE("width counts a terminal's columns") {
  CHECK(width("größe") == 5);
  CHECK(width("节点") == 4);
}

TEST_CASE("figures read as people write them") {
  CHECK(figure(999) == "999");
  CHECK(figure(1234567) == "1,234,567");
  CHECK(counted(1, "pod") == "1 pod");
  CHECK(counted(1000, "pod") == "1,000 pods");
  CHECK(amount("cpu", 1250500) == "1,250.5");
  CHECK(amount("cpu", -10) == "-0.01");
  CHECK(amount("cpu", 20000) == "20");
  CHECK(amount("memory", 3 << 29) == "1.5Gi");
  CHECK(amount("pods", 5500) == "5,500");
  CHECK(percent(999, 1000) == "99%");
  CHECK(percent(1, 1000) == "1%");
  CHECK(percent(3, 2) == "150%");
  CHECK(percent(0, 0) == "-");
  CHECK(duration(0.01234) == "12.3 ms");
}

}  // namespace hoist::report
