#include "manifest/admission.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/suggest.hpp>

#include "document/document.hpp"
#include "manifest/pod_defaults.hpp"
#include "manifest/timestamp.hpp"

namespace hoist::manifest {
namespace {

using document::quote;

constexpr std::string_view keep_as_given = "; to keep it as it is, mark the pod as admitted with a metadata.uid";

bool same_quantities(Value left, Value right) {
  return left.size() == right.size() &&
         std::all_of(left.members().begin(), left.members().end(), [right](const Member& member) {
           return parse_quantity(member.value.text()) == parse_quantity(right[member.key].text());
         });
}

}  // namespace

Admission::Admission(Editor& editor, Warnings& warnings) : editor_(editor), warnings_(warnings) {
  constexpr int64_t cluster_critical = 2'000'000'000;
  constexpr int64_t node_critical = 2'000'001'000;
  const auto with_value = [&editor](int64_t value) { return editor.object({{"value", editor.pool().number(value)}}); };
  priorities_.given[editor.text("system-cluster-critical")] = with_value(cluster_critical);
  priorities_.given[editor.text("system-node-critical")] = with_value(node_critical);
}

void Admission::learn(const ObjectRecord& object) {
  const Value metadata = object.fields["metadata"];
  switch (object.role()) {
    case Role::priority_class:
      priorities_.given[object.name] = object.fields;
      break;
    case Role::runtime_class:
      runtimes_.given[object.name] = object.fields;
      break;
    case Role::limit_range:
      limit_ranges_[object.space][object.name.text()] = object.fields["spec"]["limits"];
      break;
    case Role::storage_class:
      default_storage_classes_.erase(object.name.text());
      if (metadata["annotations"]["storageclass.kubernetes.io/is-default-class"].text() == "true" ||
          metadata["annotations"]["storageclass.beta.kubernetes.io/is-default-class"].text() == "true") {
        const auto created = parse_timestamp(metadata["creationTimestamp"].text());
        default_storage_classes_[object.name.text()] = created.value_or(model::never);
      }
      return;
    default:
      return;
  }
  if (!admitted_.empty()) admitted_.clear();
}

void Admission::learn_from(const PodRecord& pod) {
  const Value spec = pod.spec.body["spec"];
  for (Classes* classes : {&priorities_, &runtimes_}) {
    if (const Value name = spec[classes->field]) classes->examples.emplace(name, spec);
  }
}

Value Admission::admit_pod(Value draft, Value space, const Subject& subject, bool trusted) {
  const uint64_t key = key_of(draft, space);
  if (const auto known = admitted_.find(key); known != admitted_.end()) return known->second;
  took_trust_ = false;
  draft = apply_limit_ranges(default_requests(editor_, draft), space);
  draft = apply_priority(draft, subject, trusted);
  draft = apply_runtime_class(default_tolerations(editor_, draft), subject, trusted);
  draft = merge_label_keys(editor_, draft);
  if (!took_trust_) admitted_.emplace(key, draft);
  return draft;
}

Value Admission::apply_limit_ranges(Value draft, Value space) {
  const auto ranges = limit_ranges_.find(space);
  if (ranges == limit_ranges_.end()) return draft;
  Value limits;
  Value requests;
  for (const auto& [name, items] : ranges->second) {
    for (const Value item : items.items()) {
      if (item["type"] != "Container") continue;
      const Value limit = editor_.fill(item["default"], item["max"]);
      limits = editor_.fill(limits, limit);
      requests = editor_.fill(requests, editor_.fill(editor_.fill(item["defaultRequest"], limit), item["min"]));
    }
  }
  return each_container(editor_, draft, [&](Value container) {
    const Value given = container["resources"];
    container = editor_.set(container, {"resources", "limits"}, editor_.fill(given["limits"], limits));
    return editor_.set(container, {"resources", "requests"}, editor_.fill(given["requests"], requests));
  });
}

Value Admission::apply_priority(Value draft, const Subject& subject, bool trusted) {
  const Value spec = draft["spec"];
  const Value named = editor_.name(spec["priorityClassName"].text());
  const Value name = named ? named : default_priority_class();
  Value value;
  Value policy;
  if (const auto known = priorities_.given.find(name); known != priorities_.given.end()) {
    value = known->second["value"];
    policy = known->second["preemptionPolicy"];
  } else if (name) {
    const Value example = example_of(priorities_, name, subject, trusted);
    value = example["priority"];
    policy = example["preemptionPolicy"];
  }
  if (!value) value = editor_.pool().number(int64_t{0});
  if (policy.text().empty()) policy = editor_.text("PreemptLowerPriority");

  const auto settle = [&](std::string_view field, Value wanted) {
    const std::string_view given = spec[field].text();
    if (given.empty()) draft = editor_.set(draft, {"spec", field}, wanted);
    if (given.empty() || given == wanted.text() || took_trust_) return;
    const std::string source = name ? "of the PriorityClass " + quote(name.text()) : "of a pod with no PriorityClass";
    subject.fail("spec." + std::string(field), printable(given) + " contradicts the " + std::string(wanted.text()) +
                                                   " " + source + std::string(keep_as_given));
  };
  settle("priority", value);
  settle("preemptionPolicy", policy);
  return editor_.set(draft, {"spec", "priorityClassName"}, name);
}

Value Admission::default_priority_class() const {
  // Of several, the lowest.
  const auto rank = [this](Value name) {
    return std::pair(priorities_.given.at(name)["value"].integer().value_or(0), name.text());
  };
  Value chosen;
  for (const auto& [name, fields] : priorities_.given) {
    if (fields["globalDefault"].is_true() && (!chosen || rank(name) < rank(chosen))) chosen = name;
  }
  return chosen;
}

Value Admission::apply_runtime_class(Value draft, const Subject& subject, bool trusted) {
  const Value spec = draft["spec"];
  const Value name = editor_.name(spec["runtimeClassName"].text());
  const auto known = runtimes_.given.find(name);
  if (name && known == runtimes_.given.end()) {
    const Value example = example_of(runtimes_, name, subject, trusted);
    return spec["overhead"] ? draft : editor_.set(draft, {"spec", "overhead"}, example["overhead"]);
  }
  const Value runtime = name ? known->second : Value();
  const Value overhead = runtime["overhead"]["podFixed"];
  if (!spec["overhead"].empty() && !same_quantities(spec["overhead"], overhead)) {
    const std::string cause = name ? "differs from that of the RuntimeClass " + quote(name.text())
                                   : "comes only from a RuntimeClass, and the pod names none";
    subject.fail("spec.overhead", cause + std::string(keep_as_given));
  }
  if (!name) return draft;

  const Value selector = runtime["scheduling"]["nodeSelector"];
  for (const auto [key, value] : selector.members()) {
    if (const Value own = spec["nodeSelector"][key]; own && own != value) {
      subject.fail("spec.nodeSelector", quote(key.text()) + " contradicts the RuntimeClass " + quote(name.text()));
    }
  }
  const auto more = runtime["scheduling"]["tolerations"].items();
  const Value tolerations = editor_.add(spec["tolerations"], std::vector(more.begin(), more.end()));
  draft = editor_.set(draft, {"spec", "nodeSelector"}, editor_.fill(spec["nodeSelector"], selector));
  draft = editor_.set(draft, {"spec", "tolerations"}, tolerations);
  return editor_.set(draft, {"spec", "overhead"}, overhead);
}

Value Admission::example_of(const Classes& classes, Value name, const Subject& subject, bool trusted) {
  const std::string field = "spec." + std::string(classes.field);
  const std::string absence = "the " + std::string(classes.kind) + " " + quote(name.text()) + " is not in the input";
  if (!trusted) {
    std::vector<std::string> names;
    for (const auto& [known, fields] : classes.given) names.push_back(printable(known.text()));
    std::sort(names.begin(), names.end());
    constexpr size_t longest_name = 253;
    subject.fail(field, absence + suggest(name.text().substr(0, longest_name), names));
  }
  took_trust_ = true;
  const auto example = classes.examples.find(name);
  if (example != classes.examples.end()) return example->second;
  warnings_.add(subject, field, absence + ", nor is any pod of it, so new pods go without");
  return {};
}

Value Admission::admit_claim(Value claim) const {
  const bool has_class =
      claim["spec"]["storageClassName"] || claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  if (has_class || default_storage_classes_.empty()) return claim;
  // Of several, the newest, and then the first by name.
  const auto chosen = std::max_element(default_storage_classes_.begin(), default_storage_classes_.end(),
                                       [](const auto& left, const auto& right) { return left.second < right.second; });
  return editor_.set(claim, {"spec", "storageClassName"}, editor_.text(chosen->first));
}

}  // namespace hoist::manifest
