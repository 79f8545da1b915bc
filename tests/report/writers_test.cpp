#include <sstream>

#include "catch.hpp"
#include "report/json_writer.hpp"
#include "report/schedule_table.hpp"

namespace hoist::report {

TEST_CASE("JSON has a row a line, and escapes its text") {
  std::ostringstream out;
  JsonWriter json(out);
  json.object([&] {
    json.key("rows").array([&] {
      json.object([&] {
        json.key("a\"").value("\x1b é \xff");
        json.key("none").array([] {});
      });
      json.value(0.25);
      json.value(true);
      json.value(int64_t{-7});
    });
    json.key("empty").object([] {});
  });
  const std::string expected = R"({
  "rows": [
    {"a\"": "\u001b \u00e9 \ufffd", "none": []},
    0.25,
    true,
    -7
  ],
  "empty": {}
}
)";
  CHECK(out.str() == expected);
}

TEST_CASE("long JSON is written before it ends") {
  std::ostringstream out;
  JsonWriter json(out);
  json.array([&] {
    for (int i = 0; i < 50'000; ++i) json.value(i);
    CHECK_FALSE(out.str().empty());
  });
}

TEST_CASE("a table aligns its columns and drops the empty ones") {
  Table table({{"NODE"}, {"UNUSED"}, {"PODS", Table::Align::right}});
  table.add({"größer", "", "7"});
  table.add({"a\n", "", "110"});
  std::ostringstream out;
  table.write(out);
  CHECK(out.str() ==
        "NODE    PODS\n"
        "größer     7\n"
        "a\\x0a    110\n");
}

TEST_CASE("a message breaks between sentences, and after a comma where it is long") {
  const std::string reason(70, 'x');
  std::ostringstream out;
  write_message(out, "a, b.c. " + reason + ", " + reason + ", d.");
  CHECK(out.str() == "  a, b.c.\n  " + reason + ",\n  " + reason + ", d.\n");
}

TEST_CASE("measures become a row for each name and resource, and a column for each quantity") {
  const std::vector<engine::Measure> measures{{"queue", "root", "used", "cpu", 2500},
                                              {"queue", "root.ml", "used", "memory", 1 << 30},
                                              {"queue", "root.ml", "max", "cpu", 4000},
                                              {"queue", "root.ml", "used", "cpu", 2500}};
  std::ostringstream out;
  write_measures(out, measures, {});
  CHECK(out.str() ==
        "QUEUE    RESOURCE  USED  MAX\n"
        "root     cpu        2.5\n"
        "root.ml  cpu        2.5    4\n"
        "root.ml  memory     1Gi\n\n");
}

}  // namespace hoist::report
