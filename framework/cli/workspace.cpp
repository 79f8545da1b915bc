#include "cli/workspace.hpp"

#include <iostream>

#include "cli/logging.hpp"
#include "cli/notices.hpp"
#include "cli/plugin_data.hpp"
#include "loader/installation.hpp"
#include "offline/drain.hpp"
#include "offline/plan/interest.hpp"
#include "offline/replay.hpp"
#include "offline/stopwatch.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

engine::Options with_inputs(engine::Options options, const ProfileFlags& profiles, model::ValuePool& pool) {
  profiles.read_inputs(pool, options);
  return options;
}

void log_notes(const manifest::Input& input) {
  log_warnings(input.warnings);
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : input.skipped) kinds.push_back(report::figure(count) + ' ' + kind);
  if (!kinds.empty()) log_info("skipped what nothing reads: " + report::listing(kinds, kinds.size()));
}

}  // namespace

Workspace::Workspace(const ProfileFlags& profiles, engine::Options options)
    : profiles_(profiles.load()),
      options_(with_inputs(std::move(options), profiles, pool_)),
      scheduler_(pool_, profiles_, options_) {
  for (const loader::Profile& profile : profiles_) profile_names_.push_back(profile.name);
  if (!profiles.queues.empty()) input_names_.push_back("--queues " + profiles.queues);
  for (const std::string& input : profiles.inputs) input_names_.push_back("--input " + input);
  also_read_sources(profiles_);
  call_out_ = profiles.call_out;
  warn_of_impossible_paths(scheduler_);
}

void Workspace::read_to_apply(std::vector<std::string> files, std::string default_namespace) {
  to_apply_ = std::move(files);
  default_namespace_ = std::move(default_namespace);
}

void Workspace::read(const InputFlags& sources, const model::Interest& extra, manifest::ReadOptions options) {
  const offline::Stopwatch stopwatch;
  model::Interest needed = scheduler_.interest();
  needed.merge(extra);
  interest_ = needed;
  interest_.merge(useful_);
  sources.configure(options);
  if (!sources.cluster.kubeconfig.empty()) input_names_.push_back("--kubeconfig " + sources.cluster.kubeconfig);
  if (!sources.cluster.context.empty()) input_names_.push_back("--context " + sources.cluster.context);
  for (const std::string& file : sources.files) input_names_.push_back("-f " + file);
  for (const std::string& file : to_apply_) input_names_.push_back("--apply " + file);
  options.progress = [this](size_t objects) {
    if (reading_) reading_->update(objects);
  };
  reading_.emplace("Reading", "object");
  sources.feed(reader_.emplace(pool_, interest_, std::move(options)), needed, useful_);
  for (const std::string& file : to_apply_) reader_->add_to_apply(file, default_namespace_);
  input_ = reader_->finish();
  reading_.reset();
  const bool is_live = !sources.cluster.kubeconfig.empty() || !sources.cluster.context.empty();
  add_sources(sources_, needed, call_out_ || is_live, pool_, input_.snapshot);
  load_seconds_ += stopwatch.seconds();
  log_notes(input_);
}

void Workspace::load() {
  const offline::Stopwatch stopwatch;
  report::Progress progress("Loading", "pod");
  progress.update(input_.snapshot.pods.size());
  scheduler_.load(input_.snapshot);
  warn_of_gangs(scheduler_.interest(), input_);
  load_seconds_ += stopwatch.seconds();
}

offline::ScheduleResult Workspace::schedule() {
  report::Progress progress("Scheduling", "pod");
  auto result = offline::schedule(scheduler_, [&progress](size_t done, size_t total) { progress.update(done, total); });
  offline::add_refused(result, input_.refused);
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
      for (const std::string& warning : recorded_warnings()) json.value(warning);
    });
  });
}

model::Interest bundled_interest() {
  model::Interest interest = offline::drain_interest();
  interest.merge(offline::replay_interest());
  interest.merge(offline::planning::saved_interest());
  for (const std::string& name : loader::bundled_profile_names()) {
    interest.merge(Workspace({.profiles = {name}}, {}).scheduler().interest());
  }
  return interest;
}

}  // namespace hoist::cli
