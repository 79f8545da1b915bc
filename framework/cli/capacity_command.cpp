#include <iostream>

#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/workspace.hpp"
#include "report/capacity.hpp"

namespace hoist::cli {
namespace {

class Capacity final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"--pod", &pods_, "Pods or workloads, each of which is counted alone", "FILE", true});
    options.push_back(
        {.names = "--max", .target = &most_, .help = "Stop counting at this many", .value_name = "N", .least = 1});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    report_.check();
    Workspace workspace(profiles_, engine_.options());
    workspace.read(input_);
    count_each(workspace);
    if (report_.wanted())
      report_.save(report::make_page(capacities_, workspace.input().snapshot.nodes, filled_), workspace);

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, capacities_); });
    } else {
      report::write_tables(std::cout, capacities_);
    }
    return ExitStatus::ok;
  }

 private:
  /// Each with a scheduler of its own, so that no plugin remembers the one before.
  void count_each(Workspace& workspace) {
    manifest::Input& input = workspace.input();
    const manifest::Templates given = workspace.reader().read_templates(pods_);
    log_warnings(given.warnings);
    for (const manifest::Template& each : given.templates) {
      if (warn_of_gang(workspace.scheduler().interest(), each.pod, each.facts)) break;
    }
    input.snapshot.objects.insert(input.snapshot.objects.end(), given.objects.begin(), given.objects.end());
    engine::Options options = engine_.options();
    options.post_filter = false;
    profiles_.read_inputs(workspace.pool(), options);

    for (size_t i = 0; i < given.templates.size(); ++i) {
      report::Progress progress("Counting", "pod");
      engine::Scheduler scheduler(workspace.pool(), workspace.profiles(), options);
      scheduler.load(input.snapshot);
      capacities_.push_back(
          offline::measure_capacity(scheduler, workspace.reader(), given, i, most_,
                                    [&](size_t done, size_t total) { progress.update(done, total); }));
      if (report_.wanted()) {
        filled_.push_back(offline::occupancy(scheduler, input.snapshot.nodes, capacities_.back().placements));
      }
    }
    log_warnings(workspace.reader().take_warnings());
  }

  std::string pods_;
  unsigned most_ = 1'000'000;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  ReportFlag report_;
  std::vector<offline::Capacity> capacities_;
  std::vector<offline::Occupancy> filled_;
};

}  // namespace

std::unique_ptr<Command> capacity_command() { return std::make_unique<Capacity>(); }

}  // namespace hoist::cli
