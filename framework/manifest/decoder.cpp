#include "manifest/decoder.hpp"

#include <algorithm>
#include <hoist/requests.hpp>

#include "document/stream.hpp"
#include "manifest/timestamp.hpp"

namespace hoist::manifest {
namespace {

template <class Test>
Value find_item(Value array, Test test) {
  const auto found = std::find_if(array.items().begin(), array.items().end(), test);
  return found != array.items().end() ? *found : Value();
}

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
Time end_of(Value status) {
  std::optional<Time> latest;
  for (const std::string_view list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Value container : status[list].items()) {
      latest = std::max(latest, parse_timestamp(container["state"]["terminated"]["finishedAt"].text()));
    }
  }
  return latest.value_or(model::never);
}

uint32_t flags_of(Value pod) {
  if (!pod["metadata"]["deletionTimestamp"]) return 0;
  const Value target = condition_of(pod, "DisruptionTarget");
  const bool preempted = target["status"] == "True" && target["reason"] == "PreemptionByScheduler";
  return HOIST_POD_TERMINATING | (preempted ? HOIST_POD_PREEMPTED : 0);
}

/// Whether `candidate` is a quantity, and above `held`.
bool exceeds(Value candidate, Value held) {
  return candidate.text() != held.text() && parse_quantity(candidate.text()) > parse_quantity(held.text());
}

}  // namespace

Value condition_of(Value object, std::string_view type) {
  return find_item(object["status"]["conditions"], [type](Value condition) { return condition["type"] == type; });
}

Value controller_of(Value object) {
  return find_item(object["metadata"]["ownerReferences"], [](Value owner) { return owner["controller"].is_true(); });
}

Subject identify(Value object, const KindInfo& kind, const std::string* file) {
  const Value metadata = object["metadata"];
  std::string_view space = kind.scope == KindInfo::Scope::cluster ? "" : metadata["namespace"].text();
  if (space.empty() && kind.scope == KindInfo::Scope::name_space) space = "default";
  return {{file, document::line_of(object)}, kind.name.text(), space, metadata["name"].text()};
}

Decoder::Decoder(Editor& editor, const Kinds& kinds)
    : editor_(editor),
      node_fields_(kinds.of(Role::node).fields),
      pod_fields_(kinds.of(Role::pod).fields),
      pod_and_volume_fields_(pod_fields_) {
  pod_and_volume_fields_.add("spec.volumes.name");
  pod_and_volume_fields_.add("spec.volumes.ephemeral");
  model::FieldSet parent;
  parent.add("all");
  everything_ = *parent.below("all");
}

NodeRecord Decoder::node(Value object, const Subject& subject) {
  const Value status = object["status"];
  const Value given = status["allocatable"] ? status["allocatable"] : status["capacity"];
  const Value quantities = editor_.import(given, everything_);
  Value body = editor_.import(object, node_fields_);
  const model::FieldSet* status_fields = node_fields_.below("status");
  if (status_fields != nullptr && status_fields->below("allocatable") != nullptr) {
    body = editor_.set(body, {"status", "allocatable"}, quantities);
  }
  return {{editor_.text(subject.name), editor_.set(body, {"allocatable"}, allocatable(quantities))},
          editor_.import(object["spec"]["taints"], everything_),
          !status.empty()};
}

Value Decoder::allocatable(Value quantities) {
  Value& amounts = allocatables_[quantities];
  if (amounts) return amounts;
  std::vector<Member> members;
  for (const auto [name, quantity] : quantities.members()) {
    // Requests stop at max_amount, and one that did must fit nowhere.
    const int64_t amount = to_amount(name.text(), parse_quantity(quantity.text()).value_or(0));
    members.push_back({name, editor_.pool().number(std::min(amount, max_amount - 1))});
  }
  return amounts = editor_.pool().object(members);
}

PodRecord Decoder::pod(Value object, const Subject& subject, bool admitted) {
  const Value metadata = object["metadata"];
  const Value status = object["status"];
  const Value phase = status["phase"];
  const Value ephemeral =
      find_item(object["spec"]["volumes"], [](Value volume) { return volume["ephemeral"].is_object(); });

  PodRecord record{.place = subject.place, .admitted = admitted, .succeeded = phase == "Succeeded"};
  model::PodSpec& spec = record.spec;
  spec.space = editor_.text(subject.space);
  spec.name = editor_.text(subject.name);
  spec.node = editor_.name(object["spec"]["nodeName"].text());
  spec.body = draft(object, static_cast<bool>(ephemeral));
  if (spec.node) spec.body = resized(spec.body, object);
  if (!spec.node) spec.nominated = editor_.name(status["nominatedNodeName"].text());
  spec.flags = flags_of(object);
  spec.created = time_of(metadata["creationTimestamp"]);
  spec.started = time_of(status["startTime"]);

  PodFacts& facts = record.facts;
  const Value controller = controller_of(object);
  facts.is_static = metadata["annotations"]["kubernetes.io/config.mirror"] || controller["kind"] == "Node";
  facts.controller_kind = editor_.name(controller["kind"].text());
  facts.controller_name = editor_.name(controller["name"].text());
  facts.is_finished = record.succeeded || phase == "Failed";
  if (facts.is_finished) facts.finished = end_of(status);
  if (facts.finished == model::never) facts.finished = time_of(metadata["deletionTimestamp"]);
  // Without a kubelet's word, as in a manifest, a pod on a node is taken to be well.
  const Value ready = condition_of(object, "Ready");
  facts.is_ready = spec.node && record.is_active() && (!ready || ready["status"] == "True");
  facts.is_starting = spec.node && phase == "Pending";
  return record;
}

Value Decoder::draft(Value pod, bool with_volumes) {
  return editor_.import(pod, with_volumes ? pod_and_volume_fields_ : pod_fields_, key_named(pod["spec"], "nodeName"));
}

Value Decoder::resized(Value draft, Value pod) {
  const Value status = pod["status"];
  if (status.empty()) return draft;
  const bool infeasible = condition_of(pod, "PodResizePending")["reason"] == "Infeasible";
  const auto fold = [&](std::string_view list, Value statuses) {
    // A draft has no names, but it keeps the order.
    auto given = pod["spec"][list].items().begin();
    draft = editor_.each(draft, {"spec", list}, [&](Value container) {
      while (!*given) ++given;
      const std::string_view name = (*given++)["name"].text();
      const Value actual = find_item(statuses, [name](Value candidate) { return candidate["name"] == name; });
      if (!actual["resources"] || (list == "initContainers" && !is_sidecar(container))) return container;
      Value requests = infeasible ? Value() : container["resources"]["requests"];
      for (const Value granted : {actual["resources"]["requests"], actual["allocatedResources"]}) {
        std::vector<Member> raised;
        for (const auto [resource, quantity] : granted.members()) {
          if (!exceeds(quantity, requests[resource.text()])) continue;
          raised.push_back({editor_.text(resource.text()), editor_.text(quantity.text())});
        }
        if (!raised.empty()) requests = editor_.fill(editor_.pool().object(raised), requests);
      }
      return editor_.set(container, {"resources", "requests"}, requests);
    });
  };
  fold("containers", status["containerStatuses"]);
  fold("initContainers", status["initContainerStatuses"]);
  return draft;
}

ObjectRecord Decoder::object(Value object, const KindInfo& kind, const Subject& subject, bool admitted) {
  ObjectRecord record{&kind,
                      editor_.name(subject.space),
                      editor_.text(subject.name),
                      editor_.import(object, kind.fields),
                      subject.place,
                      admitted};
  if (is_workload(kind.role)) {
    const Value spec = kind.role == Role::cron_job ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
    if (spec["template"]) record.draft = draft(spec["template"], true);
    record.node = editor_.name(spec["template"]["spec"]["nodeName"].text());
  }
  return record;
}

}  // namespace hoist::manifest
