#include <iostream>
#include <utility>

#include "cli/workspace.hpp"
#include "offline/select_pods.hpp"
#include "report/explanation.hpp"

namespace hoist::cli {
namespace {

class Explain final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back(
        {"POD", &names_, "Pending pods or their workloads, as name, namespace/name or kind/name; by default all"});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
  }

  ExitStatus run() override {
    Workspace workspace(profiles_, engine_.options());
    workspace.read(input_, {}, {.bind_claims = false});
    workspace.load();
    const offline::Selection pods = offline::select_pending(workspace.scheduler(), workspace.input(), names_);
    if (!pods.refused.empty()) status_ = ExitStatus::pending;
    offline::Adviser adviser(workspace.scheduler(), workspace.pool(), workspace.input());
    if (output_.json()) {
      write_json(workspace, adviser, pods);
    } else {
      write_tables(workspace.scheduler(), adviser, pods);
    }
    return status_;
  }

 private:
  engine::Explanation explain(engine::Scheduler& scheduler, PodId pod) {
    engine::Explanation explanation = scheduler.explain(pod);
    if (explanation.feasible.empty() && !explanation.preemption) status_ = ExitStatus::pending;
    return explanation;
  }

  /// Calls `write(explanation, advice)` for the first `count` pods, one at a time: each explanation is as large as the
  /// cluster. The advice is null for a pod that fits.
  template <class Write>
  void explain_each(engine::Scheduler& scheduler, offline::Adviser& adviser, const offline::Selection& pods,
                    size_t count, const Write& write) {
    for (size_t i = 0; i < count; ++i) {
      if (i >= pods.pending.size()) {
        const manifest::Replica& refused = pods.refused[i - pods.pending.size()];
        write({.pod = {no_pod, refused.pod.space, refused.pod.name}, .message = refused.refusal}, nullptr);
        continue;
      }
      const engine::Explanation explanation = explain(scheduler, pods.pending[i]);
      write(explanation, explanation.feasible.empty() ? &adviser.advise(pods.pending[i]) : nullptr);
    }
  }

  void write_json(Workspace& workspace, offline::Adviser& adviser, const offline::Selection& pods) {
    workspace.print_json([&](report::JsonWriter& json) {
      json.key("pods").array([&] {
        explain_each(workspace.scheduler(), adviser, pods, pods.pending.size() + pods.refused.size(),
                     [&](const engine::Explanation& explanation, const offline::Advice* advice) {
                       report::write_json(json, workspace.scheduler(), explanation, advice);
                     });
      });
    });
  }

  void write_tables(engine::Scheduler& scheduler, offline::Adviser& adviser, const offline::Selection& pods) {
    constexpr size_t usual_pods = 10;
    const size_t count = pods.pending.size() + pods.refused.size();
    if (count == 0) std::cout << "No pod is pending.\n";
    const size_t shown = output_.detail.limit(count, std::max(usual_pods, names_.size()));
    const char* separator = "";
    explain_each(scheduler, adviser, pods, shown,
                 [&](const engine::Explanation& explanation, const offline::Advice* advice) {
                   report::write_tables(std::cout << std::exchange(separator, "\n"), scheduler, explanation, advice,
                                        output_.detail);
                 });
    if (shown == count) return;
    std::cout << '\n';
    report::write_left_out(std::cout, shown, count, "pod");

    // The exit status speaks of all pods, shown or not.
    report::Progress progress("Judging", "pod");
    for (size_t i = shown; i < pods.pending.size() && status_ == ExitStatus::ok; ++i) {
      explain(scheduler, pods.pending[i]);
      progress.update(i, count);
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
