#include <hoist/quantity.hpp>
#include <iostream>

#include "cli/logging.hpp"
#include "cli/notices.hpp"
#include "cli/save_flag.hpp"
#include "cli/workspace.hpp"
#include "document/document.hpp"
#include "model/input_error.hpp"
#include "offline/application.hpp"
#include "offline/drain.hpp"
#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

/// The text around a column, and a mark below it.
std::string point_at(std::string_view text, size_t column) {
  constexpr size_t reach = 60;
  std::string before;
  std::string after;
  size_t at = 0;
  for (const char byte : text) {
    at += placement::starts_character(byte) ? 1 : 0;
    if (at + reach < column || at >= column + reach) continue;
    (at < column ? before : after) += byte == '\n' || byte == '\t' ? ' ' : byte;
  }
  if (column > reach + 1) before.insert(0, "...");
  if (at >= column + reach) after += "...";
  return '\n' + before + after + '\n' + std::string(report::width(report::printable(before)), ' ') + '^';
}

void check_quantity(const std::string& flag, const std::string& text) {
  if (parse_quantity(text).value_or(-1) >= 0) return;
  throw model::InputError(flag + ": " + document::quote(text) + " is no quantity of zero or more, such as 500m or 2Gi");
}

class Place final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({.names = "SPEC",
                       .target = &specification_,
                       .help = "Such as 'zk(3),NOTIN,NODE,zk:hbase(5),IN,RACK,zk'",
                       .required = true});
    input_.describe(options);
    options.push_back({"--cpu", &application_.cpu, "What each pod requests", "QUANTITY"});
    options.push_back({"--memory", &application_.memory, "What each pod requests", "QUANTITY"});
    options.push_back({"--application", &application_.id, "The application's id, whose running pods are `self`", "ID"});
    options.push_back({"--queue", &application_.queue, "The queue that the application asks for", "NAME"});
    options.push_back({.names = "--containers",
                       .target = &containers_,
                       .help = "How many pods, if SPEC is only a node attribute; 1 by default",
                       .value_name = "N",
                       .least = 1,
                       .most = placement::max_pods});
    profiles_.describe(options);
    engine_.describe_cache(options);
    output_.describe(options);
    save_.describe(options);
  }

  ExitStatus run() override {
    read_specification();
    check_quantity("--cpu", application_.cpu);
    check_quantity("--memory", application_.memory);

    Workspace workspace(profiles_, engine_.options());
    const model::Interest& interest = workspace.scheduler().interest();
    if (!offline::reads_constraints(interest)) {
      throw model::InputError("--profile: none of its plugins applies placement constraints; use or extend `batch`");
    }
    save_.prepare(workspace, input_.files);
    workspace.read(input_);
    manifest::Input& input = workspace.input();
    const std::vector<manifest::Replica> others = offline::take_pending(input);
    if (!others.empty()) log_info("left out the input's " + report::counted(others.size(), "pending pod"));
    input.refused.clear();
    offline::add_application(input.snapshot, application_, workspace.pool(), workspace.interest());
    input.facts.resize(input.snapshot.pods.size());
    workspace.load();
    const offline::ScheduleResult result = workspace.schedule();
    auto returning = warn_of_returning_victims(workspace.input(), result);
    for (const manifest::Replica& other : others) returning.push_back(other.pod);
    if (save_.wanted()) save_.save(workspace, result.placements, returning);

    if (output_.json()) {
      workspace.print_json([&](report::JsonWriter& json) { report::write_members(json, result); });
    } else {
      report::write_tables(std::cout, result, output_.detail);
    }
    return result.unschedulable.empty() ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  void read_specification() {
    try {
      application_.entries = placement::Parser::parse_specification(specification_);
    } catch (const placement::SyntaxError& error) {
      throw model::InputError(std::string("the specification, ") + error.what() +
                              point_at(specification_, error.column()));
    }
    if (placement::Entry& first = application_.entries.front(); first.tag.empty()) {
      first.count = static_cast<int32_t>(std::max(containers_, 1U));
    } else if (containers_ != 0) {
      throw model::InputError("--containers: this specification has counts of its own");
    }
  }

  std::string specification_;
  offline::Application application_{.id = "hoist-place", .cpu = "100m", .memory = "128Mi"};
  unsigned containers_ = 0;
  InputFlags input_;
  ProfileFlags profiles_{.fallback = "batch"};
  EngineFlags engine_;
  OutputFlags output_;
  SaveFlag save_;
};

}  // namespace

std::unique_ptr<Command> place_command() { return std::make_unique<Place>(); }

}  // namespace hoist::cli
