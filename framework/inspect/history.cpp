#include "inspect/history.hpp"

#include <algorithm>

#include "engine/runtime/log.hpp"
#include "engine/scheduler.hpp"
#include "inspect/test_profiles.hpp"
#include "model/cluster.hpp"
#include "model/input_error.hpp"

namespace hoist::inspect {
namespace {

std::string describe(const engine::Placement& placement) {
  std::string text = placement.pod.text() + " on " + std::string(placement.node.text());
  for (const engine::PodName& victim : placement.victims) text += ", evicting " + victim.text();
  for (const auto& [key, value] : placement.annotations) text.append(", ").append(key).append("=").append(value);
  return text;
}

/// A scheduler that runs the plugin under test on a test cluster.
class TestScheduler : private engine::Listener {
 public:
  TestScheduler(const PluginUnderTest& tested, const TestCluster& test_cluster, engine::Options options)
      : pool_(tested.pool), scheduler_(pool_, test_profiles(tested.plugin, tested.plans_batches), std::move(options)) {
    for (const model::ObjectSpec& object : test_cluster.snapshot.objects) set(object);
    for (const model::NodeSpec& node : test_cluster.snapshot.nodes) set(node);
    for (const model::PodSpec& pod : test_cluster.snapshot.pods) scheduler_.add_pod(pod);
  }

  engine::Scheduler& scheduler() { return scheduler_; }

  /// A plugin may object to a made-up value. The change is made all the same, as on a live cluster.
  template <class Spec>
  void set(const Spec& spec) try {
    if constexpr (std::is_same_v<Spec, model::NodeSpec>) {
      scheduler_.set_node(spec);
    } else if (spec.body) {
      scheduler_.set_object(spec);
    } else {
      scheduler_.remove_object(spec);
    }
  } catch (const model::InputError& objection) {
    engine::write_log(HOIST_LOG_DEBUG, objection.what());
  }

  /// A new pod like `sample`.
  model::PodSpec replica(model::PodSpec sample) {
    sample.name = pool_.string(std::string(sample.name.text()) + "-" + std::to_string(replicas_++));
    return sample;
  }

  /// Places the pending pods that fit, and drops the others.
  void schedule_pending() {
    scheduler_.run(*this);
    for (const PodId pod : scheduler_.pending()) scheduler_.remove_pod(pod);
  }

  /// The placements since this was last called.
  std::string take_outcomes() { return std::exchange(outcomes_, {}); }

 private:
  void placed(engine::Placement&& placement) override { outcomes_.append(describe(placement)).append("; "); }

  model::ValuePool& pool_;
  engine::Scheduler scheduler_;
  size_t replicas_ = 0;
  std::string outcomes_;
};

class History {
 public:
  History(const PluginUnderTest& tested, const TestCluster& test_cluster, const engine::Options& options)
      : pool_(tested.pool),
        test_cluster_(test_cluster),
        nodes_(test_cluster.snapshot.nodes),
        harness_(tested, test_cluster, options),
        scheduler_(harness_.scheduler()),
        random_(test_cluster.seed),
        undo_random_(test_cluster.seed) {}

  Transcript play(Variation variation) {
    constexpr size_t rounds = 12;
    constexpr size_t changes_in_round = 8;
    Transcript transcript;
    for (size_t round = 0; round <= rounds; ++round) {
      const std::string when = " after " + std::to_string(round * changes_in_round) + " changes";
      transcript.push_back({"for the pods that were scheduled" + when, harness_.take_outcomes()});
      for (const model::PodSpec& sample : test_cluster_.samples) transcript.push_back(ask(sample, when));
      for (size_t i = 0; round < rounds && i < changes_in_round; ++i) change();
      if (variation == Variation::undone_events) do_and_undo();
    }
    return transcript;
  }

 private:
  Answer ask(const model::PodSpec& sample, const std::string& when) {
    const PodId pod = scheduler_.add_pod(sample);
    engine::Explanation said = scheduler_.explain(pod);
    scheduler_.remove_pod(pod);
    return {"for pod " + said.pod.text() + when,
            said.preemption ? describe(*said.preemption) : said.message,
            std::move(said.feasible),
            said.scores.empty() ? std::vector<int32_t>() : std::move(said.scores[0].scores),
            std::move(said.rejected),
            said.preemption.has_value()};
  }

  /// Makes one random change: mostly to pods, sometimes to a node or another object.
  void change() {
    const model::NodeSpec& node = random_.one_of(nodes_);
    const size_t choice = random_.below(10);
    if (choice < 3) {
      model::PodSpec pod = harness_.replica(random_.one_of(test_cluster_.samples));
      pod.node = node.name;
      scheduler_.add_pod(pod);
    } else if (choice < 5) {
      remove_pod_from(scheduler_.cluster().find_node(node.name));
    } else if (choice < 7) {
      for (int i = 0; i < 3; ++i) scheduler_.add_pod(harness_.replica(random_.one_of(test_cluster_.samples)));
      harness_.schedule_pending();
    } else if (choice == 7) {
      return_absent_node();
      harness_.set(copy_node(pool_, random_.one_of(nodes_), std::string(node.name.text())));
    } else if (choice == 8) {
      return_absent_node();
      if (nodes_.size() > 1) scheduler_.remove_node((absent_ = node)->name);
    } else if (!test_cluster_.snapshot.objects.empty()) {
      model::ObjectSpec object = random_.one_of(test_cluster_.snapshot.objects);
      if (random_.below(2) == 0) object.body = {};
      harness_.set(object);
    }
  }

  void remove_pod_from(NodeId node) {
    const size_t choice = random_.below(1000);  // drawn in any case, so that later changes never depend on the plugin
    if (node == no_node) return;
    const auto pods = scheduler_.cluster().pods_on(node);
    if (!pods.empty()) scheduler_.remove_pod(pods[choice % pods.size()]);
  }

  /// At most one node is removed at a time, so each node keeps its id.
  void return_absent_node() {
    if (absent_) harness_.set(*absent_);
    absent_.reset();
  }

  void do_and_undo() {
    for (const model::PodSpec& sample : test_cluster_.samples) {
      for (const auto where : {&model::PodSpec::node, &model::PodSpec::nominated}) {
        model::PodSpec temporary = sample;
        temporary.*where = undo_random_.one_of(nodes_).name;
        scheduler_.remove_pod(scheduler_.add_pod(temporary));
      }
    }

    const model::NodeSpec extra = copy_node(pool_, undo_random_.one_of(nodes_), "(guest)");
    harness_.set(extra);
    scheduler_.remove_node(extra.name);

    model::PodSpec trials = test_cluster_.samples.front();
    trials.body = pool_.with(trials.body, {"spec", "schedulerName"}, pool_.string(trials_scheduler));
    ask(trials, "");
  }

  model::ValuePool& pool_;
  const TestCluster& test_cluster_;
  const std::vector<model::NodeSpec>& nodes_;
  TestScheduler harness_;
  engine::Scheduler& scheduler_;
  Random random_;
  Random undo_random_;
  std::optional<model::NodeSpec> absent_;
};

engine::PluginStats stats_of(const engine::Scheduler& scheduler, const std::string& plugin) {
  const engine::Stats stats = scheduler.stats();
  return *std::ranges::find(stats.plugins, plugin, &engine::PluginStats::name);
}

}  // namespace

Transcript play_history(const PluginUnderTest& tested, const TestCluster& test_cluster, Variation variation) {
  engine::Options options = tested.options;
  options.cache = variation == Variation::cache;
  return History(tested, test_cluster, options).play(variation);
}

std::optional<Cost> measure_cost(const PluginUnderTest& tested, TestCluster test_cluster) {
  constexpr size_t fewest_nodes = 1024;  // with fewer, the cost of a call would hide that of a node
  auto& nodes = test_cluster.snapshot.nodes;
  for (size_t i = 0; nodes.size() < fewest_nodes; ++i) {
    nodes.push_back(copy_node(tested.pool, nodes[i], "(copy " + std::to_string(i) + ")"));
  }
  engine::Options options = tested.options;
  options.cache = options.post_filter = false;
  options.time_plugins = true;
  TestScheduler harness(tested, test_cluster, options);

  std::vector<double> costs;
  for (const model::PodSpec& sample : test_cluster.samples) {
    // The least of three leaves out compiling the shape, and most interruptions.
    std::optional<double> least;
    for (int i = 0; i < 3; ++i) {
      const engine::PluginStats before = stats_of(harness.scheduler(), tested.plugin.name);
      harness.scheduler().add_pod(harness.replica(sample));
      harness.schedule_pending();
      const engine::PluginStats after = stats_of(harness.scheduler(), tested.plugin.name);
      if (after.filter_calls + after.score_calls == before.filter_calls + before.score_calls) continue;
      const double seconds = after.seconds - before.seconds;
      least = std::min(seconds, least.value_or(seconds));
    }
    if (least) costs.push_back(*least * 1e9 / static_cast<double>(nodes.size()));
  }
  if (costs.empty()) return std::nullopt;
  std::ranges::sort(costs);
  return Cost{nodes.size(), costs[costs.size() / 2], costs.back()};
}

}  // namespace hoist::inspect
