#include "cli/flags.hpp"

#include "document/document.hpp"
#include "kube/snapshot.hpp"
#include "loader/installation.hpp"
#include "loader/load_profiles.hpp"
#include "model/input_error.hpp"

namespace hoist::cli {

void ClusterFlags::describe(Options& options) {
  options.push_back({"--kubeconfig", &kubeconfig, "The kubeconfig of a live cluster", "FILE"});
  options.push_back({"--context", &context, "A kubeconfig's context, in place of its current one", "NAME"});
}

void InputFlags::describe(Options& options) {
  options.push_back({"-f,--file", &files,
                     "Nodes, pods and the rest, in JSON, YAML or CSV: a file, a folder or -; may repeat", "FILE"});
  cluster.describe(options);
  options.push_back(
      {"--workloads", &workload_files, "Descriptions of further custom resources that make pods; may repeat", "FILE"});
  options.push_back({"--max-replicas", &max_replicas, "Give autoscaled workloads their maximum of replicas"});
}

void InputFlags::configure(manifest::ReadOptions& options) const {
  options.autoscale_to_max = max_replicas;
  options.workload_files = {loader::bundled_data_dir() / "workloads.yaml"};
  options.workload_files.insert(options.workload_files.end(), workload_files.begin(), workload_files.end());
}

void InputFlags::feed(manifest::Reader& reader, const model::Interest& needed, const model::Interest& useful) const {
  if (!cluster.kubeconfig.empty() || !cluster.context.empty()) {
    const kube::Access access = kube::find_access(cluster.kubeconfig, cluster.context);
    reader.add_text(kube::take_snapshot(access, needed, useful), "the cluster at " + access.server.host());
  } else if (files.empty()) {
    throw model::InputError("no input: give a file, a folder or - with -f, or a cluster with --kubeconfig");
  }
  for (const std::string& file : files) reader.add_path(file);
}

void ProfileFlags::describe(Options& options) {
  options.push_back({"--profile", &profiles,
                     "A bundled name, a profile's file or a KubeSchedulerConfiguration; may repeat", "PROFILE"});
  options.push_back({"--queues", &queues, "A queue tree; it makes `batch` the default profile", "FILE"});
  options.push_back({"--plugin-dir", &plugin_dirs, "A folder to search for plugin libraries; may repeat", "DIR"});
  options.push_back(
      {"--input", &inputs, "A file for the plugins that ask for it by this name; may repeat", "NAME=FILE"});
  options.push_back({"--call-out", &call_out, "Offline too, call extenders and read sources from their URLs"});
}

std::vector<loader::Profile> ProfileFlags::load(bool private_copies) const {
  const std::vector<std::string> implied{queues.empty() ? fallback : "batch"};
  return loader::load_profiles(profiles.empty() ? implied : profiles,
                               {{plugin_dirs.begin(), plugin_dirs.end()}, private_copies});
}

void ProfileFlags::read_inputs(model::ValuePool& pool, engine::Options& options) const {
  options.call_out = call_out;
  std::map<std::string, std::string> files;
  if (!queues.empty()) files["queues"] = queues;
  for (const std::string& input : inputs) {
    const size_t equals = input.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == input.size()) {
      throw model::InputError("--input: expected NAME=FILE, found " + document::quote(input));
    }
    if (!files.emplace(input.substr(0, equals), input.substr(equals + 1)).second) {
      throw model::InputError("--input: " + document::quote(input.substr(0, equals)) + " is given twice");
    }
  }
  for (const auto& [name, file] : files) {
    const std::string text = document::read_text(file);
    engine::Input& input = options.inputs[name] = {file, {}, pool.string(text)};
    try {
      input.content = document::parse(pool, text, file == "-" ? "standard input" : file);
    } catch (const model::InputError& error) {
      if (name == "queues") throw;
      input.error = error.what();
    }
  }
}

void EngineFlags::describe(Options& options) {
  options.push_back({.names = "--workers",
                     .target = &workers,
                     .help = "Threads that propose placements; only one gives the same result every time",
                     .value_name = "N",
                     .least = 1,
                     .most = 256});
  describe_cache(options);
  options.push_back({"--time-plugins", &time_plugins, "Measure the time spent in each plugin"});
}

void EngineFlags::describe_cache(Options& options) {
  options.push_back(
      {"--no-cache", &no_cache, "Ask the plugins about every node each time; the decisions are the same"});
}

engine::Options EngineFlags::options() const {
  return {.workers = workers, .cache = !no_cache, .time_plugins = time_plugins};
}

void OutputFlags::describe(Options& options) {
  options.push_back(
      {.names = "-o,--output", .target = &format, .help = "The result's format", .choices = {"table", "json"}});
  options.push_back({"--all", &detail.all, "List every row of a table, however many"});
}

}  // namespace hoist::cli
