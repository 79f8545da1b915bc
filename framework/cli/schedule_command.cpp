#include <iostream>

#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/save_flag.hpp"
#include "cli/workspace.hpp"
#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"

namespace hoist::cli {
namespace {

class Schedule final : public Command {
 public:
  void describe(Options& options) override {
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe(options);
    output_.describe(options);
    save_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    report_.check();
    Workspace workspace(profiles_, engine_.options());
    save_.prepare(workspace, input_.files);
    workspace.read(input_);
    workspace.load();
    const offline::ScheduleResult result = workspace.schedule();
    const auto returning = warn_of_returning_victims(workspace.input(), result);
    if (save_.wanted()) save_.save(workspace, result.placements, returning);
    if (report_.wanted()) {
      const auto& nodes = workspace.input().snapshot.nodes;
      report::Page page("schedule", report::outcome(result));
      page.add_run(result, nodes, offline::occupancy(workspace.scheduler(), nodes, result.placements));
      report_.save(std::move(page), workspace);
    }

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, result); });
    } else {
      report::write_tables(std::cout, result, output_.detail);
    }
    return result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  SaveFlag save_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> schedule_command() { return std::make_unique<Schedule>(); }

}  // namespace hoist::cli
