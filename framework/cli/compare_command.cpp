#include <iostream>

#include "cli/notices.hpp"
#include "cli/plugin_data.hpp"
#include "cli/report_flag.hpp"
#include "cli/workspace.hpp"
#include "engine/runtime/unread_input.hpp"
#include "report/comparison.hpp"

namespace hoist::cli {
namespace {

class Compare final : public Command {
 public:
  void describe(Options& options) override {
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    report_.check();
    std::vector<std::string>& names = profiles_.profiles;
    if (names.empty()) names = {"default", "binpack", profiles_.queues.empty() ? "spread" : "batch"};
    if (names.size() == 1) throw model::InputError("compare needs two profiles or more: give --profile for each");

    // The input is read once, with all that any profile reads. The workspace's own scheduler stays idle.
    Workspace workspace(only(names.front()), {});
    std::vector<Contender> contenders = enter(workspace.pool());
    model::Interest interest;
    for (const Contender& contender : contenders) {
      interest.merge(contender.scheduler->interest());
      workspace.also_read_sources(contender.profiles);
      if (&contender != contenders.data()) warn_of_impossible_paths(*contender.scheduler);
    }
    workspace.read(input_, interest);
    workspace.set_profile_names(names);

    std::vector<offline::Showing> showings;
    for (Contender& contender : contenders) {
      warn_of_gangs(contender.scheduler->interest(), workspace.input(), "the profile " + names[showings.size()]);
      report::Progress progress("Scheduling", "pod");
      showings.push_back(offline::try_profile(names[showings.size()], *contender.scheduler, workspace.input(),
                                              [&](size_t done, size_t total) { progress.update(done, total); }));
      contender.scheduler.reset();
    }
    if (report_.wanted()) report_.save(report::make_page(showings, workspace.input().snapshot.nodes), workspace);

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, showings); });
    } else {
      report::write_tables(std::cout, showings, output_.detail);
    }
    const auto places_all = [](const offline::Showing& showing) { return showing.result.unschedulable.empty(); };
    return std::ranges::all_of(showings, places_all) ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  struct Contender {
    std::vector<loader::Profile> profiles;
    std::unique_ptr<engine::Scheduler> scheduler;
  };

  ProfileFlags only(const std::string& profile) const {
    return {.profiles = {profile}, .plugin_dirs = profiles_.plugin_dirs, .call_out = profiles_.call_out};
  }

  /// --queues goes to the profiles that read it, of which there must be one.
  std::vector<Contender> enter(model::ValuePool& pool) const {
    engine::Options options = engine_.options();
    profiles_.read_inputs(pool, options);
    std::vector<Contender> contenders;
    size_t indifferent = 0;
    for (const std::string& name : profiles_.profiles) {
      Contender& contender = contenders.emplace_back(Contender{only(name).load()});
      try {
        contender.scheduler = std::make_unique<engine::Scheduler>(pool, contender.profiles, options);
      } catch (const engine::UnreadInput&) {
        if (++indifferent == profiles_.profiles.size()) throw;
        engine::Options without_inputs = options;
        without_inputs.inputs.clear();
        contender.scheduler = std::make_unique<engine::Scheduler>(pool, contender.profiles, without_inputs);
      }
    }
    return contenders;
  }

  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<Compare>(); }

}  // namespace hoist::cli
