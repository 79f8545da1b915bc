#include "manifest/controllers/revisions.hpp"

#include <algorithm>
#include <string>

#include "document/document.hpp"
#include "manifest/decode/digests.hpp"

namespace hoist::manifest {
namespace {

Value identity_of(Editor& editor, const ObjectRecord* source) {
  return source != nullptr ? template_identity(editor, source->digests["spec"]) : Value();
}

Value suffixed(Editor& editor, const ObjectRecord& workload, std::string_view suffix) {
  return editor.text(std::string(workload.name.text()).append("-").append(suffix));
}

/// The name of the revision that a pod says it has. Pods that say nothing, as in a hand-written cluster, share one.
Value revision_name_of(Editor& editor, const ObjectRecord& workload, const PodRecord& pod) {
  const Value hash = pod.labels()["controller-revision-hash"];
  if (workload.builtin() == Builtin::deployment && pod.facts.controller_name) return pod.facts.controller_name;
  if (workload.builtin() == Builtin::stateful_set && hash) return hash;
  return suffixed(editor, workload, hash ? hash.text() : "0");
}

}  // namespace

History find_history(Editor& editor, const Kinds& kinds, const Store& store, const ObjectRecord& workload,
                     const ObjectRecord* live, const Pods& pods) {
  const KindInfo& kind =
      kinds.of(workload.builtin() == Builtin::deployment ? Builtin::replica_set : Builtin::controller_revision);
  const auto stored = [&](Value name) {
    const ObjectRecord* object = store.find(kind, workload.space, name);
    return object != nullptr && object->pod_template ? object : nullptr;
  };
  History history;
  std::vector<Revision>& revisions = history.revisions;
  const auto index_of = [&](Value name) -> size_t {
    return std::ranges::find(revisions, name, &Revision::name) - revisions.begin();
  };

  Pods by_age = pods;
  std::ranges::stable_sort(by_age, {}, [](const PodRecord* pod) { return pod->spec.created; });
  Value newest;
  for (const PodRecord* pod : by_age) {
    newest = revision_name_of(editor, workload, *pod);
    if (index_of(newest) == revisions.size()) revisions.push_back({newest, stored(newest)});
    revisions[index_of(newest)].pods.push_back(pod);
  }

  // Where the input lacks a revision's own object, the live workload has the template of its latest revision. The
  // status of a StatefulSet names that revision; otherwise it is taken to be that of the newest pod.
  const auto with_identity = [&](Value identity) -> size_t {
    const auto is_same = [&](const Revision& revision) {
      return identity && identity_of(editor, revision.source) == identity;
    };
    return std::ranges::find_if(revisions, is_same) - revisions.begin();
  };
  const Value status = live != nullptr ? live->fields["status"] : Value();
  const size_t latest = index_of(status["updateRevision"] ? status["updateRevision"] : newest);
  if (live != nullptr && live->pod_template && latest < revisions.size() && revisions[latest].source == nullptr &&
      with_identity(identity_of(editor, live)) == revisions.size()) {
    revisions[latest].source = live;
  }

  const Value identity = identity_of(editor, &workload);
  history.update = with_identity(identity);
  if (history.update == revisions.size()) {
    revisions.push_back({suffixed(editor, workload, digest(document::to_json(identity))), &workload});
  }
  const size_t current = index_of(status["currentRevision"]);
  history.current = current < revisions.size() ? current : 0;
  return history;
}

}  // namespace hoist::manifest
