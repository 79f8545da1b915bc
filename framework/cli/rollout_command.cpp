#include <algorithm>
#include <iostream>

#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/save_flag.hpp"
#include "model/input_error.hpp"
#include "report/rollout.hpp"

namespace hoist::cli {
namespace {

class Rollout final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back(
        {"--apply", &to_apply_, "The manifests to apply: a file, a folder or -; may repeat", "FILE", true});
    options.push_back(
        {"-n,--namespace", &namespace_, "The namespace of the manifests to apply that name none", "NAME"});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
    save_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    std::vector<std::string> inputs = input_.files;
    inputs.insert(inputs.end(), to_apply_.begin(), to_apply_.end());
    if (std::ranges::count(inputs, "-") > 1)
      throw model::InputError("standard input can be read only once, but - is given twice");
    report_.check();
    Workspace workspace(profiles_, engine_.options());
    save_.prepare(workspace, inputs);
    workspace.read_to_apply(to_apply_, namespace_);
    workspace.read(input_);
    workspace.load();
    const offline::Rollout rollout = play(workspace);

    if (save_.wanted()) {
      std::vector<engine::Placement> placements = rollout.before.placements;
      placements.insert(placements.end(), rollout.result.placements.begin(), rollout.result.placements.end());
      save_.save(workspace, placements, {});
    }
    if (report_.wanted()) {
      const auto& nodes = workspace.input().snapshot.nodes;
      report_.save(report::make_page(rollout, nodes,
                                     offline::occupancy(workspace.scheduler(), nodes, rollout.result.placements)),
                   workspace);
    }
    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, rollout); });
    } else {
      report::write_tables(std::cout, rollout, output_.detail);
    }
    return rollout.succeeds() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  static offline::Rollout play(Workspace& workspace) {
    offline::Simulation simulation(workspace.scheduler(), workspace.pool(), workspace.input());
    report::Progress progress("Rolling out", "pod");
    offline::Rollout rollout = offline::play_rollout(simulation, workspace.reader(),
                                                     [&](size_t done, size_t total) { progress.update(done, total); });
    rollout.result.load_seconds = workspace.load_seconds();
    rollout.already_pending += workspace.input().refused.size();
    log_warnings(rollout.warnings);
    warn_of_gangs(simulation, rollout.result);
    return rollout;
  }

  std::vector<std::string> to_apply_;
  std::string namespace_ = "default";
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  SaveFlag save_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> rollout_command() { return std::make_unique<Rollout>(); }

}  // namespace hoist::cli
