#pragma once

#include <string>

#include "manifest/admission/admission.hpp"
#include "manifest/store/label_index.hpp"
#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// What the pods of one workload have in common.
struct ReplicaTemplate {
  Subject subject;
  Builtin builtin = Builtin::pod;
  Value space;
  Value name;
  Value pod_body;
  Value node;
  Value claim_templates;
  bool is_indexed = false;
  PodFacts facts;
  bool classes_exist = false;  ///< the workload or pod was admitted, so its cluster has the classes that it names
  bool admitted = false;       ///< `pod_body` is that of an admitted pod, and needs no admission
  int64_t next_ordinal = 0;
};

/// Makes pods and their claims as controllers do, admits them, and puts them in the store.
class PodMaker {
 public:
  PodMaker(Editor& editor, const Kinds& kinds, Admission& admission, Store& store)
      : editor_(editor), kinds_(kinds), admission_(admission), store_(store) {}

  /// For a Deployment, this continues the ReplicaSet of its newest `existing` pod, or else makes one.
  ReplicaTemplate template_of(const ObjectRecord& workload, const Pods& existing);
  static ReplicaTemplate template_of(const PodRecord& pod);
  /// For the pods of one revision of a Deployment, StatefulSet or DaemonSet, whose template is `workload.pod_body`.
  /// `revision` names the ReplicaSet or ControllerRevision, which is made unless it exists.
  ReplicaTemplate template_of_revision(const ObjectRecord& workload, Value revision);

  /// Adds the pod NAME-ORDINAL, with the next ordinal whose name is free.
  const PodRecord& add_next(ReplicaTemplate& source);
  /// Replaces any pod with that ordinal.
  const PodRecord& add_numbered(const ReplicaTemplate& source, int64_t ordinal);
  /// Adds a DaemonSet's pod, with a required affinity for `node`.
  const PodRecord& add_daemon(const ReplicaTemplate& source, Value node);
  /// Adds the claims of a pod's generic ephemeral volumes, unless they exist.
  void add_ephemeral_claims(const PodRecord& pod);
  /// Adds the claims of a pod's ResourceClaimTemplates, and names them in the pod's status. A pod that `is_new` gets
  /// new claims, whatever its status says.
  void add_resource_claims(PodRecord& pod, bool is_new);

  /// Adds a pod with exactly this name and body.
  const PodRecord& add(const ReplicaTemplate& source, Value name, Value body);

  /// The ownerReferences of an object with this controller.
  Value owners(std::string_view api_version, Value kind, Value name);
  Value numbered_name(const ReplicaTemplate& source, int64_t ordinal);

 private:
  ReplicaTemplate describe(const ObjectRecord& workload, Value body, Value replica_set);
  Value replica_set_of(const ObjectRecord& deployment, const Pods& existing, Value& body);
  void add_revision(const ObjectRecord& workload, Value name, Value hash);
  Value with_pod_group(const ObjectRecord& job, const Pods& existing, Value body);
  Value with_daemon_tolerations(Value body);
  Value with_claims(const ReplicaTemplate& source, Value body, Value pod_name);
  void add_claim(Value claim, Value space, Value name, Location location);

  Editor& editor_;
  const Kinds& kinds_;
  Admission& admission_;
  Store& store_;
};

}  // namespace hoist::manifest
