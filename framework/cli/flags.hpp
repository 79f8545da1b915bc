#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "engine/options.hpp"
#include "loader/profile.hpp"
#include "manifest/reader.hpp"
#include "report/table.hpp"

/// Groups of options that several commands take. A command has them as members, and calls their `describe` in its own.
namespace hoist::cli {

/// --kubeconfig and --context.
struct ClusterFlags {
  std::string kubeconfig;
  std::string context;

  void describe(Options& options);
};

/// -f, --kubeconfig, --context, --workloads and --max-replicas: where the cluster comes from, and how it is read.
struct InputFlags {
  std::vector<std::string> files;
  ClusterFlags cluster;
  std::vector<std::string> workload_files;
  bool max_replicas = false;

  void describe(Options& options);
  void configure(manifest::ReadOptions& options) const;
  /// Gives the reader every source. It must have been made with both interests. A live cluster may forbid listing the
  /// kinds that are only `useful`.
  void feed(manifest::Reader& reader, const model::Interest& needed, const model::Interest& useful = {}) const;
};

/// --profile, --queues, --plugin-dir, --input and --call-out.
struct ProfileFlags {
  std::vector<std::string> profiles;
  std::string queues;
  std::vector<std::string> plugin_dirs;
  /// The profile if none is given, and no --queues either.
  std::string fallback = "default";
  std::vector<std::string> inputs{};  ///< each is NAME=FILE
  bool call_out = false;

  void describe(Options& options);
  /// Reads the files afresh at each call. See loader::LoadOptions for `private_copies`.
  std::vector<loader::Profile> load(bool private_copies = false) const;
  /// Reads the files for plugins into `options.inputs`, and sets `options.call_out`.
  void read_inputs(model::ValuePool& pool, engine::Options& options) const;
};

/// --workers, --no-cache and --time-plugins.
struct EngineFlags {
  unsigned workers = 1;
  bool no_cache = false;
  bool time_plugins = false;

  void describe(Options& options);
  /// Only --no-cache, for a command that always uses one worker.
  void describe_cache(Options& options);
  engine::Options options() const;
};

/// -o and --all.
struct OutputFlags {
  std::string format = "table";
  report::Detail detail;

  void describe(Options& options);
  bool json() const { return format == "json"; }
};

}  // namespace hoist::cli
