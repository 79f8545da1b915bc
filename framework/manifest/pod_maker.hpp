#pragma once

#include <string>

#include "manifest/admission.hpp"
#include "manifest/label_index.hpp"
#include "manifest/store.hpp"

namespace hoist::manifest {

/// What the pods of one workload have in common.
struct Pattern {
  Subject subject;
  Role role = Role::pod;
  Value space;
  Value name;
  Value draft;
  Value node;
  Value claim_templates;
  bool is_indexed = false;
  PodFacts facts;
  bool trusted = false;   ///< it comes from an object that was admitted
  bool admitted = false;  ///< and that object is a pod
  int64_t next_ordinal = 0;
};

/// Makes pods and their claims as controllers do, admits them, and puts them in the store.
class PodMaker {
 public:
  PodMaker(Editor& editor, const Kinds& kinds, Admission& admission, Store& store)
      : editor_(editor), kinds_(kinds), admission_(admission), store_(store) {}

  /// For a Deployment, this continues the ReplicaSet of its newest `existing` pod, or else makes one.
  Pattern pattern(const ObjectRecord& workload, const Pods& existing);
  static Pattern pattern(const PodRecord& pod);

  /// NAME-ORDINAL, with the next ordinal whose name is free.
  const PodRecord& add_next(Pattern& pattern);
  /// Takes the place of any pod with that ordinal.
  const PodRecord& add_numbered(const Pattern& pattern, int64_t ordinal);
  /// A DaemonSet's pod, which only `node` will do for.
  void add_daemon(const Pattern& pattern, Value node);
  /// The claims of a pod's generic ephemeral volumes, unless they exist.
  void add_ephemeral_claims(const PodRecord& pod);

  Value numbered_name(const Pattern& pattern, int64_t ordinal);

 private:
  Value replica_set_of(const ObjectRecord& deployment, const Pods& existing, Value& draft);
  Value with_daemon_tolerations(Value draft);
  Value with_claims(const Pattern& pattern, Value draft, Value pod_name);
  const PodRecord& add(const Pattern& pattern, Value name, Value draft);
  void add_claim(Value claim, Value space, Value name, Place place);
  Value owners(std::string_view api_version, Value kind, Value name);

  Editor& editor_;
  const Kinds& kinds_;
  Admission& admission_;
  Store& store_;
};

}  // namespace hoist::manifest
