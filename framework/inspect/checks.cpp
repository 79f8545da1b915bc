#include "inspect/checks.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <hoist/suggest.hpp>

#include "inspect/child_process.hpp"
#include "inspect/declared_paths.hpp"
#include "inspect/exports.hpp"
#include "inspect/history.hpp"
#include "loader/installation.hpp"
#include "model/input_error.hpp"

namespace hoist::inspect {
namespace {

using std::to_string;

Result check_abi(const loader::Library& library) {
  const std::string version = "built for ABI " + to_string(HOIST_ABI_MAJOR) + '.' + to_string(library.abi_minor);
  if (library.abi_minor <= HOIST_ABI_MINOR) return {Status::passed, version};
  return {Status::warning, version + ", which is newer than this hoist: it runs without what was added since"};
}

Result check_symbols(const std::filesystem::path& library) {
  std::vector<std::string> others = exported_symbols(library);
  std::erase(others, HOIST_ENTRY_SYMBOL);
  if (others.empty()) return {Status::passed, "it exports only " HOIST_ENTRY_SYMBOL};
  return {Status::failed, "it also exports " + others.front() +
                              (others.size() > 1 ? " and " + to_string(others.size() - 1) + " more" : "") +
                              "; build with hoist_add_plugin, or with the flags of `pkg-config --cflags --libs hoist`"};
}

/// The checks that run one plugin. Most play the same histories twice, with one variation, and compare the answers.
class PluginChecks {
 public:
  PluginChecks(PluginUnderTest tested, const PluginInfo& info, std::vector<TestCluster> test_clusters)
      : tested_(std::move(tested)), info_(info), test_clusters_(std::move(test_clusters)) {}

  void run(const Checker& checker, double most_ns_per_node) {
    const auto check = [&](const char* name, const std::function<Result()>& body) {
      return checker.run(tested_.plugin.name, name, body) != Status::failed;
    };
    if (!check("answers", [&] { return answers(); })) return;
    // Two runs in which the plugin decides nothing agree, whatever is wrong with the plugin.
    const auto if_it_acted = [this](const Result& result) {
      if (acted_ || result.status != Status::passed) return result;
      return Result{Status::skipped, "the plugin decided nothing on these clusters"};
    };
    const bool repeats = check("determinism", [&] { return if_it_acted(determinism()); });
    const Result not_repeatable{Status::skipped, "it needs answers that repeat"};
    check("undo", [&] { return repeats ? if_it_acted(undo()) : not_repeatable; });
    check("caching", [&] { return repeats ? if_it_acted(caching()) : not_repeatable; });
    check("cost", [&] { return cost(most_ns_per_node); });
  }

 private:
  /// What the plugin did, counted in attempts.
  struct Counts {
    size_t pods = 0;
    size_t refusals = 0;
    size_t rankings = 0;
    size_t evictions = 0;
    size_t errors = 0;
    std::string first_error;
  };

  void count(const Transcript& transcript, Counts& counts) const {
    const std::string& name = tested_.plugin.name;
    for (const Answer& answer : transcript) {
      const bool error = answer.outcome.starts_with("plugin " + name + " failed: ");
      if (error && counts.errors++ == 0) counts.first_error = answer.question + ", " + answer.outcome;
      counts.pods += error || !answer.feasible.empty() || !answer.rejected.empty();
      counts.refusals += std::ranges::count(answer.rejected, name, &engine::Reason::plugin) > 0;
      counts.evictions += answer.evicts;
      counts.rankings += std::ranges::adjacent_find(answer.scores, std::not_equal_to()) != answer.scores.end();
    }
  }

  Result answers() {
    Counts counts;
    bool always_errs = true;  // made-up values of the wrong type cause errors on some clusters, and are no fault
    for (const TestCluster& test_cluster : test_clusters_) {
      const size_t errors_before = counts.errors;
      count(plain_.emplace_back(play_history(tested_, test_cluster, Variation::none)), counts);
      always_errs = always_errs && counts.errors > errors_before;
    }
    const auto shapes_runs = [](const std::string& point) {
      return point == "order" || point == "batch" || point == "placement" || point == "commit" || point == "choice";
    };
    acted_ = counts.refusals + counts.rankings + counts.evictions > 0 || std::ranges::any_of(info_.points, shapes_runs);
    if (always_errs) {
      return {counts.errors == counts.pods ? Status::failed : Status::warning,
              "it failed in " + to_string(counts.errors) + " of " + to_string(counts.pods) + " attempts, first " +
                  counts.first_error};
    }
    const auto decides = [](const std::string& point) {
      return point == "preFilter" || point == "filter" || point == "score" || point == "commit";
    };
    if (counts.refusals + counts.rankings == 0 && std::ranges::any_of(info_.points, decides)) {
      return {Status::warning, "it never refused or preferred a node; give a cluster on which it does, with -f"};
    }
    return {Status::passed, "in " + to_string(counts.pods) + " attempts: " + to_string(counts.refusals) +
                                " with refusals, " + to_string(counts.rankings) + " with preferences, " +
                                to_string(counts.evictions) + " with victims"};
  }

  std::optional<Difference> differs_with(Variation variation) const {
    for (size_t i = 0; i < test_clusters_.size(); ++i) {
      const Transcript varied = play_history(tested_, test_clusters_[i], variation);
      if (auto found = first_difference(plain_[i], varied, test_clusters_[i].snapshot.nodes)) return found;
    }
    return std::nullopt;
  }

  static Result failure(const Difference& difference, const std::string& but) {
    return {Status::failed,
            difference.question + ", " + difference.first + ", but " + but + " it " + difference.second};
  }

  Result determinism() const {
    if (const auto difference = differs_with(Variation::none)) return failure(*difference, "in a second run");
    return {Status::passed, "a second run answers the same"};
  }

  Result undo() const {
    if (const auto difference = differs_with(Variation::undone_events)) {
      return failure(*difference, "after events that were undone");
    }
    return {Status::passed, "pods, reservations, nodes and trials that are undone leave no trace"};
  }

  Result caching() const {
    std::string declared;
    for (const std::string& line : info_.cache_dependencies) declared.append(declared.empty() ? "" : ", ").append(line);
    if (declared.empty()) return {Status::skipped, "it lets the host cache nothing"};
    const auto difference = differs_with(Variation::cache);
    if (!difference) return {Status::passed, declared};
    Result result = failure(*difference, "from the cache");
    result.detail = "it claims that " + declared + "; " + result.detail;
    return result;
  }

  Result cost(double most_ns_per_node) const {
    std::optional<Cost> cost;
    for (size_t i = 0; !cost && i < test_clusters_.size(); ++i) cost = measure_cost(tested_, test_clusters_[i]);
    if (!cost) return {Status::skipped, "no pod needed a Filter or Score of it"};
    const auto ns = [](double time) {
      const int64_t tenths = std::llround(time * 10);
      return to_string(tenths / 10) + '.' + to_string(tenths % 10) + " ns";
    };
    const std::string figures = ns(cost->median_ns) + " a node for the median pod and " + ns(cost->most_ns) +
                                " for the dearest, uncached, on " + to_string(cost->nodes) + " nodes";
    if (cost->median_ns <= most_ns_per_node) return {Status::passed, figures};
    return {Status::failed, figures + "; the limit is " + ns(most_ns_per_node)};
  }

  PluginUnderTest tested_;
  const PluginInfo& info_;
  std::vector<TestCluster> test_clusters_;
  bool acted_ = false;
  std::vector<Transcript> plain_;  ///< one for each test cluster
};

std::vector<loader::PluginConfig> choose_plugins(const CheckPlan& plan, const loader::Library& library) {
  std::vector<loader::PluginConfig> plugins = plugins_of(library);
  std::vector<std::string> names;
  for (const loader::PluginConfig& plugin : plugins) names.push_back(plugin.name);
  for (const std::string& name : plan.plugins) {
    if (std::ranges::count(names, name) > 0) continue;
    throw model::InputError("library " + plan.library.string() + " has no plugin \"" + name + '"' +
                            suggest(name, names));
  }
  if (!plan.plugins.empty()) {
    std::erase_if(plugins, [&](const auto& plugin) { return std::ranges::count(plan.plugins, plugin.name) == 0; });
  }

  std::map<std::string, std::string> args;
  for (const loader::Profile& profile : plan.load_profiles()) {
    for (const loader::PluginConfig& entry : profile.plugins) args.emplace(entry.name, entry.args);
  }
  for (loader::PluginConfig& plugin : plugins) {
    if (args.contains(plugin.name)) plugin.args = args[plugin.name];
  }
  return plugins;
}

model::Snapshot read_cluster(const CheckPlan& plan, model::ValuePool& pool, const model::Interest& interest) {
  manifest::Reader reader(pool, interest);
  if (plan.feed) {
    plan.feed(reader, interest);
  } else {
    reader.add_path(loader::bundled_data_dir() / "check-cluster.yaml");
  }
  model::Snapshot snapshot = reader.finish().snapshot;
  if (snapshot.pods.empty()) throw model::InputError("the input has no pod to ask the plugins about");
  return snapshot;
}

void check_plugins(const CheckPlan& plan, const loader::Library& library, const Checker& checker) {
  model::ValuePool pool;
  engine::Options options;
  plan.read_inputs(pool, options);

  std::vector<std::pair<loader::PluginConfig, PluginInfo>> started;
  model::Interest interest;
  for (const loader::PluginConfig& plugin : choose_plugins(plan, library)) {
    checker.run(plugin.name, "start", [&]() -> Result {
      const PluginInfo info = describe_plugin(pool, plugin, options);
      if (!info.has_extension_point) {
        return {Status::failed, "it has no extension point, so it has no effect; check the names of its members"};
      }
      interest.merge(started.emplace_back(plugin, info).second.interest);
      if (const auto paths = impossible_paths(info.interest); !paths.empty())
        return {Status::warning, "it " + paths.front()};
      return {Status::passed, plugin.args == "{}" ? "with no arguments" : "with the arguments " + plugin.args};
    });
  }

  const model::Snapshot cluster = read_cluster(plan, pool, interest);
  for (const auto& entry : started) {
    const PluginInfo& found = entry.second;
    PluginUnderTest tested{pool, entry.first, options, std::ranges::count(found.points, "placement") > 0};
    std::erase_if(tested.options.inputs, [&](const auto& input) { return !found.inputs.contains(input.first); });
    std::vector<TestCluster> test_clusters;
    for (unsigned seed = 0; seed < 3; ++seed) {
      test_clusters.push_back(plan.feed ? test_cluster_from(cluster, seed)
                                        : generate_test_cluster(pool, cluster, found, seed));
    }
    PluginChecks(std::move(tested), found, std::move(test_clusters)).run(checker, plan.most_ns_per_node);
  }
}

/// Lists the checks that an earlier failure kept from running.
void add_skipped(std::vector<Finding>& findings) {
  std::set<std::string> subjects;
  for (const Finding& finding : findings) subjects.insert(finding.plugin);
  for (const std::string& plugin : subjects) {
    using Names = std::vector<const char*>;
    for (const char* check :
         plugin.empty() ? Names{"symbols"} : Names{"answers", "determinism", "undo", "caching", "cost"}) {
      const auto is_it = [&](const Finding& finding) { return finding.plugin == plugin && finding.check == check; };
      if (std::ranges::none_of(findings, is_it))
        findings.push_back({plugin, check, {Status::skipped, "an earlier check failed"}});
    }
  }
}

}  // namespace

std::vector<Finding> check_library(const CheckPlan& plan) {
  std::vector<Finding> findings = run_in_child(plan.timeout_seconds, [&](const Checker& checker) {
    // Made-up pods on nodes that the plugin never chose provoke warnings by the thousand.
    if (spdlog::get_level() != spdlog::level::debug) spdlog::set_level(spdlog::level::off);
    loader::Library library;
    const auto load = [&] { return check_abi(library = loader::open_library(plan.library)); };
    if (checker.run("", "abi", load) == Status::failed) return;
    checker.run("", "symbols", [&] { return check_symbols(plan.library); });
    check_plugins(plan, library, checker);
  });
  add_skipped(findings);
  std::ranges::stable_sort(findings, {}, &Finding::plugin);
  return findings;
}

}  // namespace hoist::inspect
