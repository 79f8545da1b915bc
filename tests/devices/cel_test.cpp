#include "catch.hpp"
#include "cel/program.hpp"

// The recorded case devices-cel has the answers of a real scheduler. These are for what that case leaves out.
namespace hoist::cel {
namespace {

/// "true", "false", or the kind of the exception and its message. The variable x is 3.
std::string outcome(const std::string& source) {
  try {
    const Value result = Program(source, "x").evaluate(Value::integer(3));
    return !result.is(Type::boolean) ? "no bool" : (result.number() != 0 ? "true" : "false");
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  } catch (const Refusal& refusal) {
    return std::string("refused: ") + refusal.what();
  }
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST_CASE("expressions that hold") {
  for (const char* source : {
           "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 10 - 2 - 3 == 5 && --x == 3 && !!true",
           "-9223372036854775808 < 0 && 18446744073709551615u > 9223372036854775807 && 0xffu == 255u",
           "1e3 == 1000.0 && .5 == 0.5 && 1.0 / 0.0 > 1e308 && (false ? 1 : true ? 2 : 3) == 2",
           R"('\x41\101\u0041' == "AAA" && r'\n' == '\\n' && size(b'\xff') == 1 && '''a'b''' == "a'b")",
           "true // a comment\n && null == null && [1, 2,] == [1u, 2.0] && {'a': 1, 'b': 2} == {'b': 2, 'a': 1}",
           "int('-12') == -12 && uint(3.9) == 3u && double('1.5') == 1.5 && bool('True') && string(b'a') == 'a'",
           "string(1.5) == '1.5' && string(1e21) == '1e+21' && string(2u) == '2' && type(x) == int",
           "'héllo'.substring(1, 3) == 'él' && 'héllo'.indexOf('l') == 2 && 'héllo'.lastIndexOf('l', 2) == 2",
           "'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'hé'.split('') == ['h', 'é'] && ''.split(',') == ['']",
           "'aaa'.replace('a', 'b', 2) == 'bba' && 'ab'.replace('', '-') == '-a-b-' && '\\t a\\n'.trim() == 'a'",
           "'%s %d%% %x %.1f'.format(['a', 5, 255, 0.75]) == 'a 5% ff 0.8' && strings.quote('a\"') == '\"a\\\\\"\"'",
           "'a1b22'.findAll('[0-9]*') == ['', '1', '22'] && 'abc'.find('x') == '' && matches('abc', '^a')",
           "[1, 2, 3].map(i, i > 1, i * x) == [6, 9] && [5, 6].transformList(i, v, i + v) == [5, 7]",
           "{'a': 1}.transformMap(k, v, v + 1) == {'a': 2} && {'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}",
           "[1, 1].existsOne(i, v, i == v) && [[1], [2]].all(x, x.all(x, x < 3)) && x == 3",
           "[?optional.none(), ?optional.of(1)] == [1] && {?'a': optional.none()} == {} && !{'a': {}}.?b.c.hasValue()",
           "optional.none().or(optional.of(2)).orValue(1 / 0) == 2 && !optional.ofNonZeroValue('').hasValue()",
           "optional.of(1).optFlatMap(i, [7][?i]).orValue(0) == 0",
           "[3, 1, 3].distinct().sort() == [1, 3] && [[1], [2]].flatten().reverse().slice(0, 1) == [2]",
           "sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2]) && [1, 2, 1].lastIndexOf(1) == 2",
           "quantity('1Ki').sub(24).asInteger() == 1000 && sign(quantity('-1m')) == -1",
           "semver('1.0.0-2').isLessThan(semver('1.0.0-10')) && semver('1.0.0-10').isLessThan(semver('1.0.0-a'))",
           "semver('1.0.0-a').isLessThan(semver('1.0.0-a.1')) && !isSemver('01.0.0') && isSemver('v01', true)",
           "timestamp('2026-03-01T00:30:00+01:00').getDate() == 28 && timestamp(0).getHours('-02:00') == 22",
           "string(timestamp('1969-12-31T23:59:59.5Z') + duration('1.25s')) == '1970-01-01T00:00:00.75Z'",
           "duration('1h30m').getMinutes() == 90 && string(duration('-1500ms')) == '-1.5s'",
           "cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8') && !cidr('10.0.0.0/8').containsCIDR('10.0.0.0/7')",
           "ip('::1').isLoopback() && !ip.isCanonical('::0001') && !isIP('::ffff:1.2.3.4') && !isIP('1.2.3.04')",
           "url('https://[::1]:80/a b').getHostname() == '::1' && url('/a b').getEscapedPath() == '/a%20b'",
           "!isURL('a/b') && format.dns1123Label().validate('A').hasValue()",
       }) {
    INFO(source);
    CHECK(outcome(source) == "true");
  }
}

TEST_CASE("expressions that have no value") {
  for (const char* source :
       {"-9223372036854775808 / -1", "-(-9223372036854775808)", "1u - 2u",
        "18446744073709551615u * 18446744073709551615u", "int(1e19)", "uint(-1)", "[1][-1]", "[1][0.5]",
        "{1: 1, 1u: 2}", "1 ? 2 : 3", "x.y", "string(b'\\xff')", "timestamp('2026-02-30T00:00:00Z')", "duration('1')",
        "[].min()", "0.0 / 0.0 < 1.0", "x || false"}) {
    INFO(source);
    CHECK_THAT(outcome(source), Catch::StartsWith("error: "));
  }
}

TEST_CASE("what is malformed or not implemented is named") {
  CHECK(outcome("x == ") == "refused: column 6: expected a value, found the end");
  CHECK(outcome("x = 1") == "refused: column 3: unexpected character =");
  CHECK(outcome("'a") == "refused: column 1: the string has no closing quote");
  CHECK(outcome("true || y") == "refused: column 9: the name y is unknown");
  CHECK_THAT(outcome("math.greatest(1, 2)"), Catch::Contains("function math.greatest with 2 argument(s) is not impl"));
  CHECK_THAT(outcome("[1].sortBy(i, i)"), Catch::Contains("method sortBy"));
  CHECK_THAT(outcome("Device{a: 1}"), Catch::Contains("message"));
  CHECK(outcome("timestamp(0).getHours('Europe/Oslo') == 1 || true") ==
        "refused: time zones by name are not implemented");
}

TEST_CASE("limits bound depth, time and memory, and no operator passes over them") {
  CHECK_THAT(outcome(repeated("(", 5000) + "1"), Catch::Contains("nesting is past the limit"));
  CHECK_THAT(outcome("1" + repeated("+1", 5000)), Catch::Contains("nesting is past the limit"));
  CHECK_THAT(outcome(repeated(" ", 10'240) + "true"), Catch::Contains("10240 bytes"));
  CHECK(outcome(repeated("x == 1 || ", 1000) + "x == 3") == "true");

  const std::string doubling = repeated("cel.bind(x, x + x, ", 60) + "size(x)" + repeated(")", 60);
  const std::string sharing = repeated("cel.bind(x, [x, x], ", 60) + "x == x" + repeated(")", 60);
  for (const std::string& source : {"cel.bind(x, 'a', " + doubling + ") > 0", "cel.bind(x, [1], " + doubling + ") > 0",
                                    sharing, std::string("lists.range(9999).all(i, lists.range(9999).all(j, true))"),
                                    std::string("size(lists.range(9223372036854775807)) > 0")}) {
    CHECK_THAT(outcome(source + " || true"), Catch::Contains("past the limit of 2000000 steps"));
  }
}

}  // namespace
}  // namespace hoist::cel
