#pragma once

#include <span>
#include <string>

#include "cli/workspace.hpp"

namespace hoist::cli {

/// --save.
class SaveFlag {
 public:
  void describe(Options& options);
  bool wanted() const { return !file_.empty(); }
  /// Before any input is read: refuses a path that is plainly wrong or is one of the `inputs`, and has the workspace
  /// read all that a later command may need.
  void prepare(Workspace& workspace, std::span<const std::string> inputs) const;
  /// Writes the cluster as the workspace's scheduler has it, and the further `pending` pods.
  void save(Workspace& workspace, std::span<const engine::Placement> placements,
            std::span<const model::PodSpec> pending) const;

 private:
  std::string file_;
};

}  // namespace hoist::cli
