#include "manifest/decode/decoder.hpp"

#include <algorithm>
#include <hoist/requests.hpp>

#include "document/stream.hpp"
#include "manifest/decode/digests.hpp"
#include "manifest/decode/resizes.hpp"
#include "manifest/decode/state_fields.hpp"
#include "manifest/store/object_fields.hpp"
#include "manifest/store/timestamp.hpp"

namespace hoist::manifest {
namespace {

const NodeStateFields node_state;

Value key_named(Value object, std::string_view name) {
  for (const auto [key, value] : object.members()) {
    if (key == name) return key;
  }
  return {};
}

Time time_of(Value timestamp) {
  constexpr std::string_view unset = "0001-01-01T00:00:00Z";  // as Go programs write it
  return timestamp == unset ? model::never : parse_timestamp(timestamp.text()).value_or(model::never);
}

/// When the last container ended.
Time end_of(Value pod) {
  std::optional<Time> latest;
  for (const Value list : {pod_state.container_statuses(pod), pod_state.init_container_statuses(pod)}) {
    for (const Value container : list.items()) {
      latest = std::max(latest, parse_timestamp(container["state"]["terminated"]["finishedAt"].text()));
    }
  }
  return latest.value_or(model::never);
}

uint32_t flags_of(Value pod) {
  if (!pod_state.deleted(pod)) return 0;
  const Value target = find_condition(pod_state.conditions(pod), "DisruptionTarget");
  const bool preempted = target["status"] == "True" && target["reason"] == "PreemptionByScheduler";
  return HOIST_POD_TERMINATING | (preempted ? HOIST_POD_PREEMPTED : 0);
}

}  // namespace

model::FieldSet decoded_fields(const Kinds& kinds, const KindInfo& kind) {
  model::FieldSet fields = kind.fields;
  for (const char* path : {"metadata.name", "metadata.namespace", "metadata.uid"}) fields.add(path);
  if (kind.builtin == Builtin::node) {
    fields.merge(node_state.all);
  } else if (kind.builtin == Builtin::pod) {
    fields.merge(pod_spec.all);
    fields.merge(pod_state.all);
  } else if (is_workload(kind.builtin) || has_revisions(kind.builtin)) {
    model::FieldSet pod = kinds.of(Builtin::pod).fields;
    pod.merge(pod_spec.all);
    std::string prefix = "spec.template.";
    if (kind.builtin == Builtin::cron_job) prefix.insert(0, "spec.jobTemplate.");
    if (kind.builtin == Builtin::controller_revision) prefix.insert(0, "data.");
    for (const std::string& path : pod.paths()) fields.add(prefix + path);
  }
  return fields;
}

Subject identify(Value object, const KindInfo& kind, const std::string* file, std::string_view default_namespace) {
  const Value metadata = object["metadata"];
  std::string_view space = kind.scope == KindInfo::Scope::cluster ? "" : metadata["namespace"].text();
  if (space.empty() && kind.scope == KindInfo::Scope::name_space) space = default_namespace;
  return {{file, document::line_of(object)}, kind.name.text(), space, metadata["name"].text()};
}

Decoder::Decoder(Editor& editor, const Kinds& kinds)
    : editor_(editor),
      node_fields_(kinds.of(Builtin::node).fields),
      pod_fields_(kinds.of(Builtin::pod).fields),
      pod_and_volume_fields_(pod_fields_),
      template_fields_(pod_fields_) {
  template_fields_.merge(pod_spec.all);
  pod_and_volume_fields_.add("spec.volumes.name");
  pod_and_volume_fields_.add("spec.volumes.ephemeral");
  model::FieldSet parent;
  parent.add("all");
  everything_ = *parent.below("all");
}

NodeRecord Decoder::node(Value object, const Subject& subject) {
  const Value given = node_state.allocatable(object) ? node_state.allocatable(object) : node_state.capacity(object);
  const Value quantities = editor_.import(given, everything_);
  Value body = editor_.import(object, node_fields_);
  const model::FieldSet* status_fields = node_fields_.below("status");
  if (status_fields != nullptr && status_fields->below("allocatable") != nullptr) {
    body = editor_.set(body, {"status", "allocatable"}, quantities);
  }
  return {{editor_.text(subject.name), editor_.set(body, {"allocatable"}, allocatable(quantities))},
          editor_.import(node_state.taints(object), everything_),
          !object["status"].empty()};
}

Value Decoder::allocatable(Value quantities) {
  Value& amounts = allocatables_[quantities];
  if (amounts) return amounts;
  std::vector<Member> members;
  for (const auto [name, quantity] : quantities.members()) {
    // Requests are capped at max_amount. A capped request must fit nowhere, so nodes stay below that.
    const int64_t amount = to_amount(name.text(), parse_quantity(quantity.text()).value_or(0));
    members.push_back({name, editor_.pool().number(std::min(amount, max_amount - 1))});
  }
  return amounts = editor_.pool().object(members);
}

PodRecord Decoder::pod(Value object, const Subject& subject, bool admitted) {
  const Value phase = pod_state.phase(object);
  const Value ephemeral =
      find_item(pod_spec.volumes(object), [](Value volume) { return volume["ephemeral"].is_object(); });

  PodRecord record{.location = subject.location, .admitted = admitted, .succeeded = phase == "Succeeded"};
  model::PodSpec& spec = record.spec;
  spec.space = editor_.text(subject.space);
  spec.name = editor_.text(subject.name);
  spec.node = editor_.name(pod_spec.node_name(object).text());
  spec.body = pod_body(object, static_cast<bool>(ephemeral));
  if (spec.node) spec.body = with_held_resources(editor_, spec.body, object);
  if (!spec.node) spec.nominated = editor_.name(pod_state.nominated(object).text());
  spec.flags = flags_of(object);
  spec.created = time_of(pod_state.created(object));
  spec.started = time_of(pod_state.started(object));

  PodFacts& facts = record.facts;
  const Value controller = find_controller(pod_state.owners(object));
  facts.is_static = pod_state.mirror(object) || controller["kind"] == "Node";
  facts.controller_kind = editor_.name(controller["kind"].text());
  facts.controller_name = editor_.name(controller["name"].text());
  facts.deletion_cost = parse_number<int32_t>(pod_state.deletion_cost(object).text()).value_or(0);
  facts.from_manifest = !admitted;
  facts.is_new = !admitted && !spec.node;
  facts.is_finished = record.succeeded || phase == "Failed";
  if (facts.is_finished) facts.finished = end_of(object);
  if (facts.finished == model::never) facts.finished = time_of(pod_state.deleted(object));
  // A bound pod without a Ready condition, as in a manifest, counts as ready.
  const Value ready = find_condition(pod_state.conditions(object), "Ready");
  facts.is_ready = spec.node && record.is_active() && (!ready || ready["status"] == "True");
  facts.is_starting = spec.node && phase == "Pending";
  return record;
}

Value Decoder::pod_body(Value pod, bool with_volumes) {
  return editor_.import(pod, with_volumes ? pod_and_volume_fields_ : pod_fields_, key_named(pod["spec"], "nodeName"));
}

ObjectRecord Decoder::object(Value object, const KindInfo& kind, const Subject& subject, bool admitted) {
  ObjectRecord record{&kind,
                      editor_.name(subject.space),
                      editor_.text(subject.name),
                      editor_.import(object, kind.fields),
                      subject.location,
                      admitted};
  if (is_workload(kind.builtin)) {
    const Value spec = kind.builtin == Builtin::cron_job ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
    if (spec["template"]) record.pod_body = pod_body(spec["template"], true);
    record.node = editor_.name(pod_spec.node_name(spec["template"]).text());
  }
  return record;
}

void Decoder::add_revision(ObjectRecord& record, Value object) {
  record.digests = digests_of(editor_, object, record.builtin());
  const Value spec = record.builtin() == Builtin::controller_revision ? object["data"]["spec"] : object["spec"];
  if (spec["template"].is_object()) set_template(record, editor_.import(spec["template"], template_fields_));
}

Value Decoder::with_unknown_value(Value pod, std::string_view message) {
  return pod && !message.empty() ? editor_.set(pod, {"unknown_value"}, editor_.text(message)) : pod;
}

void Decoder::set_template(ObjectRecord& record, Value pod_template) {
  record.pod_template = pod_template;
  record.pod_body = pod_body(pod_template, true);
  record.node = editor_.name(pod_spec.node_name(pod_template).text());
}

}  // namespace hoist::manifest
