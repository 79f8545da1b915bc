#include <iostream>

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
  }

  ExitStatus run() override {
    Workspace workspace(profiles_, engine_.options());
    workspace.read(input_);
    workspace.load();
    const offline::ScheduleResult result = workspace.schedule();

    if (output_.json()) {
      report::JsonWriter json(std::cout);
      json.object([&] {
        report::write_members(json, result);
        workspace.write_notes(json);
      });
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
};

}  // namespace

std::unique_ptr<Command> schedule_command() { return std::make_unique<Schedule>(); }

}  // namespace hoist::cli
