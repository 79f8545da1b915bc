#include "cli/report_flag.hpp"

#include <filesystem>
#include <fstream>

#include "cli/logging.hpp"
#include "model/input_error.hpp"

namespace hoist::cli {

void ReportFlag::describe(Options& options) {
  options.push_back({"--report", &file_, "Also write the result as one self-contained page", "FILE.html"});
}

void ReportFlag::check() const {
  if (!wanted()) return;
  const std::filesystem::path path = std::filesystem::absolute(file_);
  // So that a slip on the command line cannot overwrite a manifest.
  if (path.extension() != ".html" && path.extension() != ".htm") {
    throw model::InputError("--report " + file_ + ": the page's name must end in .html");
  }
  if (!std::filesystem::is_directory(path.parent_path())) {
    throw model::InputError("--report " + file_ + ": there is no folder " + path.parent_path().string());
  }
}

void ReportFlag::save(report::Page page, const Workspace& workspace) const {
  page.add_context(workspace.input_names(), workspace.profile_names(), recorded_warnings());
  const std::string html = page.html();
  std::ofstream out(file_, std::ios::binary);
  out << html;
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + file_);
  log_info("wrote " + file_);
}

}  // namespace hoist::cli
