#include "cli/command.hpp"
#include "inspect/kit_protocol.hpp"

namespace hoist::cli {
namespace {

class PluginHost final : public Command {
 public:
  void describe(Options& options) override {
    options.push_back({"DESCRIPTOR", &descriptor_, "The socket on which the test kit asks", "", true});
  }

  ExitStatus run() override {
    inspect::serve_test_kit(static_cast<int>(descriptor_));
    return ExitStatus::ok;
  }

 private:
  unsigned descriptor_ = 0;
};

}  // namespace

std::unique_ptr<Command> plugin_host_command() { return std::make_unique<PluginHost>(); }

}  // namespace hoist::cli
