#include "manifest/controllers/volumes.hpp"

#include <hoist/label_selector.hpp>

#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view bound_annotation = "pv.kubernetes.io/bind-completed";

Value class_of(Value fields) {
  const Value old = fields["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  const Value name = old ? old : fields["spec"]["storageClassName"];
  return name.text().empty() ? Value() : name;
}

Milli size_of(Value quantities) { return parse_quantity(quantities["storage"].text()).value_or(0); }

bool serves(Value volume, Value claim) {
  const Value offered = volume["spec"];
  const Value wanted = claim["spec"];
  const auto is_lacking = [offered](Value mode) {
    return !find_item(offered["accessModes"], [mode](Value other) { return other == mode; });
  };
  return size_of(offered["capacity"]) >= size_of(wanted["resources"]["requests"]) &&
         (offered["volumeMode"] == "Block") == (wanted["volumeMode"] == "Block") &&
         !find_item(wanted["accessModes"], is_lacking);
}

}  // namespace

VolumeController::VolumeController(Editor& editor, const Kinds& kinds, const Store& store)
    : editor_(&editor), kinds_(&kinds), store_(&store) {
  for (const ObjectRecord& volume : store.objects()) {
    if (volume.builtin() != Builtin::volume || volume.fields["metadata"]["deletionTimestamp"]) continue;
    const Value phase = volume.fields["status"]["phase"];
    if (phase == "Released" || phase == "Failed") continue;
    if (const Value owner = volume.fields["spec"]["claimRef"]) {
      reserved_.emplace(key_of(owner["namespace"], owner["name"]), volume);
    } else if (phase != "Bound") {
      available_[class_of(volume.fields)].emplace(
          std::pair(size_of(volume.fields["spec"]["capacity"]), volume.name.text()), volume);
    }
  }
}

std::optional<ObjectRecord> VolumeController::take_volume(const ObjectRecord& claim, Value storage_class,
                                                          bool is_delayed) {
  const Value spec = claim.fields["spec"];
  const std::string_view named = spec["volumeName"].text();
  if (const auto reserved = reserved_.find(key_of(claim.space, claim.name)); reserved != reserved_.end()) {
    const ObjectRecord& volume = reserved->second;
    if (volume.name == named || (named.empty() && serves(volume.fields, claim.fields))) return volume;
  }
  if (is_delayed && named.empty()) return std::nullopt;

  auto& volumes = available_[storage_class];
  const LabelSelector selector(spec["selector"]);
  for (auto entry = volumes.lower_bound({size_of(spec["resources"]["requests"]), ""}); entry != volumes.end();
       ++entry) {
    const ObjectRecord& volume = entry->second;
    const bool is_wanted = named.empty() ? !spec["selector"] || selector.matches(volume.fields["metadata"]["labels"])
                                         : volume.name == named;
    if (is_wanted && serves(volume.fields, claim.fields)) return volumes.extract(entry).mapped();
  }
  return std::nullopt;
}

/// A volume for a chosen node reaches that node's zone, or only the node if it has no zone. Without a node, the
/// provisioner's choice of zone cannot be known, so the volume reaches all that the class allows.
ObjectRecord VolumeController::provision(const ObjectRecord& claim, const ObjectRecord& storage_class,
                                         const NodeRecord* node) {
  Editor& editor = *editor_;
  const auto requirement = [&editor](Value key, Value values) {
    return editor.object({{"key", key}, {"operator", editor.text("In")}, {"values", values}});
  };
  std::vector<Value> terms;
  if (node != nullptr) {
    const Value labels = node->spec.body["metadata"]["labels"];
    const Value zone = editor.text("topology.kubernetes.io/zone");
    const Value rule = labels[zone] ? requirement(zone, editor.array({labels[zone]}))
                                    : requirement(editor.text("metadata.name"), editor.array({node->spec.name}));
    terms.push_back(editor.object({{labels[zone] ? "matchExpressions" : "matchFields", editor.array({rule})}}));
  } else {
    for (const Value topology : storage_class.fields["allowedTopologies"].items()) {
      std::vector<Value> rules;
      for (const Value rule : topology["matchLabelExpressions"].items())
        rules.push_back(requirement(rule["key"], rule["values"]));
      terms.push_back(editor.object({{"matchExpressions", editor.pool().array(rules)}}));
    }
  }

  const Value name = editor.text("pvc-" + std::string(claim.space.text()) + "." + std::string(claim.name.text()));
  const Value wanted = claim.fields["spec"];
  Value spec =
      editor.object({{"accessModes", wanted["accessModes"]},
                     {"capacity", wanted["resources"]["requests"]},
                     {"csi", editor.object({{"driver", storage_class.fields["provisioner"]}, {"volumeHandle", name}})},
                     {"storageClassName", storage_class.name},
                     {"volumeMode", wanted["volumeMode"]}});
  if (!terms.empty())
    spec = editor.set(spec, {"nodeAffinity", "required", "nodeSelectorTerms"}, editor.pool().array(terms));
  return {&kinds_->of(Builtin::volume), {}, name, editor.object({{"spec", spec}}), claim.location, true};
}

std::optional<VolumeController::Binding> VolumeController::bind(const ObjectRecord& claim,
                                                                std::span<const model::NodeSpec> more_nodes) {
  Editor& editor = *editor_;
  const Value annotations = claim.fields["metadata"]["annotations"];
  const bool names_volume = !claim.fields["spec"]["volumeName"].text().empty();
  if (!kinds_->of(Builtin::volume).is_read || (names_volume && annotations[bound_annotation])) return std::nullopt;

  const ObjectRecord* storage_class = store_->find(kinds_->of(Builtin::storage_class), {}, class_of(claim.fields));
  const Value class_fields = storage_class != nullptr ? storage_class->fields : Value();
  const bool is_delayed = class_fields["volumeBindingMode"] == "WaitForFirstConsumer";
  Binding binding{claim};
  if (const auto volume = take_volume(claim, class_of(claim.fields), is_delayed)) {
    binding.volume = *volume;
  } else {
    const Value selected = annotations["volume.kubernetes.io/selected-node"];
    const NodeRecord* node = store_->find_node(selected);
    const auto other = node == nullptr && selected ? std::ranges::find(more_nodes, selected, &model::NodeSpec::name)
                                                   : more_nodes.end();
    const NodeRecord new_node{other != more_nodes.end() ? *other : model::NodeSpec{}};
    if (other != more_nodes.end()) node = &new_node;
    const Value provisioner = class_fields["provisioner"];
    if (storage_class == nullptr || provisioner.text().empty() || provisioner == "kubernetes.io/no-provisioner" ||
        names_volume || claim.fields["spec"]["selector"] || (is_delayed && node == nullptr)) {
      return std::nullopt;
    }
    binding = {claim, provision(claim, *storage_class, node), true};
  }

  Value& volume = binding.volume.fields;
  volume = editor.set(volume, {"spec", "claimRef"}, editor.object({{"name", claim.name}, {"namespace", claim.space}}));
  volume = editor.set(volume, {"status", "phase"}, editor.text("Bound"));
  Value& fields = binding.claim.fields;
  fields = editor.set(fields, {"spec", "volumeName"}, binding.volume.name);
  fields = editor.set(fields, {"metadata", "annotations", bound_annotation}, editor.text("yes"));
  fields = editor.set(fields, {"status", "phase"}, editor.text("Bound"));
  return binding;
}

}  // namespace hoist::manifest
