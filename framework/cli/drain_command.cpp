#include <iostream>

#include "cli/report_flag.hpp"
#include "cli/workspace.hpp"
#include "model/input_error.hpp"
#include "offline/select_nodes.hpp"
#include "report/drain.hpp"
#include "report/schedule_json.hpp"

namespace hoist::cli {
namespace {

class Drain final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"NODE", &names_, "The nodes to take away"});
    options.push_back({"-l,--selector", &selector_, "Or those with these labels, as for kubectl", "SELECTOR"});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe(options);
    output_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    if (names_.empty() == selector_.empty()) {
      throw model::InputError("say which nodes to drain: either by name, or with -l SELECTOR");
    }
    report_.check();
    Workspace workspace(profiles_, engine_.options());
    workspace.read(input_, offline::drain_interest());
    const std::vector<model::NodeSpec> nodes = workspace.input().snapshot.nodes;
    offline::Drain drain =
        offline::start_drain(workspace.pool(), workspace.input(),
                             names_.empty() ? offline::nodes_matching(workspace.pool(), nodes, selector_)
                                            : offline::nodes_named(nodes, names_));
    workspace.load();
    const offline::ScheduleResult result = workspace.schedule();
    offline::finish_drain(drain, result);
    if (report_.wanted()) {
      const offline::Occupancy occupancy = offline::occupancy(workspace.scheduler(), nodes, result.placements);
      report_.save(report::make_page(drain, result, nodes, occupancy));
    }

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) {
        report::write_members(json, result);
        report::write_members(json, drain);
      });
    } else {
      report::write_tables(std::cout, drain, result, output_.detail);
    }
    return result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  std::vector<std::string> names_;
  std::string selector_;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> drain_command() { return std::make_unique<Drain>(); }

}  // namespace hoist::cli
