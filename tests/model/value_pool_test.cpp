#include "model/value_pool.hpp"

#include <string>
#include <vector>

#include "catch.hpp"
#include "document/document.hpp"

namespace hoist::model {
namespace {

TEST_CASE("Equal values are one value, and types stay apart") {
  ValuePool pool;
  CHECK(pool.string("a") == pool.string(std::string("a")));
  CHECK(pool.number(int64_t{12}) == pool.number("12"));
  CHECK(pool.number("12") != pool.string("12"));
  CHECK(pool.boolean(true) != pool.string("true"));
  CHECK(pool.array({}) != pool.object({}));
  CHECK(pool.string(std::string_view("a\0b", 3)) != pool.string(std::string_view("a\0c", 3)));
}

TEST_CASE("An object's members are sorted, the last of a key stands, and nulls go") {
  ValuePool pool;
  std::vector<Member> members{{pool.string("b"), pool.number("1")},
                              {pool.string("c"), pool.number("2")},
                              {pool.string("a"), pool.number("3")},
                              {pool.string("b"), pool.number("4")},
                              {pool.string("c"), {}}};
  CHECK(document::to_json(pool.object(members)) == R"({"a":3,"b":4})");
}

TEST_CASE("Values keep their address and dense id as the pool grows") {
  ValuePool pool;
  std::vector<Value> values;
  for (int64_t i = 0; i < 10'000; ++i) values.push_back(pool.number(i));
  size_t unchanged = 0;
  for (int64_t i = 0; i < 10'000; ++i) unchanged += pool.number(i) == values[i] && values[i].id() == i + 1 ? 1 : 0;
  CHECK(unchanged == values.size());
  CHECK(pool.id_end() == 10'001);
}

TEST_CASE("with sets, replaces and removes a member") {
  ValuePool pool;
  const Value object = document::parse(pool, "a: {b: 1, c: 2}", "in");
  CHECK(document::to_json(pool.with(object, {"a", "b"}, pool.string("x"))) == R"({"a":{"b":"x","c":2}})");
  CHECK(document::to_json(pool.with(object, {"a", "b"}, {})) == R"({"a":{"c":2}})");
  CHECK(document::to_json(pool.with({}, {"x", "y"}, pool.boolean(true))) == R"({"x":{"y":true}})");
  CHECK(pool.with(object, {"x", "y"}, {}) == object);
}

TEST_CASE("A copy belongs to its new pool") {
  constexpr std::string_view text = "a: [1, x, ~, {b: true}]";
  ValuePool pool;
  Value copy;
  {
    ValuePool other;
    copy = pool.copy(document::parse(other, text, "in"));
  }
  CHECK(copy == document::parse(pool, text, "in"));
}

}  // namespace
}  // namespace hoist::model
