#pragma once

#include <optional>
#include <unordered_set>

#include "manifest/admission/quotas.hpp"
#include "manifest/controllers/budgets.hpp"
#include "manifest/controllers/expansion.hpp"
#include "manifest/controllers/volumes.hpp"
#include "manifest/decode/document_reader.hpp"
#include "manifest/decode/spec_builder.hpp"
#include "manifest/validate/node_references.hpp"

namespace hoist::manifest {

/// What new pods and claims use up. Counting capacity keeps a copy for each workload, since each is counted alone.
struct Allowances {
  Quotas quotas;
  std::optional<VolumeController> volumes;
};

/// The store, admission and the controllers, wired together: a stand-in for an API server and its controller manager.
class ControlPlane {
 public:
  ControlPlane(model::ValuePool& pool, const model::Interest& interest, ReadOptions read_options);

  /// Admits all that was read, and expands the workloads that are `wanted`.
  Input start(const std::function<bool(const ObjectRecord&)>& wanted);
  /// Lays further objects over the store, and appends to `changed` those that replace one. Objects that are new are
  /// left for `add_new_objects`.
  void put_objects(const Store& given, std::vector<model::ObjectSpec>& changed);
  /// Gives autoscaled workloads their replicas, and returns those that this changed, as they were before.
  std::vector<ObjectRecord> autoscale();

  /// Passes a pod that was just put in the store through LimitRanges and quotas, and removes it if they refuse it.
  Replica create(const PodRecord& pod);
  /// Gives the pod's share of the quotas back, and frees its name.
  void remove_pod(Value space, Value name);
  /// Admits and appends the objects that came to the store since the last call.
  void add_new_objects(std::vector<model::ObjectSpec>& objects);
  void use_namespace(Value name);

  ReadOptions options;
  Editor editor;
  Kinds kinds;
  SpecBuilder specs;
  Warnings warnings;
  Store store{editor};
  DocumentReader documents{editor, kinds, warnings, options.progress};
  Decoder decoder{editor, kinds};
  Admission admission{editor, warnings};
  Allowances allowances{Quotas(editor)};
  PodMaker maker{editor, kinds, admission, store};
  CustomWorkloads custom{editor, kinds, store, maker, warnings, options};
  Expander expander{editor, store, maker, custom, warnings, options.max_replicas};

 private:
  Pods all_pods(const std::function<bool(const ObjectRecord&)>& wanted);
  Replica check(const PodRecord& pod);
  std::string refusal_of(const PodRecord& pod);
  void add_object(ObjectRecord object, std::vector<model::ObjectSpec>& objects);
  void admit_claim(ObjectRecord& claim, std::vector<model::ObjectSpec>& objects);

  NodeReferenceCheck node_references_{store, warnings};
  std::optional<DisruptionController> disruptions_;
  std::unordered_set<Value> namespaces_;
  /// By a pod's body: PodFacts::gang and PodFacts::gang_group.
  std::unordered_map<Value, std::pair<Value, Value>> gangs_;
  std::map<std::string, std::string> claims_to_bind_;
  size_t objects_given_ = 0;
};

}  // namespace hoist::manifest
