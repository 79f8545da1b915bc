#include <iostream>

#include "cli/workspace.hpp"
#include "offline/select_pods.hpp"
#include "report/explanation.hpp"

namespace hoist::cli {
namespace {

class Explain final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"POD", &names_, "Pending pods, as namespace/name or name; by default all"});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
  }

  ExitStatus run() override {
    Workspace workspace(profiles_, engine_.options());
    workspace.read(input_);
    workspace.load();
    const auto pods = offline::select_pending(workspace.scheduler(), workspace.input().snapshot, names_);
    if (output_.json()) {
      write_json(workspace, pods);
    } else {
      write_tables(workspace.scheduler(), pods);
    }
    return status_;
  }

 private:
  engine::Explanation judge(engine::Scheduler& scheduler, PodId pod) {
    engine::Explanation explanation = scheduler.explain(pod);
    if (explanation.feasible.empty() && !explanation.preemption) status_ = ExitStatus::pending;
    return explanation;
  }

  /// One explanation at a time: each is as large as the cluster.
  void write_json(Workspace& workspace, std::span<const PodId> pods) {
    workspace.print_json([&](report::JsonWriter& json) {
      json.key("pods").array([&] {
        for (const PodId pod : pods) report::write_json(json, workspace.scheduler(), judge(workspace.scheduler(), pod));
      });
    });
  }

  void write_tables(engine::Scheduler& scheduler, std::span<const PodId> pods) {
    constexpr size_t usual_pods = 10;
    if (pods.empty()) std::cout << "No pod is pending.\n";
    const size_t shown = names_.empty() ? output_.detail.limit(pods.size(), usual_pods) : pods.size();
    for (size_t i = 0; i < shown; ++i) {
      if (i > 0) std::cout << '\n';
      report::write_tables(std::cout, scheduler, judge(scheduler, pods[i]), output_.detail);
    }
    if (shown == pods.size()) return;
    std::cout << '\n';
    report::write_left_out(std::cout, shown, pods.size(), "pod");

    // The exit status speaks of all pods, shown or not.
    report::Progress progress("Judging", "pod");
    for (size_t i = shown; i < pods.size() && status_ == ExitStatus::ok; ++i) {
      judge(scheduler, pods[i]);
      progress.update(i, pods.size());
    }
  }

  std::vector<std::string> names_;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  ExitStatus status_ = ExitStatus::ok;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace hoist::cli
