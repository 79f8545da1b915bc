#pragma once

#include <array>
#include <filesystem>

#include "kube/live/ledger.hpp"
#include "kube/live/metrics.hpp"

namespace hoist::kube {

/// Gives the ledger its generations: the first, one for each new configuration, and one whenever memory has doubled.
class Reloader {
 public:
  /// `load` reads the configuration anew, and throws InputError. So does this, if the first one is bad.
  Reloader(EventLoop& loop, Ledger& ledger, Metrics& metrics, std::function<Configuration()> load);

  /// A bad configuration is logged, and the old one goes on.
  void reload();
  /// Starts the generation that is due, if any. Call it between attempts.
  void update();
  /// The first configuration until it runs, and then the one that runs.
  const Configuration& configuration() const;

 private:
  /// Device, inode, size and time of change. Symbolic links are followed, since that is how a ConfigMap is updated.
  using Stamp = std::array<int64_t, 5>;
  using Stamps = std::map<std::filesystem::path, Stamp>;

  static Stamp stamp(const std::filesystem::path& file);
  Stamps current_stamps() const;
  Task<> watch_files();
  void try_to_load();
  void prepare();
  void follow_interests();
  void start_candidate();
  void compact();
  void settle();

  EventLoop& loop_;
  Ledger& ledger_;
  Metrics& metrics_;
  std::function<Configuration()> load_;
  std::unique_ptr<Generation> candidate_;  ///< waits for the cache to hold what it declared
  Stamps stamps_;
  int failures_ = 0;  ///< to load, since the last reload was asked for
  std::string failure_;
  Instant retry_at_;
  size_t compact_at_ = 0;
  Task<> watcher_;
};

}  // namespace hoist::kube
