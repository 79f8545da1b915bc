#include <fstream>
#include <iostream>

#include "cli/logging.hpp"
#include "cli/workspace.hpp"
#include "kube/snapshot.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

class Snapshot final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"FILE", &file_, "Where to write; - is standard output"});
    cluster_.describe(options);
    profiles_.describe(options);
  }

  ExitStatus run() override {
    Workspace workspace(profiles_, {});
    // A snapshot is often taken to try other profiles and commands on.
    const std::string json =
        kube::take_snapshot(kube::find_access(cluster_.kubeconfig, cluster_.context), workspace.scheduler().interest(),
                            bundled_interest(), loader::sources_of(workspace.profiles()));
    if (file_ == "-") {
      std::cout << json;
      return ExitStatus::ok;
    }
    std::ofstream out(file_, std::ios::binary);
    if (!(out << json).flush()) throw std::system_error(errno, std::generic_category(), "cannot write " + file_);
    const auto lines = static_cast<size_t>(std::count(json.begin(), json.end(), '\n'));
    log_info("wrote " + report::counted(lines - 2, "object") + " to " + file_);
    return ExitStatus::ok;
  }

 private:
  std::string file_ = "-";
  ClusterFlags cluster_;
  ProfileFlags profiles_;
};

}  // namespace

std::unique_ptr<Command> snapshot_command() { return std::make_unique<Snapshot>(); }

}  // namespace hoist::cli
