#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "manifest/input.hpp"
#include "model/field_set.hpp"

namespace hoist::manifest {

struct ReadOptions {
  /// Keeps Succeeded and Failed pods in the snapshot. PodFacts::is_finished tells them apart.
  bool keep_finished = false;
  /// Input without a node is an error.
  bool require_nodes = true;
  /// Called every few thousand objects, with the count so far.
  std::function<void(size_t objects)> progress;
  /// The most pods that all workloads together may make.
  int64_t max_replicas = 1'000'000;
};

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

  /// Admits pods and expands workloads. Call it once, after the last input.
  Input finish();

  /// After `finish`: each pod and workload at `path`, admitted with the classes of both the input and `path`.
  /// Call it once.
  Templates read_templates(const std::filesystem::path& path);
  /// A further pod of `templates[index]`, with a name that no other has. The first call gives Template::pod.
  Replica next_replica(size_t index);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::manifest
