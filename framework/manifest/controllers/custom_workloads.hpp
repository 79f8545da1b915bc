#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "manifest/controllers/pod_maker.hpp"
#include "manifest/decode/decoder.hpp"
#include "manifest/validate/validator.hpp"

namespace hoist::manifest {

/// Pods of a custom workload that share a template, such as a PyTorchJob's workers.
struct PodSet {
  Value description;
  Value scope;  ///< what the description's expressions can refer to
  Value pod_template;
  Value gang;  ///< null if the pods are not to be put in a gang
  int64_t replicas = 0;
  int64_t minimum = 0;  ///< what the set adds to its gang's minMember
  Pods existing;

  int64_t missing() const { return std::max<int64_t>(0, replicas - std::ssize(existing)); }
};

/// Makes the pods and PodGroups of custom resources, as the descriptions of their kinds say that operators do.
class CustomWorkloads {
 public:
  CustomWorkloads(Editor& editor, const Kinds& kinds, Store& store, PodMaker& maker, Warnings& warnings,
                  const ReadOptions& options)
      : editor_(editor),
        kinds_(kinds),
        store_(store),
        maker_(maker),
        options_(options),
        validator_(warnings),
        decoder_(editor, kinds) {}

  /// Empty if the workload is suspended. No pod is made yet.
  std::vector<PodSet> pod_sets(const ObjectRecord& workload);
  /// Sets PodSet::existing, from the pods that the store had at the last `index_pods`, or else at the first call.
  void find_existing(const ObjectRecord& workload, std::vector<PodSet>& sets);
  /// Adds the missing pods, and the PodGroups that they name. `after_each` is called after each pod.
  Pods add_pods(const ObjectRecord& workload, const std::vector<PodSet>& sets,
                const std::function<void()>& after_each = {});
  /// For the pods of one set, if they need not be told apart.
  ReplicaTemplate template_of(const ObjectRecord& workload, const PodSet& set);

  /// Has `find_existing` look among the pods that the store has now.
  void index_pods();

 private:
  Value scope_of(const ObjectRecord& workload);
  void add_sets(const ObjectRecord& workload, Value description, Value scope, std::vector<PodSet>& sets);
  int64_t count(const ObjectRecord& workload, Value description, std::string_view key, Value scope, int64_t fallback);
  Value overlay(Value base, Value changes, std::string_view name = "");
  Value overlays(const ObjectRecord& workload, const PodSet& set, std::string_view key, Value scope);
  Value body_of(const ObjectRecord& workload, const PodSet& set, int64_t index);
  void add_pod_groups(const ObjectRecord& workload, const std::vector<PodSet>& sets);

  Editor& editor_;
  const Kinds& kinds_;
  Store& store_;
  PodMaker& maker_;
  const ReadOptions& options_;
  Validator validator_;
  Decoder decoder_;
  std::optional<LabelIndex> active_pods_;
};

}  // namespace hoist::manifest
