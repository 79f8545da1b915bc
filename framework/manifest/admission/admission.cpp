#include "manifest/admission/admission.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/suggest.hpp>

#include "document/document.hpp"
#include "manifest/admission/pod_defaults.hpp"
#include "manifest/store/timestamp.hpp"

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
  switch (object.builtin()) {
    case Builtin::priority_class:
      priorities_.given[object.name] = object.fields;
      break;
    case Builtin::runtime_class:
      runtimes_.given[object.name] = object.fields;
      break;
    case Builtin::limit_range:
      limit_ranges_.learn(object);
      break;
    case Builtin::storage_class:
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

void Admission::learn_classes_of(const PodRecord& pod) {
  const Value spec = pod.spec.body["spec"];
  for (Classes* classes : {&priorities_, &runtimes_}) {
    if (const Value name = spec[classes->field]) classes->admitted_specs.emplace(name, spec);
  }
}

Value Admission::admit_pod(Value body, Value space, const Subject& subject, bool classes_exist) {
  const uint64_t key = key_of(body, space);
  if (const auto known = admitted_.find(key); known != admitted_.end()) return known->second;
  used_missing_class_ = false;
  body = limit_ranges_.with_defaults(default_requests(editor_, body), space);
  body = apply_priority(body, subject, classes_exist);
  body = apply_runtime_class(default_tolerations(editor_, body), subject, classes_exist);
  body = merge_label_keys(editor_, body);
  if (!used_missing_class_) admitted_.emplace(key, body);
  return body;
}

Value Admission::apply_priority(Value body, const Subject& subject, bool classes_exist) {
  const Value spec = body["spec"];
  const Value named = editor_.name(spec["priorityClassName"].text());
  const Value name = named ? named : default_priority_class();
  Value value;
  Value policy;
  if (const auto known = priorities_.given.find(name); known != priorities_.given.end()) {
    value = known->second["value"];
    policy = known->second["preemptionPolicy"];
  } else if (name) {
    const Value sibling = spec_of_sibling(priorities_, name, subject, classes_exist);
    value = sibling["priority"];
    policy = sibling["preemptionPolicy"];
  }
  if (!value) value = editor_.pool().number(int64_t{0});
  if (policy.text().empty()) policy = editor_.text("PreemptLowerPriority");

  const auto set_or_check = [&](std::string_view field, Value wanted) {
    const std::string_view given = spec[field].text();
    if (given.empty()) body = editor_.set(body, {"spec", field}, wanted);
    if (given.empty() || given == wanted.text() || used_missing_class_) return;
    const std::string source = name ? "of the PriorityClass " + quote(name.text()) : "of a pod with no PriorityClass";
    subject.fail("spec." + std::string(field), printable(given) + " contradicts the " + std::string(wanted.text()) +
                                                   " " + source + std::string(keep_as_given));
  };
  set_or_check("priority", value);
  set_or_check("preemptionPolicy", policy);
  return editor_.set(body, {"spec", "priorityClassName"}, name);
}

Value Admission::default_priority_class() const {
  // If several classes are the default, the API server takes the one with the lowest value.
  const auto rank = [this](Value name) {
    return std::pair(priorities_.given.at(name)["value"].integer().value_or(0), name.text());
  };
  Value chosen;
  for (const auto& [name, fields] : priorities_.given) {
    if (fields["globalDefault"].is_true() && (!chosen || rank(name) < rank(chosen))) chosen = name;
  }
  return chosen;
}

Value Admission::apply_runtime_class(Value body, const Subject& subject, bool classes_exist) {
  const Value spec = body["spec"];
  const Value name = editor_.name(spec["runtimeClassName"].text());
  const auto known = runtimes_.given.find(name);
  if (name && known == runtimes_.given.end()) {
    const Value sibling = spec_of_sibling(runtimes_, name, subject, classes_exist);
    return spec["overhead"] ? body : editor_.set(body, {"spec", "overhead"}, sibling["overhead"]);
  }
  const Value runtime = name ? known->second : Value();
  const Value overhead = runtime["overhead"]["podFixed"];
  if (!spec["overhead"].empty() && !same_quantities(spec["overhead"], overhead)) {
    const std::string cause = name ? "differs from that of the RuntimeClass " + quote(name.text())
                                   : "comes only from a RuntimeClass, and the pod names none";
    subject.fail("spec.overhead", cause + std::string(keep_as_given));
  }
  if (!name) return body;

  const Value selector = runtime["scheduling"]["nodeSelector"];
  for (const auto [key, value] : selector.members()) {
    if (const Value own = spec["nodeSelector"][key]; own && own != value) {
      subject.fail("spec.nodeSelector", quote(key.text()) + " contradicts the RuntimeClass " + quote(name.text()));
    }
  }
  const auto more = runtime["scheduling"]["tolerations"].items();
  const Value tolerations = editor_.add(spec["tolerations"], std::vector(more.begin(), more.end()));
  body = editor_.set(body, {"spec", "nodeSelector"}, editor_.fill(spec["nodeSelector"], selector));
  body = editor_.set(body, {"spec", "tolerations"}, tolerations);
  return editor_.set(body, {"spec", "overhead"}, overhead);
}

Value Admission::spec_of_sibling(const Classes& classes, Value name, const Subject& subject, bool classes_exist) {
  const std::string field = "spec." + std::string(classes.field);
  const std::string absence = "the " + std::string(classes.kind) + " " + quote(name.text()) + " is not in the input";
  if (!classes_exist) {
    std::vector<std::string> names;
    for (const auto& [known, fields] : classes.given) names.push_back(printable(known.text()));
    std::sort(names.begin(), names.end());
    constexpr size_t longest_name = 253;
    subject.fail(field, absence + suggest(name.text().substr(0, longest_name), names));
  }
  used_missing_class_ = true;
  const auto sibling = classes.admitted_specs.find(name);
  if (sibling != classes.admitted_specs.end()) return sibling->second;
  warnings_.add(subject, field, absence + ", nor is any pod of it, so new pods go without");
  return {};
}

Value Admission::admit_claim(Value claim) const {
  const bool has_class =
      claim["spec"]["storageClassName"] || claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  if (has_class || default_storage_classes_.empty()) return claim;
  // If several classes are the default, the API server takes the newest, and then the first by name.
  const auto chosen = std::max_element(default_storage_classes_.begin(), default_storage_classes_.end(),
                                       [](const auto& left, const auto& right) { return left.second < right.second; });
  return editor_.set(claim, {"spec", "storageClassName"}, editor_.text(chosen->first));
}

}  // namespace hoist::manifest
