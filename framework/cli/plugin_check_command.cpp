#include <algorithm>
#include <array>
#include <iostream>

#include "cli/flags.hpp"
#include "inspect/checks.hpp"
#include "loader/library_search.hpp"
#include "model/input_error.hpp"
#include "report/json_writer.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

namespace fs = std::filesystem;
using inspect::Finding;
using inspect::Status;

const char* word_for(Status status) {
  return std::array{"passed", "warning", "failed", "skipped"}.at(static_cast<size_t>(status));
}

size_t count_with(const std::vector<Finding>& findings, Status status) {
  return std::ranges::count(findings, status, [](const Finding& finding) { return finding.result.status; });
}

void write_json(const fs::path& library, const std::vector<Finding>& findings) {
  report::JsonWriter json(std::cout);
  json.object([&] {
    json.key("library").value(library.string());
    json.key("passed").value(count_with(findings, Status::failed) == 0);
    json.key("checks").array([&] {
      for (const Finding& finding : findings) {
        json.object([&] {
          if (!finding.plugin.empty()) json.key("plugin").value(finding.plugin);
          json.key("check").value(finding.check);
          json.key("status").value(word_for(finding.result.status));
          json.key("detail").value(finding.result.detail);
        });
      }
    });
  });
}

void write_table(const fs::path& library, const std::vector<Finding>& findings) {
  report::Table table({{"OF"}, {"CHECK"}, {"RESULT"}, {"DETAIL"}});
  for (const auto& [plugin, check, result] : findings) {
    table.add({plugin.empty() ? library.filename().string() : plugin, check, word_for(result.status), result.detail});
  }
  table.write(std::cout);
  const size_t failed = count_with(findings, Status::failed);
  const size_t warnings = count_with(findings, Status::warning);
  std::cout << '\n'
            << (failed == 0 ? "No check" : report::counted(failed, "check")) << " failed"
            << (warnings == 0 ? "" : ", with " + report::counted(warnings, "warning")) << ".\n";
}

class PluginCheck final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"LIBRARY", &library_, "A library's file, or its name on the search path", "", true});
    options.push_back({"--plugin", &plugins_, "Check only this plugin of the library; may repeat", "NAME"});
    input_.describe(options);
    profiles_.describe(options);
    options.push_back({"--max-cost", &max_cost_, "The most nanoseconds that a plugin may spend on a node", "NS"});
    options.push_back({.names = "--timeout",
                       .target = &timeout_,
                       .help = "The time that each check may take",
                       .value_name = "SECONDS",
                       .least = 1});
    output_.describe(options);
  }

  ExitStatus run() override {
    const inspect::CheckPlan plan = make_plan();
    const std::vector<Finding> findings = inspect::check_library(plan);
    (output_.json() ? write_json : write_table)(plan.library, findings);
    return count_with(findings, Status::failed) == 0 ? ExitStatus::ok : ExitStatus::pending;
  }

 private:
  inspect::CheckPlan make_plan() const {
    const std::vector<fs::path> folders(profiles_.plugin_dirs.begin(), profiles_.plugin_dirs.end());
    inspect::CheckPlan plan{.library = loader::find_library(library_, "", loader::library_search_path(folders)),
                            .plugins = plugins_,
                            .most_ns_per_node = max_cost_,
                            .timeout_seconds = timeout_};
    std::error_code unreadable;
    if (!fs::is_regular_file(plan.library, unreadable)) throw model::InputError(library_ + ": no such file");

    plan.load_profiles = [this] {
      return profiles_.profiles.empty() ? std::vector<loader::Profile>() : profiles_.load();
    };
    plan.read_inputs = [this](model::ValuePool& pool, engine::Options& options) {
      profiles_.read_inputs(pool, options);
    };
    if (!input_.files.empty() || !input_.cluster.kubeconfig.empty() || !input_.cluster.context.empty()) {
      plan.feed = [this](manifest::Reader& reader, const model::Interest& interest) { input_.feed(reader, interest); };
    }
    return plan;
  }

  std::string library_;
  std::vector<std::string> plugins_;
  InputFlags input_;
  ProfileFlags profiles_;
  double max_cost_ = 1000;
  unsigned timeout_ = 60;
  OutputFlags output_;
};

}  // namespace

std::unique_ptr<Command> plugin_check_command() { return std::make_unique<PluginCheck>(); }

}  // namespace hoist::cli
