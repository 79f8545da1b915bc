#include "claim_spec.hpp"

#include <hoist/taints.hpp>

namespace hoist::devices {
namespace {

/// What a request for `asked` takes of a shareable capacity. Nothing if the capacity's policy does not allow as much.
std::optional<Milli> round_up(Milli asked, Value policy) {
  for (const Value valid : policy["validValues"].items()) {
    if (amount_of(valid) >= asked) return amount_of(valid);
  }
  if (!policy["validValues"].empty()) return std::nullopt;
  const Value range = policy["validRange"];
  const Milli least = amount_of(range["min"]);
  const Milli step = std::max<Milli>(1, amount_of(range["step"]));
  const Milli amount = least + (std::max(asked, least) - least + step - 1) / step * step;
  return range["max"] && amount > amount_of(range["max"]) ? std::nullopt : std::optional(amount);
}

void note_unknown(std::string& fault, Value object, std::initializer_list<std::string_view> known) {
  const Value key = unknown_key(object, known);
  if (key && fault.empty()) fault = "the field \"" + std::string(key.text()) + "\" is unknown to hoist";
}

/// Adds the constraint to the alternatives that it names. One that names none covers all.
void cover(ClaimSpec& spec, Value names) {
  const auto lists = [names](Value name) { return std::count(names.items().begin(), names.items().end(), name) > 0; };
  for (ClaimSpec::Request& request : spec.requests) {
    for (Alternative& alternative : request.alternatives) {
      if (!names.empty() && !lists(request.name) && !lists(alternative.name)) continue;
      alternative.constraints.push_back(spec.constraints.size() - 1);
    }
  }
}

}  // namespace

Value unknown_key(Value object, std::initializer_list<std::string_view> known) {
  for (const auto [key, value] : object.members()) {
    if (std::find(known.begin(), known.end(), key.text()) == known.end()) return key;
  }
  return {};
}

bool Alternative::tolerates(const Device& device) const {
  return std::all_of(device.taints.begin(), device.taints.end(), [this](Value taint) {
    return hoist::tolerates(tolerations, taint["key"].text(), taint["value"].text(), taint["effect"].text());
  });
}

bool Alternative::fits_capacity(const Device& device, std::vector<Share>& shares) const {
  shares.clear();
  if (capacity.empty() && !device.is_shareable()) return true;
  const Value driver = device.pool->driver;
  size_t found = 0;
  for (const auto [key, offered] : device.description->capacity.members()) {
    const Value policy = offered["requestPolicy"];
    std::optional<Milli> amount = amount_of(policy["default"] ? policy["default"] : offered["value"]);
    for (const auto [asked_key, asked] : capacity.members()) {
      if (QualifiedName(asked_key.text(), driver) != QualifiedName(key.text(), driver)) continue;
      amount = round_up(amount_of(asked), policy);
      ++found;
    }
    const auto used = device.consumed.find(key);
    if (!amount || *amount + (used != device.consumed.end() ? used->second : 0) > amount_of(offered["value"])) {
      return false;
    }
    if (device.is_shareable()) shares.push_back({key, *amount});
  }
  return found >= capacity.size();
}

const Alternative* ClaimSpec::find(Value name) const {
  for (const Request& request : requests) {
    for (const Alternative& alternative : request.alternatives) {
      if (alternative.name == name) return &alternative;
    }
  }
  return nullptr;
}

DeviceClass& ClaimSpecs::entry_of(Value name) { return classes_.try_emplace(name, DeviceClass{name}).first->second; }

void ClaimSpecs::set_class(Value name, Value fields) {
  entry_of(name) = {name, bool(fields), selectors_.list(fields["spec"]["selectors"]), fields["spec"]["config"]};
}

Alternative ClaimSpecs::read_alternative(Value name, Value fields, std::string& fault) {
  note_unknown(
      fault, fields,
      {"name", "deviceClassName", "selectors", "allocationMode", "count", "adminAccess", "tolerations", "capacity"});
  note_unknown(fault, fields["capacity"], {"requests"});
  for (const Value selector : fields["selectors"].items()) note_unknown(fault, selector, {"cel"});
  const std::string_view mode = fields["allocationMode"].text();
  if (!mode.empty() && mode != "ExactCount" && mode != "All") {
    fault = "the allocationMode \"" + std::string(mode) + "\" is unknown to hoist";
  }
  const int64_t count = fields["count"] ? fields["count"].integer().value_or(-1) : 0;
  if (count < 0) fault = "a count must be a whole number above 0";
  return {name,
          &entry_of(fields["deviceClassName"]),
          selectors_.list(fields["selectors"]),
          mode == "All",
          std::clamp<int64_t>(count, 1, INT32_MAX),
          fields["adminAccess"].is_true(),
          fields["tolerations"],
          fields["capacity"]["requests"]};
}

const ClaimSpec& ClaimSpecs::of(Value devices) {
  const auto [entry, is_new] = specs_.try_emplace(devices);
  ClaimSpec& spec = entry->second;
  if (!is_new) return spec;
  note_unknown(spec.fault, devices, {"requests", "constraints", "config"});
  spec.config = devices["config"];
  for (const Value given : devices["requests"].items()) {
    ClaimSpec::Request& request = spec.requests.emplace_back(ClaimSpec::Request{given["name"]});
    request.is_prioritized = !given["firstAvailable"].empty();
    for (const Value each : given["firstAvailable"].items()) {
      const Value name = cluster_.string(std::string(request.name.text()).append("/").append(each["name"].text()));
      request.alternatives.push_back(read_alternative(name, each, spec.fault));
    }
    if (request.is_prioritized || given["exactly"])
      note_unknown(spec.fault, given, {"name", "exactly", "firstAvailable"});
    // In v1beta1 a request has the members of `exactly` itself.
    if (!request.is_prioritized) {
      request.alternatives.push_back(
          read_alternative(request.name, given["exactly"] ? given["exactly"] : given, spec.fault));
    }
  }
  for (const Value given : devices["constraints"].items()) {
    note_unknown(spec.fault, given, {"requests", "matchAttribute", "distinctAttribute"});
    const Value distinct = given["distinctAttribute"];
    spec.constraints.push_back({distinct ? distinct : given["matchAttribute"], bool(distinct)});
    cover(spec, given["requests"]);
  }
  return spec;
}

}  // namespace hoist::devices
