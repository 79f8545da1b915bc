#include "manifest/control_plane/writer.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

#include "document/document.hpp"
#include "manifest/controllers/device_claims.hpp"
#include "manifest/decode/digests.hpp"
#include "manifest/store/object_fields.hpp"
#include "manifest/store/timestamp.hpp"

namespace hoist::manifest {
namespace {

void carry_out(ControlPlane& plane, std::span<const model::NodeSpec> nodes, std::span<const Patch> patches) {
  Editor& editor = plane.editor;
  for (const Patch& patch : patches) {
    const KindInfo& kind = plane.kinds.find(patch.api_version, patch.kind);
    const ObjectRecord* found = plane.store.find(kind, editor.name(patch.space), editor.text(patch.name));
    if (found == nullptr) continue;
    ObjectRecord object = *found;
    object.fields = editor.patch(object.fields, document::parse(editor.pool(), patch.json, "a plugin's patch"));
    plane.store.update(object);
  }
  if (patches.empty()) return;
  VolumeController volumes(editor, plane.kinds, plane.store);
  for (size_t i = 0, end = plane.store.objects().size(); i < end; ++i) {
    const ObjectRecord& object = plane.store.objects()[i];
    if (object.builtin() != Builtin::claim || object.refused) continue;
    if (const auto binding = volumes.bind(object, nodes)) {
      plane.store.update(binding->claim);
      plane.store.put(binding->volume);
    }
  }
}

class Writer {
 public:
  Writer(std::ostream& out, ControlPlane& plane) : out_(out), plane_(plane), editor_(plane.editor) {}

  void node(const model::NodeSpec& node) {
    Value quantities;
    for (const auto [name, amount] : node.body["allocatable"].members()) {
      quantities =
          editor_.set(quantities, {name.text()}, editor_.text(std::string(amount.text()) + (name == "cpu" ? "m" : "")));
    }
    const Value fields =
        editor_.set(editor_.set(node.body, {"allocatable"}, {}), {"status", "allocatable"}, quantities);
    write(plane_.kinds.of(Builtin::node), {}, node.name, fields);
  }

  /// The store has more of a pod than the scheduler, which only adds the node and the plugins' annotations.
  void pod(const model::PodSpec& spec) {
    const PodRecord* known = plane_.store.find_pod(spec.space, spec.name);
    PodRecord record = known != nullptr ? *known : PodRecord{spec};
    const Value body = editor_.set(record.spec.body, {"requests"}, {});
    if (record.spec.node != spec.node || known == nullptr) {
      record.facts.is_ready = static_cast<bool>(spec.node);
      record.facts.is_starting = false;
    }
    record.spec = spec;
    record.spec.body = editor_.set(body, {"metadata", "annotations"},
                                   editor_.fill(spec.body["metadata"]["annotations"], body["metadata"]["annotations"]));
    for (const Value key : spec.body["labels_from_node"].items()) {
      const Editor::Path label{"metadata", "labels", key.text()};
      record.spec.body = editor_.set(record.spec.body, label, Editor::at(spec.body, label));
    }
    pod(written_.emplace_back(record));
    if (record.is_active()) active_pods_.add(written_.back());
  }

  void pod(const PodRecord& record) {
    const model::PodSpec& spec = record.spec;
    const PodFacts& facts = record.facts;
    Value fields = spec.body;
    const auto set = [&](Editor::Path path, Value value) { fields = editor_.set(fields, path, value); };
    const auto timestamp = [&](Time time) {
      return time == model::never ? Value() : editor_.text(format_timestamp(time));
    };
    if (facts.controller_kind && !controller_of(fields)["name"]) {
      set({"metadata", "ownerReferences"}, plane_.maker.owners("v1", facts.controller_kind, facts.controller_name));
    }
    if (facts.is_static) set({"metadata", "annotations", "kubernetes.io/config.mirror"}, editor_.text("saved"));
    if (facts.deletion_cost != 0) {
      set({"metadata", "annotations", "controller.kubernetes.io/pod-deletion-cost"},
          editor_.text(std::to_string(facts.deletion_cost)));
    }
    set({"metadata", "creationTimestamp"}, timestamp(spec.created));
    if ((spec.flags & HOIST_POD_TERMINATING) != 0) set({"metadata", "deletionTimestamp"}, timestamp(facts.finished));
    set({"spec", "nodeName"}, spec.node);

    std::string_view phase = spec.node && !facts.is_starting ? "Running" : "Pending";
    if (facts.is_finished) phase = record.succeeded ? "Succeeded" : "Failed";
    const Value unready = editor_.object({{"status", editor_.text("False")}, {"type", editor_.text("Ready")}});
    const Value claims = fields["status"];
    set({"status"}, editor_.object({{"extendedResourceClaimStatus", claims["extendedResourceClaimStatus"]},
                                    {"resourceClaimStatuses", claims["resourceClaimStatuses"]},
                                    {"conditions", spec.node && !facts.is_ready ? editor_.array({unready}) : Value()},
                                    {"nominatedNodeName", spec.nominated},
                                    {"phase", editor_.text(phase)},
                                    {"startTime", timestamp(spec.started)}}));
    write(plane_.kinds.of(Builtin::pod), spec.space, spec.name, fields);
  }

  /// A custom workload is left out: its spec may hold secrets, and its pods stand for it.
  void object(const ObjectRecord& object) {
    if (object.refused || object.builtin() == Builtin::custom_workload || object.kind->name == "Secret") return;
    Value fields = object.fields;
    const Value pod =
        object.pod_template ? object.pod_template : editor_.set(object.pod_body, {"spec", "nodeName"}, object.node);
    if (object.builtin() == Builtin::controller_revision) {
      fields = editor_.set(fields, {"data", "spec", "template"}, pod);
    } else if (object.builtin() == Builtin::cron_job) {
      fields = editor_.set(fields, {"spec", "jobTemplate", "spec", "template"}, pod);
    } else if (is_workload(object.builtin())) {
      fields = editor_.set(fields, {"spec", "template"}, pod);
    }
    Value digests = object.digests;
    if (digests && !object.admitted && !digests["lastApplied"])
      digests = editor_.set(digests, {"lastApplied"}, digests["spec"]);
    fields = editor_.set(fields, {digests_key}, digests);
    if (object.builtin() == Builtin::resource_quota || (object.builtin() == Builtin::budget && is_outdated(object))) {
      fields = editor_.set(fields, {"status"}, {});
    }
    write(*object.kind, object.space, object.name, fields);
  }

 private:
  /// Without its status, a budget gets a new one when it is read.
  bool is_outdated(const ObjectRecord& budget) const {
    const Pods pods = active_pods_.select(budget.space, budget.fields["spec"]["selector"]);
    const Value status = budget.fields["status"];
    return lacks_budget_status(budget) || status["expectedPods"].integer() != std::ssize(pods) ||
           status["currentHealthy"].integer() !=
               std::ranges::count_if(pods, [](const PodRecord* pod) { return pod->facts.is_ready; });
  }

  void write(const KindInfo& kind, Value space, Value name, Value fields) {
    const Value metadata = editor_.fill(editor_.object({{"name", name}, {"namespace", space}}), fields["metadata"]);
    const Value head = editor_.object({{"apiVersion", kind.api_version},
                                       {"kind", kind.name},
                                       {"metadata", editor_.set_default(metadata, {"uid"}, "saved")}});
    out_ << std::exchange(separator_, ",\n") << document::to_json(editor_.fill(head, fields));
  }

  std::ostream& out_;
  ControlPlane& plane_;
  Editor& editor_;
  std::deque<PodRecord> written_;
  LabelIndex active_pods_;
  const char* separator_ = "\n";
};

}  // namespace

void write_cluster(std::ostream& out, ControlPlane& plane, const model::Snapshot& cluster,
                   std::span<const Patch> patches) {
  carry_out(plane, cluster.nodes, patches);
  Writer writer(out, plane);
  out << R"({"apiVersion":"v1","kind":"List","items":[)";
  for (const model::NodeSpec& node : cluster.nodes) writer.node(node);
  for (const model::PodSpec& pod : cluster.pods) writer.pod(pod);
  // A Job must not run its finished pods again.
  for (const PodRecord& pod : plane.store.pods()) {
    if (pod.facts.is_finished && !pod.removed) writer.pod(pod);
  }
  const ClaimRelease release(plane.editor, plane.store, cluster);
  std::unordered_set<Value> nodes;
  for (const model::NodeSpec& node : cluster.nodes) nodes.insert(node.name);
  for (ObjectRecord object : plane.store.objects()) {
    // NodeDaemons also makes objects for nodes that never join.
    if (object.node && !object.pod_body && !nodes.contains(object.node)) continue;
    if (object.builtin() == Builtin::resource_claim) object.fields = release.fields_of(object);
    writer.object(object);
  }
  out << "\n]}\n";
}

}  // namespace hoist::manifest
