#pragma once

#include <cstdint>
#include <hoist/value.hpp>
#include <limits>
#include <span>
#include <string_view>

#include "manifest/store/builtin.hpp"

/// The types of the fields that bear on scheduling. Other fields are not described, and not checked.
namespace hoist::manifest::schema {

enum class Form {
  text,
  boolean,
  integer,
  count_or_percent,
  timestamp,
  quantity,
  quantities,  ///< by resource name
  requests,    ///< quantities that a pod asks for
  map,
  list,
  object,
};

struct Type;

enum class Need : uint8_t { optional, until_admitted, always };

struct Field {
  std::string_view name;
  const Type* type = nullptr;  ///< null if anything goes
  Need need = Need::optional;
};

struct Type {
  Form form = Form::object;
  std::span<const Field> fields = {};
  /// `fields` names every field that there is.
  bool closed = false;
  /// If not empty, the names of the other fields that Kubernetes has, separated by spaces.
  std::string_view others = {};
  const Type* element = nullptr;
  /// The allowed texts, separated by spaces. Empty text counts as absent.
  std::string_view choices = {};
  int64_t least = 0;
  int64_t most = std::numeric_limits<int32_t>::max();
  uint32_t most_percent = 100;
  /// Returns a warning if a well-formed value will not do what it seems to, and otherwise "".
  std::string_view (*warning)(Value) = nullptr;
};

extern const Type text;
extern const Type flag;
extern const Type count;
extern const Type timestamp;
extern const Type quantities;
extern const Type text_list;
extern const Type text_map;
extern const Type metadata;
extern const Type label_selector;
extern const Type node_selector;
extern const Type tolerations;
extern const Type priority;
extern const Type preemption_policy;
extern const Type taint_effect;
extern const Type claim;
extern const Type device_class_spec;
extern const Type resource_claim_spec;
extern const Type resource_claim_template_spec;
extern const Type resource_slice_spec;
extern const Type pod;
extern const Type pod_template;

const Type& of(Builtin builtin);

}  // namespace hoist::manifest::schema
