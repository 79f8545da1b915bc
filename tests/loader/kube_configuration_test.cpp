#include <hoist/abi.h>

#include <algorithm>

#include "document/document.hpp"
#include "loader/load_profiles.hpp"
#include "loader/profile_reader.hpp"
#include "scratch.hpp"

namespace hoist::loader::test {
namespace {

struct KubeConfiguration {
  std::vector<ProfileSpec> read(const std::string& body) { return ProfileReader(pool).read(write(body)); }
  std::string write(const std::string& body) const {
    return scratch.write("kube.yaml",
                         "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n" + body);
  }
  void set_plugins(const std::string& sets) { plugins = read("profiles: [{plugins: " + sets + "}]").at(0).plugins; }

  const PluginSpec& plugin(const std::string& name) const {
    return plugins.at(std::ranges::find(plugins, name, &PluginSpec::name) - plugins.begin());
  }
  bool runs(const std::string& name, std::string_view point) const {
    return plugin(name).enabled && !plugin(name).disabled.contains(point);
  }
  std::vector<std::string> running(std::string_view point) const {
    std::vector<std::string> names;
    for (const PluginSpec& each : plugins) {
      if (runs(each.name, point)) names.push_back(each.name);
    }
    return names;
  }

  Scratch scratch;
  model::ValuePool pool;
  std::vector<PluginSpec> plugins;
};

using Names = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(KubeConfiguration, "without profiles there is one, with the defaults") {
  const auto profiles = read("leaderElection: {leaderElect: false}\npercentageOfNodesToScore: 10");
  REQUIRE(profiles.size() == 1);
  CHECK(profiles[0].scheduler_name == "default-scheduler");
  CHECK(profiles[0].plugins.size() == ProfileReader(pool).read("default").at(0).plugins.size());
}

TEST_CASE_METHOD(KubeConfiguration, "each profile has its own name and arguments") {
  const auto profiles = read(R"(profiles:
  - schedulerName: plain
  - schedulerName: packer
    pluginConfig:
      - name: NodeResourcesFit
        args: {apiVersion: kubescheduler.config.k8s.io/v1, kind: NodeResourcesFitArgs, ignoredResources: [a/b]})");
  REQUIRE(profiles.size() == 2);
  plugins = profiles[0].plugins;
  CHECK_FALSE(plugin("NodeResourcesFit").args);
  plugins = profiles[1].plugins;
  CHECK(profiles[1].name == "packer");
  CHECK(document::to_json(plugin("NodeResourcesFit").args) == R"({"ignoredResources":["a/b"]})");
}

TEST_CASE_METHOD(KubeConfiguration, "disabling a score leaves the filter and the other weights") {
  set_plugins("{score: {disabled: [{name: TaintToleration}], enabled: [{name: ImageLocality, weight: 5}]}}");
  CHECK(runs("TaintToleration", HOIST_FILTER));
  CHECK_FALSE(runs("TaintToleration", HOIST_SCORE));
  CHECK(plugin("ImageLocality").weight == 5);
  CHECK(plugin("NodeAffinity").weight == 2);
}

TEST_CASE_METHOD(KubeConfiguration, "a weight comes from score, else multiPoint, and is 1 if the entry has none") {
  set_plugins(R"({multiPoint: {enabled: [{name: NodeAffinity, weight: 7}, {name: InterPodAffinity, weight: 8}]},
                  score: {enabled: [{name: NodeAffinity, weight: 4}, {name: TaintToleration}]}})");
  CHECK(plugin("NodeAffinity").weight == 4);
  CHECK(plugin("InterPodAffinity").weight == 8);
  CHECK(plugin("TaintToleration").weight == 1);
}

TEST_CASE_METHOD(KubeConfiguration, "a star leaves only what is enabled") {
  set_plugins(R"({score: {disabled: [{name: "*"}], enabled: [{name: NodeResourcesFit}]}})");
  CHECK(running(HOIST_SCORE) == Names{"NodeResourcesFit"});
  CHECK(runs("NodeAffinity", HOIST_FILTER));

  set_plugins(R"({multiPoint: {disabled: [{name: "*"}],
                               enabled: [{name: NodePorts}, {name: PrioritySort}, {name: DefaultBinder}]},
                  filter: {enabled: [{name: TaintToleration}]}})");
  CHECK(running(HOIST_FILTER) == Names{"NodePorts", "PrioritySort", "TaintToleration"});
  CHECK(running(HOIST_SCORE) == Names{"NodePorts", "PrioritySort"});
  CHECK_FALSE(plugin("NodeAffinity").enabled);
}

TEST_CASE_METHOD(KubeConfiguration, "a plugin that kube-scheduler has retired may still be disabled") {
  set_plugins("{score: {disabled: [{name: SelectorSpread}, {name: ImageLocality}]}}");
  CHECK_FALSE(runs("ImageLocality", HOIST_SCORE));
}

TEST_CASE_METHOD(KubeConfiguration, "a filter that is named again runs first") {
  set_plugins("{filter: {enabled: [{name: InterPodAffinity}, {name: NodePorts}]}}");
  CHECK(running(HOIST_FILTER).at(0) == "InterPodAffinity");
  CHECK(running(HOIST_FILTER).at(1) == "NodePorts");
}

TEST_CASE_METHOD(KubeConfiguration, "scheduling gates follow preEnqueue, not preFilter") {
  set_plugins(R"({preFilter: {disabled: [{name: "*"}]}})");
  CHECK(running(HOIST_PRE_FILTER) == Names{"SchedulingGates", "PodGroupGate"});
  set_plugins("{preEnqueue: {disabled: [{name: SchedulingGates}]}}");
  CHECK_FALSE(runs("SchedulingGates", HOIST_PRE_FILTER));
}

TEST_CASE_METHOD(KubeConfiguration, "Coscheduling stands for gangs, in the order of priority") {
  set_plugins(R"({queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: "*"}]}})");
  CHECK(runs("Gangs", HOIST_PRE_FILTER));
  CHECK(runs("PrioritySort", HOIST_ORDER));
}

TEST_CASE_METHOD(KubeConfiguration, "a bad configuration is refused with its place and the cause") {
  const auto row = GENERATE(table<std::string, std::string>({
      {"extenders: [gpu-share]", "extenders[0]: expected an object"},
      {"profile: []", R"(unknown key "profile"; did you mean "profiles"?)"},
      {"profiles: [{plugins: {scores: {}}}]", R"(profiles[0].plugins: unknown key "scores")"},
      {"profiles: [{plugins: {bind: {disabled: [{name: NodePort}]}}}]",
       R"(profiles[0].plugins.bind.disabled[0].name: unknown plugin "NodePort"; did you mean "NodePorts"?)"},
      {"profiles: [{pluginConfig: [{name: Trimaran}]}]", "profiles[0].pluginConfig[0].name: unknown plugin"},
      {"profiles: [{pluginConfig: [{name: NodePorts}, {name: NodePorts}]}]",
       "profiles[0].pluginConfig[1]: NodePorts is configured twice"},
  }));
  CHECK_THAT(refusal([&] { load_profiles(std::vector{write(std::get<0>(row))}); }),
             Contains("kube.yaml: " + std::get<1>(row)));
}

}  // namespace hoist::loader::test
