#pragma once

#include <array>
#include <filesystem>
#include <future>

#include "kube/live/assume_cache.hpp"
#include "kube/live/metrics.hpp"
#include "kube/live/restarter.hpp"

namespace hoist::kube {

/// Builds the engine: at start, for each new configuration, and whenever its value pool has doubled. After the
/// start, plugins are loaded and created on another thread, so that a slow constructor holds up nothing else.
class Reloader {
 public:
  /// `load` reads the configuration, or throws InputError. The constructor lets that error through.
  Reloader(EventLoop& loop, AssumeCache& cache, Metrics& metrics, Restarter& restarter,
           std::function<Configuration()> load);

  /// A bad configuration is logged, and the old one goes on.
  void reload();
  /// Replaces the engine if that is due. Call it between attempts.
  void update();
  /// An engine is being built, so `update` is due again soon.
  bool busy() const { return building_.valid(); }
  /// The running configuration or, until the cluster is listed, the one that will run.
  const Configuration& configuration() const;

 private:
  /// Device, inode, size and time of change. Symbolic links are followed, since that is how a ConfigMap is updated.
  using Stamp = std::array<int64_t, 5>;
  using Stamps = std::map<std::filesystem::path, Stamp>;

  /// A new engine, and the files that it was made from.
  struct Built {
    std::unique_ptr<LiveEngine> engine;
    Stamps stamps;
  };

  static Stamp stamp(const std::filesystem::path& file);
  Stamps current_stamps() const;
  Task<> watch_files();
  void try_to_load();
  Built load(Stamps before) const;
  void build(std::function<Built()> job, bool compacts);
  void finish_loading();
  void adopt(Built built);
  void follow_interests();
  void start_candidate();
  void finish_compaction();
  void plan_compaction();

  EventLoop& loop_;
  AssumeCache& cache_;
  Metrics& metrics_;
  Restarter& restarter_;
  std::function<Configuration()> load_;
  std::unique_ptr<LiveEngine> candidate_;  ///< the next engine, until the kinds that it reads are listed
  Stamps stamps_;
  int failures_ = 0;  ///< failed loads since the last reload was asked for
  std::string failure_;
  Instant retry_at_;
  size_t compact_at_ = 0;
  bool compacting_ = false;   ///< what `building_` is for
  bool load_wanted_ = false;  ///< a load must follow `building_`
  std::future<Built> building_;
  Task<> watcher_;
};

}  // namespace hoist::kube
