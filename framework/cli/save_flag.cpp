#include "cli/save_flag.hpp"

#include <filesystem>
#include <fstream>

#include "cli/logging.hpp"
#include "model/input_error.hpp"

namespace hoist::cli {

void SaveFlag::describe(Options& options) {
  options.push_back(
      {"--save", &file_, "Also write the cluster as this command leaves it, for -f to read", "FILE.json"});
}

void SaveFlag::prepare(Workspace& workspace, std::span<const std::string> inputs) const {
  if (!wanted()) return;
  const auto refuse = [this](const std::string& cause) { throw model::InputError("--save " + file_ + ": " + cause); };
  const std::filesystem::path path = std::filesystem::absolute(file_);
  if (file_ == "-") refuse("standard output is for the result; name a file");
  if (std::filesystem::is_directory(path)) refuse("is a folder");
  if (!std::filesystem::is_directory(path.parent_path())) refuse("there is no folder " + path.parent_path().string());
  for (const std::string& input : inputs) {
    std::error_code not_comparable;
    if (std::filesystem::equivalent(input, path, not_comparable))
      refuse("is also an input, of which only what hoist reads would be left");
  }
  workspace.also_read(bundled_interest());
}

void SaveFlag::save(Workspace& workspace, std::span<const engine::Placement> placements,
                    std::span<const model::PodSpec> pending) const {
  model::Snapshot cluster = workspace.scheduler().snapshot();
  cluster.pods.insert(cluster.pods.end(), pending.begin(), pending.end());
  std::ofstream out(file_, std::ios::binary);
  workspace.reader().write(out, cluster, offline::patches_of(placements));
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + file_);
  log_info("wrote " + file_);
}

}  // namespace hoist::cli
