#include "inspect/declared_paths.hpp"

#include <hoist/suggest.hpp>
#include <iterator>
#include <sstream>

#include "manifest/store/kinds.hpp"
#include "manifest/validate/schema.hpp"

namespace hoist::inspect {
namespace {

namespace schema = manifest::schema;

/// All fields of the objects that the schema describes only in part. The schema's own count too.
const std::map<std::string_view, std::string_view> all_fields{
    {"metadata",
     "annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName generation "
     "labels managedFields name namespace ownerReferences resourceVersion selfLink uid"},
    {"Pod.status",
     "allocatedResources ephemeralContainerStatuses extendedResourceClaimStatus hostIP hostIPs message "
     "observedGeneration podIP podIPs qosClass reason resize resourceClaimStatuses resources"},
    {"Node.spec", "configSource externalID podCIDR podCIDRs providerID"},
    {"Node.status",
     "addresses conditions config daemonEndpoints declaredFeatures features nodeInfo phase runtimeHandlers "
     "volumesAttached volumesInUse"}};

/// Why no object can have the path, or empty.
std::string fault_of(const std::string& path, const schema::Type* type, std::string place) {
  for (const std::string_view key : model::split_path(path)) {
    while (type != nullptr && type->form == schema::Form::list) type = type->element;
    if (type == nullptr || key == "claimName") break;  // the host adds one to an ephemeral volume
    if (type->form == schema::Form::map) {
      type = type->element;
    } else if (type->form == schema::Form::quantities || type->form == schema::Form::requests) {
      type = &schema::text;
    } else if (type->form != schema::Form::object) {
      return "there is nothing below " + place.substr(place.find('.') + 1) + "; a key with dots goes in brackets";
    } else if (const auto field = std::ranges::find(type->fields, key, &schema::Field::name);
               field != type->fields.end()) {
      type = field->type;
    } else {
      const auto rest = all_fields.find(type == &schema::metadata ? "metadata" : std::string_view(place));
      const std::string_view others = rest != all_fields.end() ? rest->second : type->others;
      if (!type->closed && others.empty()) break;
      std::istringstream words{std::string(others)};
      std::vector<std::string> known(std::istream_iterator<std::string>(words), {});
      if (std::ranges::count(known, key) > 0) break;
      for (const schema::Field& each : type->fields) known.emplace_back(each.name);
      return "\"" + std::string(key) + "\" is not a field there" + suggest(key, known);
    }
    place.append(".").append(key);
  }
  return {};
}

}  // namespace

std::vector<std::string> impossible_paths(const model::Interest& interest) {
  model::ValuePool pool;
  const manifest::Kinds kinds(pool, {});
  std::vector<std::string> warnings;
  const auto check = [&](const model::Kind& kind, const model::FieldSet& fields,
                         std::initializer_list<std::string_view> added_by_host) {
    const schema::Type& type = schema::of(kinds.find(kind.api_version, kind.name).builtin);
    for (const std::string& path : fields.paths()) {
      const std::string fault = std::ranges::count(added_by_host, model::split_path(path).front()) == 0
                                    ? fault_of(path, &type, kind.name)
                                    : "";
      if (!fault.empty()) warnings.push_back("declares " + path + ", which no " + kind.name + " has: " + fault);
    }
  };
  check({"v1", "Pod"}, interest.pod, {"requests", "extended_requests", "unknown_value"});
  check({"v1", "Node"}, interest.node, {"allocatable"});
  for (const auto& [kind, fields] : interest.objects) check(kind, fields, {});
  return warnings;
}

}  // namespace hoist::inspect
