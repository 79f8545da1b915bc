#pragma once

#include <functional>
#include <optional>

#include "cli/flags.hpp"
#include "engine/scheduler.hpp"
#include "offline/schedule.hpp"
#include "report/json_writer.hpp"
#include "report/progress.hpp"

namespace hoist::cli {

/// What an offline command works on: a scheduler with the user's profiles, and the input as its plugins need it.
///
/// Call `read`, change `input()` if need be, and call `load`.
class Workspace {
 public:
  /// Loads the profiles and creates their plugins.
  Workspace(const ProfileFlags& profiles, engine::Options options);

  /// Has `read` keep these fields too, as far as the input has them.
  void also_read(const model::Interest& interest) { useful_.merge(interest); }
  /// Has `read` add the sources of these profiles too.
  void also_read_sources(const std::vector<loader::Profile>& profiles) { sources_.merge(loader::sources_of(profiles)); }
  /// Has `read` also read these manifests, for Reader::apply.
  void read_to_apply(std::vector<std::string> files, std::string default_namespace);
  /// Reads the input, and logs its warnings and what was skipped. `extra` is what the command itself reads of it.
  void read(const InputFlags& sources, const model::Interest& extra = {}, manifest::ReadOptions options = {});
  /// Gives the scheduler `input().snapshot`, whose indices are then the pods' ids.
  void load();
  /// Runs the scheduler, with progress on a terminal. Pods that admission refused count as pending.
  offline::ScheduleResult schedule();

  model::ValuePool& pool() { return pool_; }
  const std::vector<loader::Profile>& profiles() const { return profiles_; }
  /// With which to make further schedulers like this one.
  const engine::Options& options() const { return options_; }
  engine::Scheduler& scheduler() { return scheduler_; }
  manifest::Reader& reader() { return reader_.value(); }
  manifest::Input& input() { return input_; }
  /// All that was read of the input.
  const model::Interest& interest() const { return interest_; }
  double load_seconds() const { return load_seconds_; }
  const std::vector<std::string>& input_names() const { return input_names_; }
  const std::vector<std::string>& profile_names() const { return profile_names_; }
  void set_profile_names(std::vector<std::string> names) { profile_names_ = std::move(names); }

  /// Prints one object: the command's own members, then the input's "skipped", and all "warnings" so far.
  void print_json(const std::function<void(report::JsonWriter&)>& write_members) const;

 private:
  model::ValuePool pool_;
  std::vector<loader::Profile> profiles_;
  engine::Options options_;
  engine::Scheduler scheduler_;
  std::optional<report::Progress> reading_;
  std::optional<manifest::Reader> reader_;
  manifest::Input input_;
  model::Interest interest_;
  model::Interest useful_;
  std::map<std::string, loader::Source> sources_;
  bool call_out_ = false;
  std::vector<std::string> to_apply_;
  std::string default_namespace_;
  std::vector<std::string> input_names_;
  std::vector<std::string> profile_names_;
  double load_seconds_ = 0;
};

/// What the bundled profiles and the offline commands read. A file that is written for later use keeps all of it.
model::Interest bundled_interest();

}  // namespace hoist::cli
