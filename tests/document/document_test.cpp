#include "document/document.hpp"

#include <string>

#include "catch.hpp"
#include "document/stream.hpp"

namespace hoist::document {
namespace {

using Catch::Contains;
using namespace std::string_literals;

std::string as_json(std::string_view text) {
  model::ValuePool pool;
  return to_json(parse(pool, text, "in"));
}

std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

TEST_CASE("JSON and YAML give the same value") {
  model::ValuePool pool;
  const Value json = parse(pool, R"({"b": [1, 2.50, true, null], "a": {"x": "é\n"}, "gone": null})", "in");
  CHECK(to_json(json) == R"({"a":{"x":"é\n"},"b":[1,2.50,true,null]})");
  CHECK(parse(pool, "# note\na:\n  x: \"é\\n\"\nb: [1, 2.50, yes, ~]\ngone:\n", "in") == json);
  CHECK(parse(pool, "{b: [1, 2.50, true, null], a: {x: \"é\\n\"}}", "in") == json);
}

TEST_CASE("Unquoted YAML scalars have the types that kubectl gives them") {
  const std::vector<std::pair<std::string, std::string>> rows{{"on", "true"},
                                                              {"No", "false"},
                                                              {"y", R"("y")"},
                                                              {"'yes'", R"("yes")"},
                                                              {"!!str 5", R"("5")"},
                                                              {"+5", "5"},
                                                              {"-5", "-5"},
                                                              {"0644", "420"},
                                                              {"0x1F", "31"},
                                                              {"1_000", "1000"},
                                                              {"09", "9"},
                                                              {".5", "0.5"},
                                                              {"5.", "5"},
                                                              {"0.0015", "0.0015"},
                                                              {"1e+06", "1000000"},
                                                              {"129e6", "129000000"},
                                                              {"5.e30", "5e30"},
                                                              {"1e-3", "1e-3"},
                                                              {"100m", R"("100m")"},
                                                              {"1.2.3", R"("1.2.3")"},
                                                              {"5e7849", R"("5e7849")"},
                                                              {"-inf", R"("-inf")"},
                                                              {"--5", R"("--5")"},
                                                              {"2026-01-01T00:00:00Z", R"("2026-01-01T00:00:00Z")"},
                                                              {"123456789012345678901234", "123456789012345678901234"}};
  for (const auto& [yaml, json] : rows) CHECK(as_json("v: " + yaml) == R"({"v":)" + json + "}");
  CHECK(as_json(R"({"v": [3.0, -1e3, 1e30]})") == R"({"v":[3,-1000,1e30]})");
  CHECK(as_json("on: 1\n5: 2\nnull: 3") == R"({"5":2,"null":3,"on":1})");
}

TEST_CASE("Scalars can be kept as written") {
  model::ValuePool pool;
  CHECK(to_json(parse_as_written(pool, "a: [&x 007, *x, 2024_01, No, ~, '']", "in")) ==
        R"({"a":["007","007","2024_01","No",null,""]})");
  CHECK(to_json(parse_as_written(pool, R"({"a": [7, true, null]})", "in")) == R"({"a":["7","true",null]})");
}

TEST_CASE("Own keys beat merged ones, and earlier merges beat later") {
  CHECK(as_json("a: &a {x: 1, y: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {y: 3, <<: [*a, *b], z: null}") ==
        R"({"a":{"x":1,"y":1,"z":1},"b":{"w":2,"x":2},"c":{"w":2,"x":1,"y":3}})");
  CHECK(as_json("'<<': 1") == R"({"<<":1})");
}

TEST_CASE("Byte order marks, CRLF and UTF-16 change nothing") {
  CHECK(as_json("\xEF\xBB\xBF{\"a\":\r\n1}\r\n") == R"({"a":1})");
  CHECK(as_json("\xEF\xBB\xBF"
                "a: 1\r\n") == R"({"a":1})");
  CHECK(as_json("\xFF\xFE"
                "a\0:\0 \0\xE9\0\r\0\n\0"s) == R"({"a":"é"})");
  CHECK(as_json("\xFE\xFF\0{\0\"\0a\0\"\0:\0"
                "1\0}"s) == R"({"a":1})");
}

TEST_CASE("A malformed document is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"{\"a\": 1,\n\"b\": }", "in:2: invalid JSON: unexpected '}'"},
      {"{\"a\": [1,\n2", "in:2: invalid JSON: unexpected end of input"},
      {"a: 1\n b: 2\n", "in:2: invalid YAML: mapping values are not allowed"},
      {"a: 1\nb: 2\nc: \xE9x\n", "in:3: invalid YAML: invalid trailing UTF-8 octet"},
      {"a: 1\nb: {{ .Values.b }}\n", "in:2: a key must be text; is this a template"},
      {"a:\n\tb: 1", "in:2: invalid YAML: found character that cannot start any token, such as a tab"},
      {"a: *x", "in:1: no anchor \"x\""},
      {"a: &x [*x]", "in:1: no anchor \"x\""},
      {"<<: 5", "in:1: << takes a mapping"},
      {"a: 1\na: 2", "in:2: the key \"a\" is given twice"},
      {"a: 1\n---\nb: 2", "in:3: a second document"},
      {"{}\n\n---\nb: [", "in:5: invalid YAML"},
      {"# nothing\n", "in: is empty"}};
  for (const auto& row : rows) CHECK_THROWS_WITH(as_json(row.first), Contains(row.second));
}

TEST_CASE("Nesting stops at its limit, through aliases too") {
  const auto nested = [](size_t depth, const std::string& core) {
    return repeated("[", depth) + core + repeated("]", depth);
  };
  CHECK_NOTHROW(as_json(nested(max_depth, "")));
  CHECK_THROWS_WITH(as_json(nested(max_depth + 1, "")), Contains("deeper than the limit of 200"));
  CHECK_THROWS_WITH(as_json("{\"a\":" + nested(max_depth, "") + "}"), Contains("deeper than the limit"));
  CHECK_THROWS_WITH(as_json("a: &a " + nested(150, "") + "\nb: " + nested(150, "*a")), Contains("in:2: nesting"));
}

TEST_CASE("Quoted text is safe for a terminal") {
  CHECK(quote("a\x1b[2J\xC2\x9B\xFF") == R"("a\u001b[2J\u009b\ufffd")");
  CHECK(quote(std::string(5000, 'x')).size() < 400);
}

/// Takes items until it meets one with "stop".
struct Recorder final : Sink {
  explicit Recorder(std::string_view text) {
    Source source(text, "in");
    stream(source, *this);
  }
  bool item(Value item, Value head) override {
    if (item["stop"]) return false;
    log.push_back(std::to_string(line_of(item)) + " item " + to_json(item) + " of " + to_json(head));
    return true;
  }
  void document(Value document) override { log.push_back(std::to_string(line_of(document)) + " " + to_json(document)); }

  std::vector<std::string> log;
};

using Log = std::vector<std::string>;

TEST_CASE("Items come one at a time, before their list ends") {
  CHECK(Recorder("a: 1\nitems:\n- {x: 1}\n- {x: 2}\nz: 2").log ==
        Log{R"(3 item {"x":1} of {"a":1})", R"(4 item {"x":2} of {"a":1})", R"(1 {"a":1,"items":[],"z":2})"});
  CHECK(Recorder(R"({"items": [{"x": 1}, {"stop": 1}, {"x": 3}]})").log ==
        Log{R"(1 item {"x":1} of {})", R"(1 {"items":[{"stop":1},{"x":3}]})"});
  CHECK(Recorder(R"({"spec": {"items": [1]}})").log == Log{R"(1 {"spec":{"items":[1]}})"});
}

TEST_CASE("An anchor outlives the item that defined it") {
  const std::string filler = "- {text: " + std::string(40000, 'x') + "}\n";
  const Recorder recorder("- {a: &shared {cpu: 1}}\n" + filler + filler + "- {b: *shared}");
  CHECK(recorder.log.at(3) == R"(4 item {"b":{"cpu":1}} of null)");
}

TEST_CASE("Documents follow each other, and empty ones are left out") {
  CHECK(Recorder("{\"a\":1}{\"b\":2}\n\t{\"c\":3}\n---\nd: 4\n---\n# none\n---\n").log ==
        Log{R"(1 {"a":1})", R"(1 {"b":2})", R"(2 {"c":3})", R"(4 {"d":4})"});
}

}  // namespace
}  // namespace hoist::document
