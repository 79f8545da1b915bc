#include <array>

#include "manifest/validate/schema.hpp"

/// The kinds of dynamic resource allocation. A claim's unknown fields and values are left to the allocator, which
/// refuses that claim's pods.
namespace hoist::manifest::schema {
namespace {

template <const Type& Element>
constexpr Type list_of{.form = Form::list, .element = &Element};

constexpr std::array expression_fields{Field{"expression", &text, Need::always}};
constexpr Type expression{.fields = expression_fields, .closed = true};
constexpr std::array selector_fields{Field{"cel", &expression}};
constexpr Type device_selector{.fields = selector_fields, .closed = true};

constexpr std::array class_fields{Field{"selectors", &list_of<device_selector>}, Field{"config"},
                                  Field{"extendedResourceName", &text}};

constexpr Type whole{.form = Form::integer, .most = std::numeric_limits<int64_t>::max()};
constexpr std::array capacity_request_fields{Field{"requests", &quantities}};
constexpr Type capacity_request{.fields = capacity_request_fields};
constexpr std::array exact_fields{Field{"deviceClassName", &text, Need::always},
                                  Field{"selectors", &list_of<device_selector>},
                                  Field{"allocationMode", &text},
                                  Field{"count", &whole},
                                  Field{"adminAccess", &flag},
                                  Field{"tolerations", &tolerations},
                                  Field{"capacity", &capacity_request}};
constexpr Type exact{.fields = exact_fields};
constexpr std::array request_fields{Field{"name", &text, Need::always}, Field{"exactly", &exact},
                                    Field{"firstAvailable", &list_of<exact>}};
constexpr Type request{.fields = request_fields};
constexpr std::array constraint_fields{Field{"requests", &text_list}, Field{"matchAttribute", &text},
                                       Field{"distinctAttribute", &text}};
constexpr Type constraint{.fields = constraint_fields};
constexpr std::array demand_fields{Field{"requests", &list_of<request>}, Field{"constraints", &list_of<constraint>}};
constexpr Type demand{.fields = demand_fields};
constexpr std::array resource_claim_fields{Field{"devices", &demand}};
constexpr std::array claim_template_fields{Field{"metadata", &metadata},
                                           Field{"spec", &resource_claim_spec, Need::always}};

constexpr Type any_integer{.form = Form::integer, .least = INT64_MIN, .most = INT64_MAX};
constexpr std::array attribute_fields{Field{"int", &any_integer}, Field{"bool", &flag}, Field{"string", &text},
                                      Field{"version", &text}};
constexpr Type attribute{.fields = attribute_fields, .closed = true};
constexpr Type attributes{.form = Form::map, .element = &attribute};
constexpr Type quantity{.form = Form::quantity};
constexpr std::array amount_fields{Field{"value", &quantity, Need::always}, Field{"requestPolicy"}};
constexpr Type amount{.fields = amount_fields, .closed = true};
constexpr Type amounts{.form = Form::map, .element = &amount};
constexpr std::array counters_fields{Field{"counters", &amounts}};
constexpr Type counters{.fields = counters_fields};
constexpr std::array device_fields{Field{"name", &text, Need::always},    Field{"attributes", &attributes},
                                   Field{"capacity", &amounts},           Field{"consumesCounters", &list_of<counters>},
                                   Field{"nodeSelector", &node_selector}, Field{"allowMultipleAllocations", &flag}};
constexpr Type device{.fields = device_fields};
constexpr std::array pool_fields{Field{"name", &text, Need::always}, Field{"generation", &whole},
                                 Field{"resourceSliceCount", &whole}};
constexpr Type pool{.fields = pool_fields, .closed = true};
constexpr std::array slice_fields{Field{"driver", &text, Need::always},
                                  Field{"pool", &pool, Need::always},
                                  Field{"nodeName", &text},
                                  Field{"nodeSelector", &node_selector},
                                  Field{"allNodes", &flag},
                                  Field{"perDeviceNodeSelection", &flag},
                                  Field{"devices", &list_of<device>},
                                  Field{"sharedCounters", &list_of<counters>}};

std::string_view check_slice(Value spec) {
  const bool has_reach = spec["nodeName"] || spec["nodeSelector"] || spec["allNodes"].is_true() ||
                         spec["perDeviceNodeSelection"].is_true();
  return has_reach ? "" : "without nodeName, nodeSelector, allNodes or perDeviceNodeSelection, no node has its devices";
}

}  // namespace

constexpr Type device_class_spec{.fields = class_fields, .closed = true};
constexpr Type resource_claim_spec{.fields = resource_claim_fields, .closed = true};
constexpr Type resource_claim_template_spec{.fields = claim_template_fields, .closed = true};
constexpr Type resource_slice_spec{.fields = slice_fields, .warning = check_slice};

}  // namespace hoist::manifest::schema
