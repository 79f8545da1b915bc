#include "manifest/live_decoder.hpp"

#include "reading.hpp"

namespace hoist::manifest::test {
namespace {

struct Live {
  model::ValuePool pool;
  LiveDecoder decoder{pool, wide_interest()};
  model::Kind pods{"v1", "Pod"};
};

TEST_CASE_METHOD(Live, "One bad object of a page leaves the rest") {
  const ListPage page = decoder.page(R"({"kind": "PodList", "items": [
      {"metadata": {"name": "bad"}, "spec": {"tolerations": [{"operator": 7}]}},
      {"metadata": {"name": "placed"}, "spec": {"nodeName": "n1", "tolerations": [{"operator": "Near"}],
       "containers": [{"resources": {"requests": {"cpu": "2"}}}]}},
      {"metadata": {"name": "good", "namespace": "shop", "uid": "u", "resourceVersion": "5", "generation": 2},
       "spec": {"priority": 3}, "status": {"phase": "Pending", "conditions": [
         {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "full"}]}}, 7],
      "metadata": {"resourceVersion": "9", "continue": "more"}})",
                                     pods);
  CHECK(page.resource_version == "9");
  CHECK(page.continue_token == "more");
  REQUIRE(page.items.size() == 4);
  CHECK_THAT(page.items[0].error, Contains("Pod default/bad: spec.tolerations[0].operator"));
  CHECK_FALSE(std::get<model::PodSpec>(page.items[0].spec).body["spec"]["tolerations"]);
  CHECK(std::get<model::PodSpec>(page.items[1].spec).body["requests"]["cpu"].text() == "2000");
  const LiveObject& good = page.items[2];
  CHECK(Names{good.error, good.uid, good.resource_version, good.phase, good.scheduled.message} ==
        Names{"", "u", "5", "Pending", "full"});
  CHECK(good.generation == 2);
  CHECK(std::get<model::PodSpec>(good.spec).priority == 3);
  CHECK_FALSE(page.items[3].error.empty());
}

TEST_CASE_METHOD(Live, "What a newer server admits is no error, and gets one warning") {
  const ListPage page = decoder.page(R"({"kind": "PodList", "items": [
      {"metadata": {"name": "a"}, "spec": {"tolerations": [{"key": "k", "operator": "Near"}], "gravity": 1}},
      {"metadata": {"name": "b"}, "spec": {"tolerations": [{"key": "k", "operator": "Near"}], "gravity": 2}}]})",
                                     pods);
  CHECK(page.items.at(0).error.empty());
  CHECK(page.items[0].warnings.size() == 2);
  CHECK(page.items.at(1).warnings.empty());
}

TEST_CASE_METHOD(Live, "What is not a list is not taken for an empty one") {
  for (const char* text : {"", "{\"items\": [", R"({"kind": "Status"})", "Bad Gateway", R"({"items": 1})"}) {
    CHECK_THROWS_WITH(decoder.page(text, pods), Contains("the API server's answer about Pod"));
  }
  CHECK(decoder.page(R"({"kind": "PodList", "items": null})", pods).items.empty());
}

TEST_CASE_METHOD(Live, "JSON that only an API server takes costs no object") {
  std::string wide = "[0";
  for (int i = 0; i < 2'100'000; ++i) wide += ",0";
  const std::string deep = std::string(9'000, '[') + R"("]\"")" + std::string(9'000, ']');
  for (const std::string& odd : Names{deep, wide + "]", "1e999", R"("\ud800")", "{\"\xFF\": 1}"}) {
    const std::string pod = R"({"metadata": {"managedFields": [)" + odd + R"(], "name": "odd"},
        "spec": {"nodeName": "n1", "containers": [{"resources": {"requests": {"cpu": "2"}}}]}})";
    const ListPage page = decoder.page(R"({"items": [)" + pod + R"(, {"metadata": {"name": "next"}}]})", pods);
    REQUIRE(page.items.size() == 2);
    for (const LiveObject& read :
         {page.items[0], decoder.event(R"({"type": "ADDED", "object": )" + pod + "}", pods).object}) {
      CHECK(read.error.empty());
      CHECK(std::get<model::PodSpec>(read.spec).body["requests"]["cpu"].text() == "2000");
    }
  }
}

TEST_CASE_METHOD(Live, "Watch events") {
  const WatchEvent deleted =
      decoder.event(R"({"type": "DELETED", "object": {"metadata": {"name": "s"}, "spec": {"selector": {"a": "b"}}}})",
                    {"v1", "Service"});
  CHECK(deleted.type == WatchEvent::Type::deleted);
  CHECK(to_json(std::get<model::ObjectSpec>(deleted.object.spec).body) == R"({"spec":{"selector":{"a":"b"}}})");
  const WatchEvent bookmark =
      decoder.event(R"({"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "7"}}})", pods);
  CHECK(bookmark.type == WatchEvent::Type::bookmark);
  CHECK(bookmark.object.resource_version == "7");
  CHECK(decoder.event(R"({"type": "ERROR", "object": {"code": 410}})", pods).code == 410);
  CHECK_THROWS_WITH(decoder.event(R"({"type": "MOVED"})", pods), Contains("not a type of event"));
}

}  // namespace
}  // namespace hoist::manifest::test
