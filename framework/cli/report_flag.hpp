#pragma once

#include <string>

#include "cli/workspace.hpp"
#include "report/page.hpp"

namespace hoist::cli {

/// --report.
class ReportFlag {
 public:
  void describe(Options& options);
  bool wanted() const { return !file_.empty(); }
  /// Refuses a path that is plainly wrong, before the work is done.
  void check() const;
  /// Adds the workspace's inputs, profiles and warnings to the page.
  void save(report::Page page, const Workspace& workspace) const;

 private:
  std::string file_;
};

}  // namespace hoist::cli
