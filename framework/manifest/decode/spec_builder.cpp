#include "manifest/decode/spec_builder.hpp"

#include <algorithm>
#include <hoist/requests.hpp>

#include "manifest/admission/pod_defaults.hpp"

namespace hoist::manifest {
namespace {

/// Whether a label selector anywhere in `rules` has the key.
bool selects_by(Value rules, std::string_view key, bool is_in_selector = false) {
  if (is_in_selector && (rules[key] || rules["key"] == key)) return true;
  const auto below = [&](Member each) {
    return selects_by(each.value, key, is_in_selector || each.key == "labelSelector");
  };
  const auto within = [&](Value item) { return selects_by(item, key, is_in_selector); };
  return std::any_of(rules.members().begin(), rules.members().end(), below) ||
         std::any_of(rules.items().begin(), rules.items().end(), within);
}

bool is_extended(std::string_view resource) {
  if (resource.find('/') == std::string_view::npos) return false;
  return resource.find("kubernetes.io/") == std::string_view::npos ||
         resource.starts_with("deviceclass.resource.kubernetes.io/");
}

}  // namespace

std::string ephemeral_claim_name(Value pod_name, Value volume) {
  return std::string(pod_name.text()).append("-").append(volume["name"].text());
}

SpecBuilder::SpecBuilder(Editor& editor, const model::Interest& interest) : editor_(editor), pod_fields_(interest.pod) {
  for (const std::string_view path : {"metadata.namespace", "spec.schedulerName", "requests"}) pod_fields_.add(path);
  reads_pod_name_ = pod_fields_.below("metadata")->below("name") != nullptr;
  reads_extended_requests_ = pod_fields_.below("extended_requests") != nullptr;
}

model::PodSpec SpecBuilder::pod(const PodRecord& record) {
  model::PodSpec spec = record.spec;
  const Value body = with_name(spec.body, spec.name);
  Shared& shared = shared_[key_of(body, spec.space)];
  if (!shared.body) shared = share(body, spec.space);
  spec.body = shared.body;
  spec.priority = shared.priority;
  return spec;
}

void SpecBuilder::note_rules(Value body) {
  const Value affinity = body["spec"]["affinity"];
  const Value spread = body["spec"]["topologySpreadConstraints"];
  if ((!affinity && !spread) || !noted_rules_.insert(key_of(affinity, spread)).second) return;
  for (const std::string_view key : {"topology.kubernetes.io/region", "topology.kubernetes.io/zone"}) {
    if (selects_by(affinity, key) || selects_by(spread, key))
      node_labels_ = editor_.add(node_labels_, {editor_.text(key)});
  }
}

Value SpecBuilder::with_name(Value body, Value name) {
  if (reads_pod_name_) body = editor_.set(body, {"metadata", "name"}, name);
  return editor_.each(body, {"spec", "volumes"}, [&](Value volume) {
    if (!volume["ephemeral"]) return volume;
    return editor_.set(volume, {"ephemeral", "claimName"}, editor_.text(ephemeral_claim_name(name, volume)));
  });
}

SpecBuilder::Shared SpecBuilder::share(Value body, Value space) {
  body = default_names_and_ports(editor_, body);
  const Value spec = body["spec"];
  body = editor_.set(editor_.set(body, {"metadata", "namespace"}, space), {"requests"}, requests(spec));
  if (reads_extended_requests_) body = editor_.set(body, {"extended_requests"}, extended_requests(spec));
  return {editor_.set(pod_fields_.project(editor_.pool(), body), {"labels_from_node"}, node_labels_),
          parse_number<int32_t>(spec["priority"].text()).value_or(0)};
}

Value SpecBuilder::requests(Value spec) {
  std::vector<Value> names;
  const auto note = [&names](Value quantities) {
    for (const auto [name, quantity] : quantities.members()) names.push_back(name);
  };
  for (const Value list : {spec["containers"], spec["initContainers"]}) {
    for (const Value container : list.items()) note(container["resources"]["requests"]);
  }
  note(spec["resources"]["requests"]);
  note(spec["overhead"]);
  std::sort(names.begin(), names.end(), [](Value left, Value right) { return left.text() < right.text(); });
  names.erase(std::unique(names.begin(), names.end()), names.end());

  model::ValuePool& pool = editor_.pool();
  std::vector<Member> amounts;
  for (const Value name : names) {
    if (const int64_t amount = pod_request(spec, name.text()); amount > 0)
      amounts.push_back({name, pool.number(amount)});
  }
  amounts.push_back({pool.string("pods"), pool.number(int64_t{1})});
  return pool.object(amounts);
}

/// `request` is the name that kube-scheduler gives the request in the claim that it makes for such resources.
Value SpecBuilder::extended_requests(Value spec) {
  std::vector<Value> rows;
  size_t position = 0;
  for (const Value list : {spec["initContainers"], spec["containers"]}) {
    for (const Value container : list.items()) {
      size_t place = 0;
      for (const auto [name, quantity] : container["resources"]["requests"].members()) {
        const int64_t amount =
            is_extended(name.text()) ? to_amount("", parse_quantity(quantity.text()).value_or(0)) : 0;
        if (amount > 0) {
          const std::string request = "container-" + std::to_string(position) + "-request-" + std::to_string(place);
          rows.push_back(editor_.object({{"amount", editor_.pool().number(amount)},
                                         {"container", container["name"]},
                                         {"request", editor_.text(request)},
                                         {"resource", name}}));
        }
        ++place;
      }
      ++position;
    }
  }
  return rows.empty() ? Value() : editor_.pool().array(rows);
}

void SpecBuilder::add_object(const ObjectRecord& record, std::vector<model::ObjectSpec>& objects) {
  if (record.kind->declarations.empty()) return;
  const Value fields = default_object(record);
  for (const auto& [api_version, declared] : record.kind->declarations) {
    objects.push_back(
        {api_version, record.kind->name, record.space, record.name, declared.project(editor_.pool(), fields)});
  }
}

Value SpecBuilder::default_object(const ObjectRecord& record) {
  Value fields = editor_.set(record.fields, {"metadata", "name"}, record.name);
  fields = editor_.set(fields, {"metadata", "namespace"}, record.space);
  switch (record.builtin()) {
    case Builtin::name_space:
      return editor_.set(fields, {"metadata", "labels", "kubernetes.io/metadata.name"}, record.name);
    case Builtin::storage_class:
      return editor_.set_default(fields, {"volumeBindingMode"}, "Immediate");
    case Builtin::volume:
      fields = editor_.set_default(fields, {"spec", "volumeMode"}, "Filesystem");
      return editor_.set_default(fields, {"status", "phase"}, "Available");
    case Builtin::claim:
      fields = editor_.set_default(fields, {"spec", "volumeMode"}, "Filesystem");
      return editor_.set_default(fields, {"status", "phase"}, "Pending");
    case Builtin::replication_controller:
      if (!fields["spec"]["selector"].empty()) return fields;
      return editor_.set(fields, {"spec", "selector"}, record.pod_body["metadata"]["labels"]);
    default:
      return fields;
  }
}

}  // namespace hoist::manifest
