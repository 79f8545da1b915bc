#include "manifest/validate/validator.hpp"

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/requests.hpp>
#include <hoist/suggest.hpp>

#include "document/document.hpp"
#include "document/stream.hpp"
#include "manifest/store/timestamp.hpp"

namespace hoist::manifest {
namespace {

using document::quote;
using schema::Form;
using schema::Need;

constexpr std::string_view pod_spec_keys =
    "affinity nodeName nodeSelector priorityClassName runtimeClassName schedulerName schedulingGates tolerations "
    "topologySpreadConstraints containers initContainers hostNetwork";
constexpr std::string_view affinity_keys = "nodeAffinity podAffinity podAntiAffinity";

/// Removes the first word.
std::string_view take_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

bool is_among(std::string_view words, std::string_view wanted) {
  while (!words.empty()) {
    if (take_word(words) == wanted) return true;
  }
  return false;
}

std::string describe(Value value) {
  if (value.is_array()) return "a list";
  if (value.is_object()) return "an object";
  return value.is_string() ? "the text " + quote(value.text()) : printable(value.text());
}

bool is_percentage(std::string_view text, uint32_t most) {
  return text.ends_with('%') && parse_number<uint32_t>(text.substr(0, text.size() - 1)).value_or(most + 1) <= most;
}

/// Where a scheduling field belongs, or nothing if `key` is not one.
std::string proper_path(std::string_view key, Builtin builtin) {
  if (builtin == Builtin::node) {
    if (key == "taints" || key == "unschedulable") return "spec";
    if (key == "allocatable" || key == "capacity") return "status";
    return key == "labels" ? "metadata" : "";
  }
  if (builtin != Builtin::pod && !is_workload(builtin)) return "";
  std::string pod = builtin == Builtin::pod ? "" : "spec.template.";
  if (builtin == Builtin::cron_job) pod.insert(0, "spec.jobTemplate.");
  if (is_among(pod_spec_keys, key)) return pod + "spec";
  if (is_among(affinity_keys, key)) return pod + "spec.affinity";
  if (key == "antiAffinity") return pod + "spec.affinity.podAntiAffinity";
  if (key == "nodeSelectorTerms")
    return pod + "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";
  if (key == "taints") return "a Node's spec";
  if (key == "requests" || key == "limits") return pod + "spec.containers[].resources";
  if (key == "resources") return pod + "spec.containers[]";
  return key == "labels" ? pod + "metadata" : "";
}

}  // namespace

std::string Validator::check(Value object, Builtin builtin, const Subject& subject, bool admitted) {
  path_.clear();
  subject_ = subject;
  builtin_ = builtin;
  admitted_ = admitted;
  quantities_ = 0;
  is_pending_pod_ = builtin == Builtin::pod && object["spec"]["nodeName"].text().empty();
  unknown_value_.clear();
  check(object, schema::of(builtin));
  return std::move(unknown_value_);
}

void Validator::check(Value value, const schema::Type& type) {
  switch (type.form) {
    case Form::text:
      return check_text(value, type);
    case Form::boolean:
      return expect(value.is_boolean(), value, "true or false");
    case Form::integer:
      return check_integer(value, type);
    case Form::count_or_percent:
      if (value.is_number()) return check_integer(value, type);
      return expect(is_percentage(value.text(), type.most_percent), value, "a whole number or a percentage");
    case Form::timestamp:
      return expect(parse_timestamp(value.text()).has_value(), value, "a time such as 2026-01-31T12:00:00Z");
    case Form::quantity:
      return check_quantity(value, {}, false);
    case Form::object:
      return check_object(value, type);
    case Form::list:
      return check_list(value, type);
    case Form::map:
    case Form::quantities:
    case Form::requests:
      return check_map(value, type);
  }
}

void Validator::check_list(Value value, const schema::Type& type) {
  expect(value.is_array(), value, "a list");
  if (type.element->form == Form::object && value.size() > max_entries) {
    fail(value, "is longer than the limit of " + std::to_string(max_entries) + " entries");
  }
  for (size_t index = 0; index < value.size(); ++index) {
    path_.emplace_back().index = index;
    if (const Value item = value.at(index)) check(item, *type.element);
    path_.pop_back();
  }
}

void Validator::check_map(Value value, const schema::Type& type) {
  expect(value.is_object(), value, "an object");
  if (type.form != Form::map && (quantities_ += value.size()) > max_entries) {
    fail(value, "takes the object past the limit of " + std::to_string(max_entries) + " quantities");
  }
  for (const auto [key, member] : value.members()) {
    path_.emplace_back().key = key.text();
    if (type.form != Form::map) check_quantity(member, key.text(), type.form == Form::requests);
    if (type.element != nullptr) check(member, *type.element);
    path_.pop_back();
  }
}

void Validator::check_text(Value value, const schema::Type& type) {
  if (value.is_number() || value.is_boolean()) {
    fail(value, "expected text, found the " + std::string(value.is_number() ? "number " : "boolean ") +
                    describe(value) + "; put it in quotes");
  }
  expect(value.is_string(), value, "text");
  if (type.choices.empty() || value.text().empty() || is_among(type.choices, value.text())) return;
  if (admitted_) {
    const std::string cause = quote(value.text()) + " " + unknown_to_hoist;
    if (unknown_value_.empty()) unknown_value_ = field() + ": " + cause;
    return warn(value, cause);
  }
  std::string choices;
  for (std::string_view rest = type.choices; !rest.empty();) {
    choices.append(choices.empty() ? "" : ", ").append(take_word(rest));
  }
  fail(value, quote(value.text()) + " is unknown; expected one of: " + choices);
}

void Validator::check_integer(Value value, const schema::Type& type) {
  expect(value.is_number(), value, "a whole number");
  const auto number = value.integer();
  if (number && *number >= type.least && *number <= type.most) return;
  expect(false, value, "a whole number from " + std::to_string(type.least) + " to " + std::to_string(type.most));
}

void Validator::check_quantity(Value value, std::string_view resource, bool requested) {
  expect(value.is_string() || value.is_number(), value, "a quantity");
  const std::string_view text = value.text();
  const auto quantity = parse_quantity(text);
  if (!quantity) {
    fail(value, quote(text) + " is not a quantity: write a number and, with no space, at most one of the suffixes " +
                    "m k M G T P E Ki Mi Gi Ti Pi Ei");
  }
  if (*quantity < 0) fail(value, quote(text) + " is negative");

  // An API server itself writes 0.1Gi in thousandths, so only a small amount is suspect.
  constexpr Milli mebibyte = Milli{1000} << 20;
  if (text.ends_with('m') && *quantity < mebibyte && (resource == "memory" || resource.ends_with("storage"))) {
    warn(value, quote(text) + " is in thousandths of a byte; did you mean " +
                    quote(std::string(text.substr(0, text.size() - 1)) + "Mi") + "?");
  }
  if (requested && !is_resource_name(resource)) {
    warn(value,
         "an API server refuses this name: a resource other than cpu, memory, ephemeral-storage and "
         "hugepages-* needs a domain, as in example.com/gpu");
  }
}

void Validator::check_object(Value value, const schema::Type& type) {
  expect(value.is_object(), value, "an object");
  for (const auto [key, member] : value.members()) {
    const std::string_view name = key.text();
    const auto known = std::find_if(type.fields.begin(), type.fields.end(),
                                    [name](const schema::Field& field) { return field.name == name; });
    if (known == type.fields.end() && admitted_ && !is_pending_pod_) continue;
    path_.emplace_back().key = name;
    if (known == type.fields.end()) {
      admitted_ ? check_unheard_of(key, type) : check_unknown(key, type);
    } else if (known->type != nullptr) {
      check(member, *known->type);
    }
    path_.pop_back();
  }
  for (const schema::Field& field : type.fields) {
    if (field.need == Need::optional || (field.need == Need::until_admitted && admitted_)) continue;
    const Value member = value[field.name];
    if (member && member != std::string_view()) continue;
    // The warning about a misspelling would be lost with the error.
    std::string cause = "is missing";
    for (const auto [key, other] : value.members()) {
      if (!member && key.text().size() <= 2 * field.name.size() && edit_distance(key.text(), field.name) <= 2) {
        cause = "is missing; is " + quote(key.text()) + " misspelt?";
      }
    }
    path_.push_back({field.name});
    fail(value, cause);
  }
  if (type.warning == nullptr) return;
  if (const std::string_view warning = type.warning(value); !warning.empty()) warn(value, warning);
}

void Validator::check_unknown(Value key, const schema::Type& type) {
  constexpr size_t longest = 64;
  constexpr size_t most_remembered = 1000;
  const std::string_view name = key.text().substr(0, longest);
  if (const std::string path = proper_path(name, builtin_); !path.empty()) {
    return warn(key, "has no effect here; it belongs in " + path);
  }
  // Most unknown keys are ordinary fields that do not bear on scheduling and recur in every object, so each is judged
  // only once.
  auto& is_misspelt = is_misspelt_[&type];
  if (const auto known = is_misspelt.find(name); known != is_misspelt.end() && !known->second) return;
  const std::string advice = advise(name, type);
  if (is_misspelt.size() < most_remembered) is_misspelt.emplace(name, !advice.empty());
  if (!advice.empty()) warn(key, advice);
}

void Validator::check_unheard_of(Value key, const schema::Type& type) {
  constexpr size_t most_remembered = 1000;
  if (!is_pending_pod_ || path_.size() < 2 || path_[0].key != "spec") return;
  if (type.others.empty() ? !type.closed : is_among(type.others, key.text())) return;
  if (unheard_of_.size() == most_remembered || !unheard_of_.emplace(key.text()).second) return;
  warn(key, unknown_to_hoist + ", which places pods as if they did not have the field");
}

std::string Validator::advise(std::string_view key, const schema::Type& type) {
  constexpr size_t shortest_stem = 9;  // such as `scheduler`; real fields that start another's name are shorter
  std::vector<std::string_view> candidates;
  for (const schema::Field& field : type.fields) {
    const size_t max_typos = std::min<size_t>(2, field.name.size() / 4);
    const bool cut_short = key.size() >= shortest_stem && field.name.starts_with(key);
    if (type.closed || cut_short || edit_distance(key, field.name) <= max_typos) candidates.push_back(field.name);
  }
  return candidates.empty() ? "" : "is not a field, and has no effect" + suggest(key, candidates);
}

std::string Validator::field() const {
  std::string path;
  for (const auto& [key, index] : path_) {
    if (key.data() == nullptr) {
      path += "[" + std::to_string(index) + "]";
    } else if (key.find_first_of("./") != std::string_view::npos) {
      path += "[" + printable(key) + "]";
    } else {
      path += (path.empty() ? "" : ".") + printable(key);
    }
  }
  return path;
}

void Validator::expect(bool holds, Value value, std::string_view wanted) const {
  if (!holds) fail(value, "expected " + std::string(wanted) + ", found " + describe(value));
}

void Validator::fail(Value at, std::string_view cause) const {
  subject_.at_line(document::line_of(at)).fail(field(), cause);
}

void Validator::warn(Value at, std::string_view cause) {
  warnings_.add(subject_.at_line(document::line_of(at)), field(), cause);
}

}  // namespace hoist::manifest
