#include "manifest/controllers/custom_workloads.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "document/document.hpp"
#include "manifest/controllers/expression.hpp"
#include "manifest/store/gangs.hpp"

namespace hoist::manifest {
namespace {

const GangConvention& convention_of(const ObjectRecord& workload) {
  const Value wanted = workload.kind->description["gang"]["apiVersion"];
  for (const GangConvention& convention : gang_conventions) {
    if (!wanted || wanted == convention.api_version) return convention;
  }
  workload.subject().fail({},
                          "the description of this kind names an unknown PodGroup, " + document::quote(wanted.text()));
}

}  // namespace

Value CustomWorkloads::scope_of(const ObjectRecord& workload) {
  Value scope = editor_.set(workload.fields, {"name"}, workload.name);
  scope = editor_.set(scope, {"namespace"}, workload.space);
  scope = editor_.set(scope, {"atMax"}, editor_.pool().boolean(options_.autoscale_to_max));
  return editor_.fill(evaluate(editor_, workload.kind->description["let"], scope, workload.subject()), scope);
}

int64_t CustomWorkloads::count(const ObjectRecord& workload, Value description, std::string_view key, Value scope,
                               int64_t fallback) {
  const Value value = evaluate(editor_, description[key], scope, workload.subject());
  const int64_t number = value ? value.integer().value_or(-1) : fallback;
  if (number >= 0 && number <= options_.max_replicas) return number;
  workload.subject().fail(key, "expected a whole number from 0 to " + std::to_string(options_.max_replicas) +
                                   ", found " + printable(document::to_json(value)));
}

std::vector<PodSet> CustomWorkloads::pod_sets(const ObjectRecord& workload) {
  const Value kind = workload.kind->description;
  const Value scope = scope_of(workload);
  std::vector<PodSet> sets;
  if (is_truthy(evaluate(editor_, kind["suspended"], scope, workload.subject()))) return sets;
  for (const Value description : kind["podSets"].items()) {
    if (!description["each"]) {
      add_sets(workload, description, scope, sets);
      continue;
    }
    const auto add = [&](Value key, Value item) {
      add_sets(workload, description, editor_.fill(editor_.object({{"key", key}, {"item", item}}), scope), sets);
    };
    const Value each = evaluate(editor_, description["each"], scope, workload.subject());
    for (const auto [key, item] : each.members()) add(key, item);
    for (size_t i = 0; each.is_array() && i < each.size(); ++i) add(editor_.text(std::to_string(i)), each.at(i));
  }
  if (sets.empty())
    workload.subject().fail("spec", "has no pod template where the description of this kind looks for one");
  return sets;
}

void CustomWorkloads::add_sets(const ObjectRecord& workload, Value description, Value scope,
                               std::vector<PodSet>& sets) {
  const Subject subject = workload.subject();
  const auto value_of = [&](Value expression) { return evaluate(editor_, expression, scope, subject); };
  if (description["when"] && !is_truthy(value_of(description["when"]))) return;
  scope = editor_.set(scope, {"role"}, value_of(description["role"]));

  Value pod_template = value_of(description["template"]);
  if (pod_template["kind"] && pod_template["name"]) {
    const KindInfo& kind = kinds_.find(pod_template["apiVersion"].text(), pod_template["kind"].text());
    const ObjectRecord* other = store_.find(kind, workload.space, pod_template["name"]);
    if (other == nullptr || !other->pod_template) {
      subject.fail("spec", "takes its template from the " + printable(pod_template["kind"].text()) + " " +
                               document::quote(pod_template["name"].text()) + ", which is not in the input");
    }
    pod_template = other->pod_template;
  }
  const int64_t replicas = count(workload, description, "replicas", scope, 1);
  if (!pod_template.is_object() && replicas > 0) {
    subject.fail("spec",
                 "lacks the pod template" + (scope["role"] ? " of " + document::quote(scope["role"].text()) : ""));
  }

  const int64_t copies = count(workload, description, "copies", scope, 1);
  if (copies * std::max<int64_t>(1, replicas) + std::ssize(sets) > options_.max_replicas) {
    subject.fail({}, "its replicas take the workloads past the limit of " + std::to_string(options_.max_replicas) +
                         " pods in all");
  }
  const Value gang = workload.kind->description["gang"];
  const bool joins_gang = gang && gang_convention_of(pod_template) == nullptr;
  const int64_t minimum = std::min(replicas, count(workload, description, "minimum", scope, replicas));
  for (int64_t copy = 0; copy < copies; ++copy) {
    scope = editor_.set(scope, {"copy"}, editor_.text(std::to_string(copy)));
    const Value name = gang["name"] ? editor_.name(value_of(gang["name"]).text()) : workload.name;
    sets.push_back({description, scope, pod_template, joins_gang ? name : Value(), replicas, minimum});
  }
  // A workload that is scaled to no copies still has a template.
  if (copies == 0) sets.push_back({description, scope, pod_template});
}

/// Objects are merged, and so are containers at the same position. Other lists are joined, and other values replaced.
Value CustomWorkloads::overlay(Value base, Value changes, std::string_view name) {
  if (changes.is_object()) {
    for (const auto [key, change] : changes.members()) {
      base = editor_.set(base, {key.text()}, overlay(base[key], change, key.text()));
    }
    return base;
  }
  if (!changes.is_array() || !base.is_array()) return changes ? changes : base;
  if (name != "containers") return editor_.add(base, {changes.items().begin(), changes.items().end()});
  std::vector<Value> containers;
  for (size_t i = 0; i < std::max(base.size(), changes.size()); ++i)
    containers.push_back(overlay(base.at(i), changes.at(i)));
  return editor_.pool().array(containers);
}

/// The kind's `pod` or `defaults`, and over that the set's.
Value CustomWorkloads::overlays(const ObjectRecord& workload, const PodSet& set, std::string_view key, Value scope) {
  const Subject subject = workload.subject();
  return overlay(evaluate(editor_, workload.kind->description[key], scope, subject),
                 evaluate(editor_, set.description[key], scope, subject));
}

void CustomWorkloads::index_pods() {
  active_pods_.emplace();
  for (const PodRecord& pod : store_.pods()) {
    if (pod.is_active()) active_pods_->add(pod);
  }
}

/// Without an `index` in the scope, a set's labels are those that all of its pods have, and so they select its pods.
void CustomWorkloads::find_existing(const ObjectRecord& workload, std::vector<PodSet>& sets) {
  if (!active_pods_) index_pods();
  // A pod belongs to the first set that selects it.
  std::unordered_set<const PodRecord*> taken;
  for (PodSet& set : sets) {
    Value selector = evaluate(editor_, workload.kind->description["selector"], set.scope, workload.subject());
    if (!selector)
      selector = editor_.object({{"matchLabels", overlays(workload, set, "pod", set.scope)["metadata"]["labels"]}});
    if (selector["matchLabels"].empty() && selector["matchExpressions"].empty()) continue;
    set.existing = active_pods_->select(workload.space, selector);
    std::erase_if(set.existing, [&taken](const PodRecord* pod) { return !taken.insert(pod).second; });
  }
}

Value CustomWorkloads::body_of(const ObjectRecord& workload, const PodSet& set, int64_t index) {
  const Value scope = editor_.set(set.scope, {"index"}, editor_.text(std::to_string(index)));
  Value pod = overlay(overlay(overlays(workload, set, "defaults", scope), set.pod_template),
                      overlays(workload, set, "pod", scope));
  validator_.check(pod, Builtin::pod, workload.subject(), false);
  pod = decoder_.pod_body(pod, true);
  if (set.gang) pod = editor_.pool().with(pod, model::split_path(convention_of(workload).path), set.gang);
  return editor_.set(pod, {"metadata", "ownerReferences"},
                     maker_.owners(workload.kind->api_version.text(), workload.kind->name, workload.name));
}

ReplicaTemplate CustomWorkloads::template_of(const ObjectRecord& workload, const PodSet& set) {
  PodFacts facts{workload.kind->name, workload.name, workload.kind->name, workload.name};
  facts.from_manifest = !workload.admitted;
  return {.subject = workload.subject(),
          .builtin = Builtin::custom_workload,
          .space = workload.space,
          .name = workload.name,
          .pod_body = body_of(workload, set, 0),
          .facts = facts,
          .classes_exist = workload.admitted};
}

Pods CustomWorkloads::add_pods(const ObjectRecord& workload, const std::vector<PodSet>& sets,
                               const std::function<void()>& after_each) {
  Pods made;
  for (const PodSet& set : sets) {
    if (set.missing() == 0) continue;
    const ReplicaTemplate source = template_of(workload, set);
    const Value pattern = set.description["name"] ? set.description["name"] : editor_.text("${name}-${index}");
    int64_t index = count(workload, set.description, "firstIndex", set.scope, 0);
    Value last_name;
    for (int64_t missing = set.missing(); missing > 0; ++index) {
      const Value scope = editor_.set(set.scope, {"index"}, editor_.text(std::to_string(index)));
      const Value name = editor_.name(evaluate(editor_, pattern, scope, source.subject).text());
      if (!name || name == last_name) {
        source.subject.fail({}, name ? "would make a second pod named " + document::quote(name.text())
                                     : "lacks a field that its pods are named after");
      }
      last_name = name;
      if (store_.find_pod(workload.space, name) != nullptr) continue;
      made.push_back(&maker_.add(source, name, body_of(workload, set, index)));
      --missing;
      if (after_each) after_each();
    }
  }
  if (!made.empty()) add_pod_groups(workload, sets);
  return made;
}

void CustomWorkloads::add_pod_groups(const ObjectRecord& workload, const std::vector<PodSet>& sets) {
  const KindInfo& kind = kinds_.find(convention_of(workload).api_version, "PodGroup");
  if (!kind.is_read) return;
  std::map<Value, std::vector<const PodSet*>> gangs;
  for (const PodSet& set : sets) {
    if (set.gang) gangs[set.gang].push_back(&set);
  }
  for (const auto& [name, members] : gangs) {
    if (store_.find(kind, workload.space, name) != nullptr) continue;
    int64_t minimum = 0;
    Value scope = members.front()->scope;
    for (const PodSet* set : members) {
      minimum += set->minimum;
      if (const Value role = set->scope["role"])
        scope = editor_.set(scope, {"minimums", role.text()}, editor_.pool().number(set->minimum));
    }
    scope = editor_.set(scope, {"minimum"}, editor_.pool().number(minimum));
    const Value given = evaluate(editor_, workload.kind->description["gang"]["spec"], scope, workload.subject());
    const Value spec = editor_.fill(given, editor_.object({{"minMember", scope["minimum"]}}));
    store_.put(ObjectRecord{&kind, workload.space, name, editor_.object({{"spec", spec}}), workload.location, true});
  }
}

}  // namespace hoist::manifest
