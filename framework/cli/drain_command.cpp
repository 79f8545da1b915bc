#include <iostream>

#include "cli/logging.hpp"
#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/save_flag.hpp"
#include "model/input_error.hpp"
#include "offline/select_nodes.hpp"
#include "report/drain.hpp"
#include "report/outages.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

void warn_of_manifests(std::span<const manifest::Replica> left_out) {
  std::vector<engine::PodName> names;
  for (const manifest::Replica& replica : left_out) {
    if (replica.facts.from_manifest) names.push_back({no_pod, replica.pod.space, replica.pod.name});
  }
  if (names.empty()) return;
  log_warning(
      "left out " + report::counted(names.size(), "pod") + " that manifests would add (" +
      report::pod_listing(names, {}) +
      "); to deploy them first, run `hoist rollout` or `hoist schedule` with --save, and drain the saved cluster");
}

class Drain final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"NODE", &names_, "The nodes to take away"});
    options.push_back({"-l,--selector", &selector_, "Or those with these labels, as for kubectl", "SELECTOR"});
    options.push_back({"--outage", &outage_, "The nodes fail: they stay, unreachable, and budgets do not apply"});
    options.push_back(
        {"--each", &each_, "Try an outage of each value of this label, or of each `zone` or `node`", "LABEL"});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe(options);
    output_.describe(options);
    save_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    if (names_.empty() == selector_.empty() && (each_.empty() || !names_.empty())) {
      throw model::InputError("say which nodes to drain: either by name, or with -l SELECTOR, or --each LABEL");
    }
    if (!each_.empty() && save_.wanted()) throw model::InputError("--save needs one outcome, and --each has many");
    report_.check();
    Workspace workspace(profiles_, engine_.options());
    save_.prepare(workspace, input_.files);
    workspace.read(input_, offline::drain_interest());
    const std::vector<Value> nodes = select_nodes(workspace);
    left_out_ = offline::take_pending(workspace.input());
    std::vector<manifest::Replica> not_running = workspace.input().refused;
    not_running.insert(not_running.begin(), left_out_.begin(), left_out_.end());
    warn_of_manifests(not_running);
    workspace.load();
    offline::Simulation simulation(workspace.scheduler(), workspace.pool(), workspace.input());
    simulation.mark();
    return each_.empty() ? drain(workspace, simulation, nodes) : try_each(workspace, simulation, nodes);
  }

 private:
  std::vector<Value> select_nodes(Workspace& workspace) const {
    const std::vector<model::NodeSpec>& nodes = workspace.input().snapshot.nodes;
    if (!names_.empty()) return offline::nodes_named(nodes, names_);
    if (!selector_.empty()) return offline::nodes_matching(workspace.pool(), nodes, selector_);
    std::vector<Value> all;
    for (const model::NodeSpec& node : nodes) all.push_back(node.name);
    return all;
  }

  static offline::Drain play(Workspace& workspace, offline::Simulation& simulation, const std::vector<Value>& nodes,
                             offline::Loss loss) {
    report::Progress progress("Scheduling", "pod");
    return offline::drain_nodes(simulation, workspace.input().snapshot.objects, nodes, loss,
                                [&](size_t done, size_t total) { progress.update(done, total); });
  }

  ExitStatus drain(Workspace& workspace, offline::Simulation& simulation, const std::vector<Value>& lost) {
    const std::vector<model::NodeSpec>& nodes = workspace.input().snapshot.nodes;
    offline::Drain drain = play(workspace, simulation, lost, outage_ ? offline::Loss::outage : offline::Loss::removed);
    drain.already_pending = left_out_.size();
    drain.result.load_seconds = workspace.load_seconds();
    warn_of_gangs(simulation, drain.result);
    if (save_.wanted()) {
      std::vector<model::PodSpec> pending;
      for (const manifest::Replica& replica : left_out_) pending.push_back(replica.pod);
      save_.save(workspace, drain.result.placements, pending);
    }
    const offline::Occupancy occupancy = report_.wanted()
                                             ? offline::occupancy(workspace.scheduler(), nodes, drain.result.placements)
                                             : offline::Occupancy{};
    if (!outage_ && drain.displaced > 0) {
      simulation.roll_back();
      warn_if_cordoning_differs(drain.result, play(workspace, simulation, lost, offline::Loss::cordoned).result);
    }

    if (report_.wanted()) report_.save(report::make_page(drain, nodes, occupancy), workspace);
    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, drain); });
    } else {
      report::write_tables(std::cout, drain, output_.detail);
    }
    return drain.result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

  ExitStatus try_each(Workspace& workspace, offline::Simulation& simulation, const std::vector<Value>& selected) {
    const manifest::Input& input = workspace.input();
    const auto groups = offline::nodes_by_label(input.snapshot.nodes, selected, each_);
    size_t without_label = selected.size();
    for (const auto& [value, nodes] : groups) without_label -= nodes.size();
    if (without_label > 0)
      log_warning("--each: no outage is tried for " + report::counted(without_label, "node") + " without the label " +
                  each_);
    for (size_t i = 0; i < input.facts.size(); ++i) {
      if (warn_of_gang(workspace.scheduler().interest(), input.snapshot.pods[i], input.facts[i])) break;
    }

    std::optional<report::Progress> progress(std::in_place, "Trying", "outage");
    const auto scenarios =
        offline::try_outages(simulation, groups, [&](size_t done, size_t total) { progress->update(done, total); });
    progress.reset();

    if (report_.wanted()) {
      const auto& nodes = input.snapshot.nodes;
      report_.save(report::make_page(scenarios, nodes, offline::occupancy(workspace.scheduler(), nodes, {})),
                   workspace);
    }
    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) {
        report::write_members(json, scenarios);
        json.key("already_pending").value(left_out_.size());
      });
    } else {
      report::write_tables(std::cout, scenarios, output_.detail);
    }
    return scenarios.front().drain.result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

  std::vector<std::string> names_;
  std::string selector_;
  bool outage_ = false;
  std::string each_;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  SaveFlag save_;
  ReportFlag report_;
  std::vector<manifest::Replica> left_out_;
};

}  // namespace

std::unique_ptr<Command> drain_command() { return std::make_unique<Drain>(); }

}  // namespace hoist::cli
