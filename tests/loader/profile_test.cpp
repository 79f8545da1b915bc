#include <hoist/abi.h>

#include "loader/load_profiles.hpp"
#include "scratch.hpp"

namespace hoist::loader::test {
namespace {

/// Loads profiles that can extend "base.json", which has Alpha and Beta.
struct Profiles {
  Profiles() {
    scratch.write("base.json", R"({"schedulerName": "base-scheduler", "plugins": [
      {"name": "Alpha", "library": "letters", "weight": 3, "args": {"b": {"x": 1}, "a": 1}, "disable": ["score"]},
      {"name": "Beta", "library": "letters"}]})");
  }

  std::vector<Profile> load_all(const std::vector<std::string>& sources) const {
    return load_profiles(sources, {{FIXTURE_DIR}});
  }
  Profile load(const std::string& text) const { return load_all({scratch.write("mine.json", text)}).at(0); }
  Profile extend(const std::string& plugins) const {
    return load(R"({"extends": "base.json", "plugins": [)" + plugins + "]}");
  }
  std::string order(const std::string& plugins) const {
    std::string names;
    for (const PluginConfig& plugin : extend(plugins).plugins) names += plugin.name + " ";
    return names;
  }

  Scratch scratch;
};

}  // namespace

TEST_CASE_METHOD(Profiles, "a profile inherits plugins and their settings, but no names") {
  const Profile profile = extend("");
  CHECK(profile.name == "mine");
  CHECK(profile.scheduler_name == "mine");
  REQUIRE(profile.files.size() == 2);
  CHECK(profile.files[0].filename() == "mine.json");
  CHECK(profile.files[1].filename() == "base.json");
  CHECK(profile.plugins.at(0).weight == 3);
  CHECK(profile.plugins.at(0).args == R"({"a":1,"b":{"x":1}})");
  CHECK(profile.plugins.at(0).disabled.contains(HOIST_SCORE));
  CHECK(profile.plugins.at(1).args == "{}");
}

TEST_CASE_METHOD(Profiles, "an entry changes only what it names, and replaces an argument whole") {
  const PluginConfig alpha = extend(R"({"name": "Alpha", "args": {"b": {"y": 2}}, "disable": []})").plugins.at(0);
  CHECK(alpha.weight == 3);
  CHECK(alpha.args == R"({"a":1,"b":{"y":2}})");
  CHECK(alpha.disabled.empty());
}

TEST_CASE_METHOD(Profiles, "a new plugin goes last, unless it says where") {
  CHECK(order(R"({"name": "Gamma", "library": "letters"})") == "Alpha Beta Gamma ");
  CHECK(order(R"({"name": "Gamma", "library": "letters", "before": "Alpha"})") == "Gamma Alpha Beta ");
  CHECK(order(R"({"name": "Gamma", "library": "letters", "after": "Alpha"})") == "Alpha Gamma Beta ");
  CHECK(order(R"({"name": "Alpha", "after": "Beta"})") == "Beta Alpha ");
  CHECK(order(R"({"name": "Alpha", "weight": 2})") == "Alpha Beta ");
}

TEST_CASE_METHOD(Profiles, "a plugin that is not enabled is not loaded, and can come back in its place") {
  CHECK(order(R"({"name": "Alpha", "enabled": false, "library": "./absent.so"})") == "Beta ");
  scratch.write("middle.json", R"({"extends": "base.json", "plugins": [{"name": "Alpha", "enabled": false}]})");
  CHECK(load(R"({"extends": "middle.json", "plugins": [{"name": "Alpha"}]})").plugins.at(0).weight == 3);
}

TEST_CASE_METHOD(Profiles, "a library's path is relative to the file that names it") {
  const fs::path library = scratch.copy(fixture("version_two"), "team/libown.so");
  scratch.write("team/parent.yaml", "plugins: [{name: Versioned, library: ./libown.so}]");
  CHECK(load(R"({"extends": "team/parent.yaml"})").plugins.at(0).library == library);
}

TEST_CASE_METHOD(Profiles, "profiles share a library, even a private copy") {
  const std::vector<std::string> sources{scratch.write("a.json", R"({"extends": "base.json"})"),
                                         scratch.write("b.json", R"({"extends": "base.json"})")};
  const auto profiles = load_profiles(sources, {{FIXTURE_DIR}, true});
  CHECK(profiles.at(0).plugins.at(0).plugin == profiles.at(1).plugins.at(0).plugin);
  CHECK_THAT(refusal([&] { load_all({sources[0], sources[0]}); }), Contains("scheduler name \"a\" is already"));
}

TEST_CASE_METHOD(Profiles, "a bad entry is refused with its place and the cause") {
  const auto row = GENERATE(table<std::string, std::string>({
      {R"({"name": "Alpha", "wieght": 2})", R"(plugins[0]: unknown key "wieght"; did you mean "weight"?)"},
      {R"({"name": "Alhpa"})", R"(plugins[0].name: unknown plugin "Alhpa"; did you mean "Alpha"?)"},
      {R"({"name": "Alhpa", "enabled": false})", R"(plugins[0].name: unknown plugin "Alhpa")"},
      {R"({"name": "Gama", "library": "letters"})", "plugins[0] (Gama): library"},
      {R"({"library": "letters"})", "plugins[0].name: expected a name, found nothing"},
      {R"("Alpha")", R"(plugins[0]: expected an object, found "Alpha")"},
      {R"({"name": "Alpha", "weight": 0})", "plugins[0].weight: expected a whole number from 1 to 100000, found 0"},
      {R"({"name": "Alpha", "weight": 1.5})", "plugins[0].weight: expected a whole number"},
      {R"({"name": "Alpha", "enabled": "no"})", "plugins[0].enabled: expected true or false"},
      {R"({"name": "Alpha", "args": []})", "plugins[0].args: expected an object, found a list"},
      {R"({"name": "Alpha", "disable": ["scores"]})", R"(plugins[0].disable[0]: unknown extension point "scores")"},
      {R"({"name": "Alpha", "after": "Alpha"})", "plugins[0].after: no other plugin"},
      {R"({"name": "Alpha", "before": "Beta", "after": "Beta"})", R"(plugins[0]: give "before" or "after")"},
      {R"({"name": "Beta"}, {"name": "Beta"})", "plugins[1]: Beta is listed twice"},
  }));
  CHECK_THAT(refusal([&] { extend(std::get<0>(row)); }), Contains("mine.json: " + std::get<1>(row)));
}

TEST_CASE_METHOD(Profiles, "a bad profile is refused") {
  scratch.write("loop.json", R"({"extends": "./mine.json"})");
  CHECK_THAT(refusal([&] { load(R"({"extends": "loop.json"})"); }), Contains("mine.json would extend itself"));
  CHECK_THAT(refusal([&] { load(R"({"extends": "defualt"})"); }), Contains("did you mean \"default\"?"));
  CHECK_THAT(refusal([&] { load(R"({"extend": "default"})"); }), Contains("did you mean \"extends\"?"));
  CHECK_THAT(refusal([&] { load("{}"); }), Contains("has no plugins"));
  CHECK_THAT(refusal([&] { load("[]"); }), Contains("mine.json: expected an object"));
  CHECK_THAT(refusal([&] { load_all({"binpak"}); }), Contains("did you mean \"binpack\"?"));
}

}  // namespace hoist::loader::test
