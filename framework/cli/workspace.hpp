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

  /// Reads the input, and logs its warnings and what was skipped. `extra` is what the command itself reads of it.
  void read(const InputFlags& sources, const model::Interest& extra = {}, manifest::ReadOptions options = {});
  /// Gives the scheduler `input().snapshot`, whose indices are then the pods' ids.
  void load();
  /// Runs the scheduler, with progress on a terminal.
  offline::ScheduleResult schedule();

  model::ValuePool& pool() { return pool_; }
  const std::vector<loader::Profile>& profiles() const { return profiles_; }
  engine::Scheduler& scheduler() { return scheduler_; }
  manifest::Reader& reader() { return reader_.value(); }
  manifest::Input& input() { return input_; }

  /// Prints one object: the command's own members, then the input's "skipped" and "warnings".
  void print_json(const std::function<void(report::JsonWriter&)>& write_members) const;

 private:
  model::ValuePool pool_;
  std::vector<loader::Profile> profiles_;
  engine::Scheduler scheduler_;
  std::optional<report::Progress> reading_;
  std::optional<manifest::Reader> reader_;
  manifest::Input input_;
  double load_seconds_ = 0;
};

}  // namespace hoist::cli
