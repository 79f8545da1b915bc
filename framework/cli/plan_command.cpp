#include <iostream>

#include "cli/logging.hpp"
#include "cli/notices.hpp"
#include "cli/report_flag.hpp"
#include "cli/save_flag.hpp"
#include "model/input_error.hpp"
#include "offline/plan/interest.hpp"
#include "offline/plan/survey.hpp"
#include "offline/stopwatch.hpp"
#include "report/plan.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

namespace planning = offline::planning;

void warn_of_pending(std::span<const manifest::Replica> left_out) {
  std::vector<engine::PodName> names;
  for (const manifest::Replica& replica : left_out) names.push_back({no_pod, replica.pod.space, replica.pod.name});
  if (names.empty()) return;
  log_warning(
      "the plan keeps no room for " + report::counted(names.size(), "pending pod") + " (" +
      report::pod_listing(names, {}) +
      "); to count pending pods, run `hoist schedule` or `hoist plan` with --save, and shrink the saved cluster");
}

class Plan final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"--node-types", &node_types_,
                       "Nodes that can be bought, with the annotation hoist.dev/price; by default the cluster's pools",
                       "FILE"});
    options.push_back({"--shrink", &shrink_, "Find nodes to turn off, or with --node-types to replace"});
    options.push_back({"--survive", &survive_,
                       "The result must outlast an outage of any value of this label, or of any `zone` or `node`",
                       "LABEL"});
    options.push_back(
        {"--make-room", &make_room_, "Find pods to move, so that this pending pod, gang or workload fits", "POD"});
    options.push_back({"--seed", &seed_, "Another seed searches along other paths", "N"});
    options.push_back({.names = "--effort",
                       .target = &effort_,
                       .help = "Multiplies how long the search may go on",
                       .value_name = "FACTOR",
                       .least = 0.01,
                       .most = 1000});
    input_.describe(options);
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
    save_.describe(options);
    report_.describe(options);
  }

  ExitStatus run() override {
    check_flags();
    log_each_message_once();
    Workspace workspace(profiles_, engine_.options());
    std::vector<std::string> files = input_.files;
    if (!node_types_.empty()) files.push_back(node_types_);
    save_.prepare(workspace, files);
    workspace.read(input_, planning::interest(), {.require_nodes = node_types_.empty() || shrink_});

    const offline::Stopwatch stopwatch;
    planning::Context context{workspace.pool(), workspace.profiles(), workspace.options(), workspace.reader(), seed_,
                              effort_};
    planning::Plan plan = find_plan(workspace, context);
    plan.result.load_seconds = workspace.load_seconds();
    plan.result.schedule_seconds = stopwatch.seconds();
    warn(workspace, plan);

    if (save_.wanted() || report_.wanted()) workspace.scheduler().load(plan.cluster);
    if (save_.wanted()) {
      std::vector<model::PodSpec> pending;
      for (const manifest::Replica& replica : plan.left_out) pending.push_back(replica.pod);
      save_.save(workspace, plan.result.placements, pending);
    }
    if (report_.wanted()) save_page(workspace, context, plan);
    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, plan); });
    } else {
      report::write_tables(std::cout, plan, output_.detail);
    }
    return plan.result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  void check_flags() const {
    if (!make_room_.empty() && (shrink_ || !node_types_.empty() || !survive_.empty())) {
      throw model::InputError(
          "--make-room only moves pods, so it does not go with --shrink, --node-types or --survive");
    }
    if (node_types_ == "-" && std::ranges::count(input_.files, "-") > 0)
      throw model::InputError("-f and --node-types cannot both read standard input");
    report_.check();
  }

  planning::Plan find_plan(Workspace& workspace, planning::Context context) const {
    planning::NodeRequest request{shrink_, std::nullopt, survive_};
    if (!node_types_.empty()) {
      std::vector<std::string> warnings;
      request.types = planning::read_node_types(workspace.pool(), workspace.interest(), node_types_, warnings);
      log_warnings(warnings);
    }
    report::Progress progress("Planning", "trial");
    context.progress = [&progress](size_t done, size_t total) { progress.update(done, total); };
    if (!make_room_.empty()) return planning::make_room(context, workspace.input(), make_room_);
    return planning::plan_nodes(context, workspace.input(), std::move(request));
  }

  void warn(Workspace& workspace, const planning::Plan& plan) const {
    log_warnings(workspace.reader().take_warnings());
    log_warnings(plan.warnings);
    if (shrink_) warn_of_pending(plan.left_out);
    if (plan.cordoned) warn_if_cordoning_differs(plan.result, *plan.cordoned);
    const manifest::Input& input = workspace.input();
    const bool places_running_pods = shrink_ || !survive_.empty() || !make_room_.empty();
    for (size_t i = 0; i < input.facts.size(); ++i) {
      const model::PodSpec& pod = input.snapshot.pods[i];
      if ((!pod.node || places_running_pods) && warn_of_gang(workspace.scheduler().interest(), pod, input.facts[i]))
        break;
    }
  }

  void save_page(Workspace& workspace, const planning::Context& context, const planning::Plan& plan) const {
    std::vector<engine::Placement> placed = plan.result.placements;
    for (const planning::Plan::Move& move : plan.moves) placed.push_back({move.pod, move.to});
    const auto now = planning::load(context, workspace.input().snapshot);
    report_.save(report::make_page(plan, offline::occupancy(*now, plan.nodes, {}),
                                   offline::occupancy(workspace.scheduler(), plan.nodes, placed)),
                 workspace);
  }

  std::string node_types_;
  bool shrink_ = false;
  std::string survive_;
  std::vector<std::string> make_room_;
  unsigned seed_ = 0;
  double effort_ = 1;
  InputFlags input_;
  ProfileFlags profiles_;
  EngineFlags engine_;
  OutputFlags output_;
  SaveFlag save_;
  ReportFlag report_;
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<Plan>(); }

}  // namespace hoist::cli
