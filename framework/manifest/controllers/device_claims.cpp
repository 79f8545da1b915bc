#include "manifest/controllers/device_claims.hpp"

#include <hoist/device_classes.hpp>

#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view entry_key = "resource.kubernetes.io/pod-claim-name";

bool is_made_for(const ObjectRecord& claim, Value pod, Value entry) {
  return controller_of(claim.fields)["name"] == pod && claim.fields["metadata"]["annotations"][entry_key] == entry;
}

}  // namespace

Value add_device_claims(Editor& editor, const Kinds& kinds, Store& store, const PodRecord& pod, Value owners,
                        bool is_new) {
  const KindInfo& kind = kinds.of(Builtin::resource_claim);
  const Value space = pod.spec.space;
  Value body = is_new ? editor.set(pod.spec.body, {"status", "resourceClaimStatuses"}, {}) : pod.spec.body;
  for (const Value entry : body["spec"]["resourceClaims"].items()) {
    const Value template_name = entry["resourceClaimTemplateName"];
    const ObjectRecord* source = store.find(kinds.of(Builtin::resource_claim_template), space, template_name);
    if (!kind.is_read || source == nullptr || claim_status_of(body, entry)) continue;

    const std::string stem = std::string(pod.spec.name.text()).append("-").append(entry["name"].text());
    Value name = editor.text(stem);
    const ObjectRecord* existing = store.find(kind, space, name);
    for (int number = 2; existing != nullptr && (is_new || !is_made_for(*existing, pod.spec.name, entry["name"]));
         ++number) {
      name = editor.text(stem + "-" + std::to_string(number));
      existing = store.find(kind, space, name);
    }
    if (existing == nullptr) {
      Value fields = editor.set(source->fields["spec"], {"metadata", "ownerReferences"}, owners);
      fields = editor.set(fields, {"metadata", "annotations", entry_key}, entry["name"]);
      store.put(ObjectRecord{&kind, space, name, fields, pod.location});
    }
    const Value row = editor.object({{"name", entry["name"]}, {"resourceClaimName", name}});
    body = editor.set(body, {"status", "resourceClaimStatuses"},
                      editor.add(body["status"]["resourceClaimStatuses"], {row}));
  }
  return body;
}

ClaimRelease::ClaimRelease(Editor& editor, const Store& store, const model::Snapshot& cluster) : editor_(editor) {
  if (std::ranges::count(store.objects(), Builtin::resource_claim, &ObjectRecord::builtin) == 0) return;
  for (const PodRecord& pod : store.pods()) pods_[key_of(pod.spec.space, pod.spec.name)].before = &pod;
  for (const model::PodSpec& pod : cluster.pods) pods_[key_of(pod.space, pod.name)].after = &pod;
}

bool ClaimRelease::has_left(const ObjectRecord& claim, Value consumer) const {
  const auto found = pods_.find(key_of(claim.space, consumer["name"]));
  if (consumer["resource"] != "pods" || found == pods_.end() || found->second.before == nullptr) return false;
  const auto [before, after] = found->second;
  if (after == nullptr || (before->spec.node && before->spec.node != after->node)) return true;
  // A StatefulSet's new pod has the old one's name.
  const Value body = before->spec.body;
  const auto names_claim = [&](Value entry) { return claim_name_of(body, entry) == claim.name; };
  return !find_item(body["spec"]["resourceClaims"], names_claim) &&
         body["status"]["extendedResourceClaimStatus"]["resourceClaimName"] != claim.name;
}

Value ClaimRelease::fields_of(const ObjectRecord& claim) const {
  const Value consumers = claim.fields["status"]["reservedFor"];
  std::vector<Value> staying;
  for (const Value consumer : consumers.items()) {
    if (!has_left(claim, consumer)) staying.push_back(consumer);
  }
  if (staying.size() == consumers.size()) return claim.fields;
  if (staying.empty()) return editor_.set(claim.fields, {"status"}, {});
  return editor_.set(claim.fields, {"status", "reservedFor"}, editor_.pool().array(staying));
}

}  // namespace hoist::manifest
