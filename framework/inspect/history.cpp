#include "inspect/history.hpp"

#include <algorithm>

#include "engine/runtime/log.hpp"
#include "engine/scheduler.hpp"
#include "inspect/companions.hpp"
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

/// A scheduler with the subject in it, loaded with a specimen.
class Bench : private engine::Listener {
 public:
  Bench(const Subject& subject, const Specimen& specimen, engine::Options options)
      : pool_(subject.pool),
        scheduler_(pool_, profiles_around(subject.plugin, subject.plans_batches), std::move(options)) {
    for (const model::ObjectSpec& object : specimen.cluster.objects) set(object);
    for (const model::NodeSpec& node : specimen.cluster.nodes) set(node);
    for (const model::PodSpec& pod : specimen.cluster.pods) scheduler_.add_pod(pod);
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
  void settle() {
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
  History(const Subject& subject, const Specimen& specimen, const engine::Options& options)
      : pool_(subject.pool),
        specimen_(specimen),
        nodes_(specimen.cluster.nodes),
        bench_(subject, specimen, options),
        scheduler_(bench_.scheduler()),
        dice_(specimen.seed),
        twist_dice_(specimen.seed) {}

  Transcript play(Twist twist) {
    constexpr size_t rounds = 12;
    constexpr size_t changes_in_round = 8;
    Transcript transcript;
    for (size_t round = 0; round <= rounds; ++round) {
      const std::string when = " after " + std::to_string(round * changes_in_round) + " changes";
      transcript.push_back({"for the pods that were scheduled" + when, bench_.take_outcomes()});
      for (const model::PodSpec& sample : specimen_.samples) transcript.push_back(ask(sample, when));
      for (size_t i = 0; round < rounds && i < changes_in_round; ++i) change();
      if (twist == Twist::undone_events) do_and_undo();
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

  /// Mostly to pods, sometimes to a node or another object.
  void change() {
    const model::NodeSpec& node = dice_.one_of(nodes_);
    const size_t kind = dice_.below(10);
    if (kind < 3) {
      model::PodSpec pod = bench_.replica(dice_.one_of(specimen_.samples));
      pod.node = node.name;
      scheduler_.add_pod(pod);
    } else if (kind < 5) {
      remove_pod_from(scheduler_.cluster().find_node(node.name));
    } else if (kind < 7) {
      for (int i = 0; i < 3; ++i) scheduler_.add_pod(bench_.replica(dice_.one_of(specimen_.samples)));
      bench_.settle();
    } else if (kind == 7) {
      return_absent_node();
      bench_.set(copy_node(pool_, dice_.one_of(nodes_), std::string(node.name.text())));
    } else if (kind == 8) {
      return_absent_node();
      if (nodes_.size() > 1) scheduler_.remove_node((absent_ = node)->name);
    } else if (!specimen_.cluster.objects.empty()) {
      model::ObjectSpec object = dice_.one_of(specimen_.cluster.objects);
      if (dice_.below(2) == 0) object.body = {};
      bench_.set(object);
    }
  }

  void remove_pod_from(NodeId node) {
    const size_t choice = dice_.below(1000);  // thrown in any case, so that later changes never depend on the plugin
    if (node == no_node) return;
    const auto pods = scheduler_.cluster().pods_on(node);
    if (!pods.empty()) scheduler_.remove_pod(pods[choice % pods.size()]);
  }

  /// At most one is away at a time, so each node keeps its id.
  void return_absent_node() {
    if (absent_) bench_.set(*absent_);
    absent_.reset();
  }

  void do_and_undo() {
    for (const model::PodSpec& sample : specimen_.samples) {
      for (const auto where : {&model::PodSpec::node, &model::PodSpec::nominated}) {
        model::PodSpec visitor = sample;
        visitor.*where = twist_dice_.one_of(nodes_).name;
        scheduler_.remove_pod(scheduler_.add_pod(visitor));
      }
    }

    const model::NodeSpec guest = copy_node(pool_, twist_dice_.one_of(nodes_), "(guest)");
    bench_.set(guest);
    scheduler_.remove_node(guest.name);

    model::PodSpec rehearsal = specimen_.samples.front();
    rehearsal.body = pool_.with(rehearsal.body, {"spec", "schedulerName"}, pool_.string(rehearsal_scheduler));
    ask(rehearsal, "");
  }

  model::ValuePool& pool_;
  const Specimen& specimen_;
  const std::vector<model::NodeSpec>& nodes_;
  Bench bench_;
  engine::Scheduler& scheduler_;
  Dice dice_;
  Dice twist_dice_;
  std::optional<model::NodeSpec> absent_;
};

engine::PluginStats stats_of(const engine::Scheduler& scheduler, const std::string& plugin) {
  const engine::Stats stats = scheduler.stats();
  return *std::ranges::find(stats.plugins, plugin, &engine::PluginStats::name);
}

}  // namespace

Transcript play_history(const Subject& subject, const Specimen& specimen, Twist twist) {
  engine::Options options = subject.options;
  options.cache = twist == Twist::cache;
  return History(subject, specimen, options).play(twist);
}

std::optional<Cost> measure_cost(const Subject& subject, Specimen specimen) {
  constexpr size_t fewest_nodes = 1024;  // with fewer, the cost of a call would hide that of a node
  auto& nodes = specimen.cluster.nodes;
  for (size_t i = 0; nodes.size() < fewest_nodes; ++i) {
    nodes.push_back(copy_node(subject.pool, nodes[i], "(copy " + std::to_string(i) + ")"));
  }
  engine::Options options = subject.options;
  options.cache = options.post_filter = false;
  options.time_plugins = true;
  Bench bench(subject, specimen, options);

  std::vector<double> costs;
  for (const model::PodSpec& sample : specimen.samples) {
    // The least of three leaves out compiling the shape, and most interruptions.
    std::optional<double> least;
    for (int i = 0; i < 3; ++i) {
      const engine::PluginStats before = stats_of(bench.scheduler(), subject.plugin.name);
      bench.scheduler().add_pod(bench.replica(sample));
      bench.settle();
      const engine::PluginStats after = stats_of(bench.scheduler(), subject.plugin.name);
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
