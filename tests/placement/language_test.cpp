#include <hoist/constraint_language.hpp>

#include "catch.hpp"

using hoist::placement::Parser;

namespace {

/// Each entry as "tag|count|constraint;", or the error.
std::string read_back(const std::string& specification) {
  try {
    std::string text;
    for (const auto& [tag, count, constraint] : Parser::parse_specification(specification)) {
      text.append(tag).append("|" + std::to_string(count) + "|").append(constraint).append(";");
    }
    return text;
  } catch (const hoist::placement::SyntaxError& error) {
    return error.what();
  }
}

std::string repeated(const std::string& text, size_t times) {
  std::string whole;
  while (times-- > 0) whole += text;
  return whole;
}

}  // namespace

TEST_CASE("a specification is split into entries") {
  CHECK(read_back("zk(3),NOTIN,NODE,zk:hbase(5),IN,RACK,zk") == "zk|3|NOTIN,NODE,zk;hbase|5|IN,RACK,zk;");
  CHECK(read_back("w(2),AND(IN,RACK,zk:NOTIN,NODE,zk):a(1)") == "w|2|AND(IN,RACK,zk:NOTIN,NODE,zk);a|1|;");
  CHECK(read_back(" zk (3), notin, node, zk\n") == "zk|3|notin, node, zk\n;");
  CHECK(read_back("w(2),java=8,11:x(0)") == "w|2|java=8,11;x|0|;");
}

TEST_CASE("the old form of a count is told from a lone attribute") {
  CHECK(read_back("zk=3,NOTIN,NODE,zk") == "zk|3|NOTIN,NODE,zk;");
  CHECK(read_back("zk=3:db=2,java=8") == "zk|3|;db|2|java=8;");
  CHECK(read_back("java=8") == "|0|java=8;");
  CHECK(read_back("java=8,11") == "|0|java=8,11;");
  CHECK(read_back("java!=8") == "|0|java!=8;");
}

TEST_CASE("a syntax error names its column and its cause") {
  const auto [text, start] = GENERATE(table<std::string, std::string>({
      {"", "column 1: expected a tag and a count"},
      {"zk", "column 3: expected \"(\" and a count, but it ends here"},
      {"zk(x)", "column 4: the count must be a whole number"},
      {"zk(-1)", "column 4: the count must be a whole number"},
      {"zk(3", "column 5: expected \")\""},
      {"zk(3):", "column 7: expected a tag and a count"},
      {"zk(3)x", "column 6: expected \",\", \":\" or the end, not \"x\""},
      {"a/b(3)", "column 2: a tag has no \"/\""},
      {"zk(3),NOTON,NODE,zk", "column 7: expected IN, NOTIN"},
      {"zk(3),IN,NODE", "column 14: expected \",\" and a tag"},
      {"zk(3),IN,NODE,a,", "column 17: expected a tag"},
      {"zk(3),IN,NODE,mine/a", "column 15: expected the namespace"},
      {"zk(3),IN,NODE,app-id/a", "column 23: expected \"/\" and a tag"},
      {"zk(3),CARDINALITY,NODE,a,1", "column 27: expected tags, then a minimum and a maximum"},
      {"zk(3),CARDINALITY,NODE,a,2,1", "column 28: the maximum is below the minimum"},
      {"zk(3),AND(IN,NODE,a", "column 20: expected \":\" or \")\""},
      {"zk(3),OR()", "column 10: expected IN, NOTIN"},
      {"žk(3),IN,NODE,a)", "column 16: expected \":\" or the end"},
  }));
  CHECK_THAT(read_back(text), Catch::StartsWith(start));
}

TEST_CASE("nesting and counts are accepted up to their limits, and no further") {
  const auto nested = [](size_t depth) { return "a(1)," + repeated("AND(", depth) + "x=1" + repeated(")", depth); };
  CHECK_THAT(read_back(nested(16)), Catch::StartsWith("a|1|"));
  CHECK(read_back(nested(17)) == "column 70: AND and OR nest at most 16 deep");
  CHECK(read_back(nested(100'000)) == "column 70: AND and OR nest at most 16 deep");
  CHECK(read_back("a(100000)") == "a|100000|;");
  CHECK_THAT(read_back("a(100000):b(1)"), Catch::Contains("at most 100000 pods"));
  CHECK_THAT(read_back("a(99999999999999999999)"), Catch::Contains("from 0 to 100000"));
  CHECK_THAT(read_back("a(1),IN,NODE" + repeated(",b", 1022)), Catch::StartsWith("a|1|"));
  CHECK_THAT(read_back("a(1),IN,NODE" + repeated(",b", 1023)), Catch::Contains("at most 1024 words"));
  CHECK_THAT(read_back("a(1)" + repeated(":a(1)", 999)), Catch::StartsWith("a|1|"));
  CHECK_THAT(read_back("a(1)" + repeated(":a(1)", 1000)), Catch::Contains("at most 1000 entries"));
}
