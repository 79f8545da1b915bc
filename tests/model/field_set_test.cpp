#include "model/field_set.hpp"

#include "catch.hpp"
#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::model {
namespace {

FieldSet fields_of(std::initializer_list<std::string_view> paths) {
  FieldSet fields;
  for (const std::string_view path : paths) fields.add(path);
  return fields;
}

std::string projected(const FieldSet& fields, std::string_view text) {
  ValuePool pool;
  return document::to_json(fields.project(pool, document::parse(pool, text, "in")));
}

TEST_CASE("A path is split at dots, except within brackets") {
  CHECK(split_path("metadata.labels[a.b/c].x") == std::vector<std::string_view>{"metadata", "labels", "a.b/c", "x"});
  for (const char* bad : {"", ".a", "a.", "a..b", "a[b", "a[]"}) CHECK_THROWS_AS(split_path(bad), InputError);
}

TEST_CASE("A projection passes through arrays and keeps their places") {
  CHECK(projected(fields_of({"c.image"}), "c: [{name: a}, {name: b, image: x}]\nd: 1") ==
        R"({"c":[{},{"image":"x"}]})");
}

TEST_CASE("A projection drops what it emptied, and keeps what was declared though empty") {
  CHECK(projected(fields_of({"a.b", "selector"}), "a: {c: 1}\nselector: {}") == R"({"selector":{}})");
}

TEST_CASE("A set covers what lies below its paths") {
  FieldSet fields = fields_of({"a.b", "c[d.e]"});
  CHECK(fields.covers(fields_of({"a.b.x"})));
  CHECK_FALSE(fields.covers(fields_of({"a"})));
  CHECK(fields.paths() == std::vector<std::string>{"a.b", "c[d.e]"});
  fields.merge(fields_of({"a"}));
  CHECK(fields.covers(fields_of({"a.z"})));
  CHECK(fields.paths() == std::vector<std::string>{"a", "c[d.e]"});
}

TEST_CASE("An interest covers another only with all of its kinds") {
  const Interest services{.objects = {{{"v1", "Service"}, fields_of({"spec.selector"})}}};
  Interest interest{.pod = fields_of({"spec"})};
  CHECK_FALSE(interest.covers(services));
  interest.merge(services);
  CHECK(interest.covers(services));
  CHECK_FALSE(services.covers(interest));
}

}  // namespace
}  // namespace hoist::model
