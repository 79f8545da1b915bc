#include "cli/workspace.hpp"

#include <iostream>

#include "cli/logging.hpp"
#include "offline/stopwatch.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

engine::Options with_inputs(engine::Options options, const ProfileFlags& profiles, model::ValuePool& pool) {
  profiles.read_inputs(pool, options);
  return options;
}

void log_notes(const manifest::Input& input) {
  constexpr size_t most_warnings = 20;
  const size_t shown = std::min(input.warnings.size(), most_warnings);
  for (size_t i = 0; i < shown; ++i) log_warning(input.warnings[i]);
  if (shown < input.warnings.size()) {
    log_warning("and " + report::counted(input.warnings.size() - shown, "more warning") + " (-o json lists them)");
  }

  std::vector<std::string> kinds;
  for (const auto& [kind, count] : input.skipped) kinds.push_back(report::figure(count) + ' ' + kind);
  if (!kinds.empty()) log_info("skipped what nothing reads: " + report::listing(kinds, kinds.size()));
}

}  // namespace

Workspace::Workspace(const ProfileFlags& profiles, engine::Options options)
    : profiles_(profiles.load()), scheduler_(pool_, profiles_, with_inputs(std::move(options), profiles, pool_)) {}

void Workspace::read(const InputFlags& sources, const model::Interest& extra, manifest::ReadOptions options) {
  const offline::Stopwatch stopwatch;
  model::Interest interest = scheduler_.interest();
  interest.merge(extra);
  options.progress = [this](size_t objects) {
    if (reading_) reading_->update(objects);
  };
  reading_.emplace("Reading", "object");
  sources.feed(reader_.emplace(pool_, interest, std::move(options)), interest);
  input_ = reader_->finish();
  reading_.reset();
  load_seconds_ += stopwatch.seconds();
  log_notes(input_);
}

void Workspace::load() {
  const offline::Stopwatch stopwatch;
  report::Progress progress("Loading", "pod");
  progress.update(input_.snapshot.pods.size());
  scheduler_.load(input_.snapshot);
  load_seconds_ += stopwatch.seconds();
}

offline::ScheduleResult Workspace::schedule() {
  report::Progress progress("Scheduling", "pod");
  auto result = offline::schedule(scheduler_, [&progress](size_t done, size_t total) { progress.update(done, total); });
  result.load_seconds = load_seconds_;
  return result;
}

void Workspace::print_json(const std::function<void(report::JsonWriter&)>& write_members) const {
  report::JsonWriter json(std::cout);
  json.object([&] {
    write_members(json);
    json.key("skipped").object([&] {
      for (const auto& [kind, count] : input_.skipped) json.key(kind).value(count);
    });
    json.key("warnings").array([&] {
      for (const std::string& warning : input_.warnings) json.value(warning);
    });
  });
}

}  // namespace hoist::cli
