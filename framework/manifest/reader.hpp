#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <span>
#include <string_view>

#include "manifest/input.hpp"
#include "model/field_set.hpp"

namespace hoist::manifest {

/// Turns manifests and dumps into a cluster, as an API server and its controllers would.
/// Every member throws InputError, with the file, line, object, field and cause.
class Reader {
 public:
  /// `pool` must outlive the reader and what it returns. `interest` is copied.
  Reader(model::ValuePool& pool, const model::Interest& interest, ReadOptions options = {});
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// A file, a folder with the .json, .yaml and .yml files and the traces below it, or "-" for standard input.
  void add_path(const std::filesystem::path& path);
  /// `origin` names the text in messages.
  void add_text(std::string_view text, std::string_view origin);

  /// Manifests that `apply` is to apply later. Call this after the cluster's own input.
  void add_to_apply(const std::filesystem::path& path, std::string_view default_namespace);

  /// Admits pods and expands workloads. Call it once, after the last input.
  Input finish();

  /// After `finish`: each pod and workload at `path`, admitted with the classes of both the input and `path`.
  /// Call it once.
  Templates read_templates(const std::filesystem::path& path);
  /// A further pod of `templates[index]`, or all pods of a further job, with names that no others have. The first call
  /// starts with Template::pod. Each template has the quotas and volumes to itself.
  std::vector<Replica> next_replicas(size_t index);
  /// Gives back the share of the quotas that a pod from `next_replicas(index)` took.
  void take_back(size_t index, const model::PodSpec& pod);

  /// After `finish`: does what `kubectl apply` does, and leaves it to the caller to play the controllers. Call it once.
  Apply apply();
  Replica make_pod(const PodOrder& order);
  /// Says that a pod is gone, which frees its name and its share of the quotas.
  void remove_pod(const model::PodSpec& pod);

  /// After `finish`: the pods that a further node would get. `siblings` name the input's nodes of the same pool, if
  /// there are any. Call it once for each node.
  std::vector<Daemon> daemons_of(const model::NodeSpec& node, std::span<const Value> siblings);
  /// Gives that node copies of the objects that describe the node `like`, and returns them.
  std::vector<model::ObjectSpec> copy_objects(Value node, Value like);

  /// The warnings that came up since any were last returned.
  std::vector<std::string> take_warnings();
  /// Writes the cluster so that a Reader can read it again: see write_cluster.
  void write(std::ostream& out, const model::Snapshot& cluster, std::span<const Patch> patches);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::manifest
