#pragma once

#include <string>

#include "cli/command.hpp"
#include "report/page.hpp"

namespace hoist::cli {

/// --report.
class ReportFlag {
 public:
  void describe(Options& options);
  bool wanted() const { return !file_.empty(); }
  /// Refuses a path that is plainly wrong, before the work is done.
  void check() const;
  void save(const report::Page& page) const;

 private:
  std::string file_;
};

}  // namespace hoist::cli
