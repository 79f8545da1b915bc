#include <iostream>

#include "cli/logging.hpp"
#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/workspace.hpp"
#include "report/replay.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

class Replay final : public Command {
 public:
  void describe(Options& options) override {
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    options.push_back({.names = "--intervals",
                       .target = &intervals_,
                       .help = "The points of each curve over time",
                       .value_name = "N",
                       .least = 1,
                       .most = 10'000});
    output_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    report_.check();
    engine::Options options = engine_.options();
    options.mode = engine::Mode::simulated;
    Workspace workspace(profiles_, std::move(options));
    workspace.read(input_, offline::replay_interest(), {.keep_finished = true, .enforce_quotas = false});
    warn_of_gangs(workspace.scheduler().interest(), workspace.input());
    if (const auto& refused = workspace.input().refused; !refused.empty()) {
      log_warning(report::counted(refused.size(), "pod") + " left out, such as " +
                  std::string(refused[0].pod.name.text()) + ": " + refused[0].refusal);
    }
    const offline::Replay replay = play(workspace);
    const offline::ReplaySummary summary = offline::summarise(replay, intervals_);
    if (report_.wanted()) report_.save(report::make_page(replay, summary, workspace.input().snapshot.nodes), workspace);

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, replay, summary); });
    } else {
      report::write_tables(std::cout, replay, summary, output_.detail);
    }
    return replay.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  static offline::Replay play(Workspace& workspace) {
    report::Progress progress("Replaying", "pod");
    return offline::replay(workspace.scheduler(), workspace.input(),
                           [&](size_t done, size_t total) { progress.update(done, total); });
  }

  unsigned intervals_ = 200;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<Replay>(); }

}  // namespace hoist::cli
