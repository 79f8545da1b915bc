#include <algorithm>
#include <array>
#include <hoist/quantity.hpp>
#include <hoist/taints.hpp>

#include "manifest/validate/schema.hpp"

namespace hoist::manifest::schema {

constexpr Type text{.form = Form::text};
constexpr Type flag{.form = Form::boolean};
constexpr Type count{.form = Form::integer};
constexpr Type timestamp{.form = Form::timestamp};
constexpr Type quantities{.form = Form::quantities};
constexpr Type text_list{.form = Form::list, .element = &text};
constexpr Type text_map{.form = Form::map, .element = &text};
constexpr Type priority{.form = Form::integer, .least = std::numeric_limits<int32_t>::min()};
constexpr Type preemption_policy{.form = Form::text, .choices = "PreemptLowerPriority Never"};
constexpr Type taint_effect{.form = Form::text, .choices = "NoSchedule PreferNoSchedule NoExecute"};

namespace {

std::string_view check_requirement(Value requirement) {
  const std::string_view operation = requirement["operator"].text();
  const Value values = requirement["values"];
  if (operation == "Gt" || operation == "Lt") {
    return values.size() == 1 && values.at(0).integer() ? "" : "Gt and Lt need one whole number, so it matches nothing";
  }
  if (operation == "In" || operation == "NotIn") return values.empty() ? "In and NotIn need values" : "";
  return values.empty() ? "" : "Exists and DoesNotExist take no values";
}

std::string_view check_field(Value requirement) {
  const bool compares = requirement["operator"] == "In" || requirement["operator"] == "NotIn";
  const bool valid = requirement["key"] == "metadata.name" && compares && requirement["values"].size() == 1;
  return valid ? "" : "an API server takes only metadata.name here, with In or NotIn and one value";
}

std::string_view check_node_term(Value term) {
  const auto is_empty = [](const Member& member) { return member.value.is_array() && member.value.empty(); };
  return std::all_of(term.members().begin(), term.members().end(), is_empty) ? "an empty term matches no node" : "";
}

std::string_view check_node_selector(Value selector) {
  return selector["nodeSelectorTerms"].empty() ? "without a term it matches no node" : "";
}

std::string_view check_selection(Value rule) {
  return rule["labelSelector"] ? "" : "without a labelSelector it selects no pods";
}

std::string_view check_toleration(Value toleration) {
  const bool exists = toleration["operator"] == "Exists";
  if (exists && !toleration["value"].text().empty()) return "the operator Exists takes no value";
  if ((toleration["operator"] == "Gt" || toleration["operator"] == "Lt") && !taint_number(toleration["value"].text())) {
    return "Gt and Lt need a whole number, so it tolerates nothing";
  }
  return !exists && toleration["key"].text().empty() ? "without a key, the operator must be Exists" : "";
}

std::string_view check_resources(Value resources) {
  for (const auto [name, limit] : resources["limits"].members()) {
    if (parse_quantity(resources["requests"][name.text()].text()) > parse_quantity(limit.text())) {
      return "a request is above its limit, which an API server refuses";
    }
  }
  return "";
}

constexpr std::array owner_fields{Field{"apiVersion", &text}, Field{"kind", &text}, Field{"name", &text},
                                  Field{"controller", &flag}};
constexpr Type owner{.fields = owner_fields};
constexpr Type owners{.form = Form::list, .element = &owner};
constexpr Type annotations{.form = Form::map};
constexpr std::array metadata_fields{
    Field{"name", &text},
    Field{"namespace", &text},
    Field{"labels", &text_map},
    Field{"annotations", &annotations},
    Field{"uid", &text},
    Field{"generateName", &text},
    Field{"creationTimestamp", &timestamp},
    Field{"deletionTimestamp", &timestamp},
    Field{"ownerReferences", &owners},
};

constexpr Type label_operator{.form = Form::text, .choices = "In NotIn Exists DoesNotExist"};
constexpr std::array label_requirement_fields{
    Field{"key", &text, Need::always}, Field{"operator", &label_operator, Need::always}, Field{"values", &text_list}};
constexpr Type label_requirement{.fields = label_requirement_fields, .closed = true, .warning = check_requirement};
constexpr Type label_requirements{.form = Form::list, .element = &label_requirement};
constexpr std::array label_selector_fields{Field{"matchLabels", &text_map},
                                           Field{"matchExpressions", &label_requirements}};

constexpr Type node_operator{.form = Form::text, .choices = "In NotIn Exists DoesNotExist Gt Lt"};
constexpr std::array node_requirement_fields{
    Field{"key", &text, Need::always}, Field{"operator", &node_operator, Need::always}, Field{"values", &text_list}};
constexpr Type node_requirement{.fields = node_requirement_fields, .closed = true, .warning = check_requirement};
constexpr Type node_requirements{.form = Form::list, .element = &node_requirement};
constexpr Type field_requirement{.fields = node_requirement_fields, .closed = true, .warning = check_field};
constexpr Type field_requirements{.form = Form::list, .element = &field_requirement};
constexpr std::array node_term_fields{Field{"matchExpressions", &node_requirements},
                                      Field{"matchFields", &field_requirements}};
constexpr Type node_term{.fields = node_term_fields, .closed = true, .warning = check_node_term};
constexpr Type node_terms{.form = Form::list, .element = &node_term};
constexpr std::array node_selector_fields{Field{"nodeSelectorTerms", &node_terms, Need::always}};

constexpr Type weight{.form = Form::integer, .least = 1, .most = 100};
constexpr std::array node_preference_fields{Field{"weight", &weight, Need::always}, Field{"preference", &node_term}};
constexpr Type node_preference{.fields = node_preference_fields, .closed = true};
constexpr Type node_preferences{.form = Form::list, .element = &node_preference};
constexpr std::array node_affinity_fields{Field{"requiredDuringSchedulingIgnoredDuringExecution", &node_selector},
                                          Field{"preferredDuringSchedulingIgnoredDuringExecution", &node_preferences}};
constexpr Type node_affinity{.fields = node_affinity_fields, .closed = true};

constexpr std::array pod_term_fields{
    Field{"labelSelector", &label_selector},
    Field{"topologyKey", &text, Need::always},
    Field{"namespaces", &text_list},
    Field{"matchLabelKeys", &text_list},
    Field{"namespaceSelector", &label_selector},
    Field{"mismatchLabelKeys", &text_list},
};
constexpr Type pod_term{.fields = pod_term_fields, .closed = true, .warning = check_selection};
constexpr Type pod_terms{.form = Form::list, .element = &pod_term};
constexpr std::array pod_preference_fields{Field{"weight", &weight, Need::always},
                                           Field{"podAffinityTerm", &pod_term, Need::always}};
constexpr Type pod_preference{.fields = pod_preference_fields, .closed = true};
constexpr Type pod_preferences{.form = Form::list, .element = &pod_preference};
constexpr std::array pod_affinity_fields{Field{"requiredDuringSchedulingIgnoredDuringExecution", &pod_terms},
                                         Field{"preferredDuringSchedulingIgnoredDuringExecution", &pod_preferences}};
constexpr Type pod_affinity{.fields = pod_affinity_fields, .closed = true};
constexpr std::array affinity_fields{Field{"nodeAffinity", &node_affinity}, Field{"podAffinity", &pod_affinity},
                                     Field{"podAntiAffinity", &pod_affinity}};
constexpr Type affinity{.fields = affinity_fields, .closed = true};

constexpr Type positive{.form = Form::integer, .least = 1};
constexpr Type spread_action{.form = Form::text, .choices = "DoNotSchedule ScheduleAnyway"};
constexpr Type spread_policy{.form = Form::text, .choices = "Honor Ignore"};
constexpr std::array spread_fields{
    Field{"maxSkew", &positive, Need::always},
    Field{"topologyKey", &text, Need::always},
    Field{"whenUnsatisfiable", &spread_action, Need::always},
    Field{"labelSelector", &label_selector},
    Field{"minDomains", &positive},
    Field{"nodeAffinityPolicy", &spread_policy},
    Field{"nodeTaintsPolicy", &spread_policy},
    Field{"matchLabelKeys", &text_list},
};
constexpr Type spread{.fields = spread_fields, .closed = true, .warning = check_selection};
constexpr Type spreads{.form = Form::list, .element = &spread};

constexpr Type toleration_operator{.form = Form::text, .choices = "Equal Exists Gt Lt"};
constexpr Type seconds{
    .form = Form::integer, .least = std::numeric_limits<int64_t>::min(), .most = std::numeric_limits<int64_t>::max()};
constexpr std::array toleration_fields{Field{"key", &text}, Field{"operator", &toleration_operator},
                                       Field{"value", &text}, Field{"effect", &taint_effect},
                                       Field{"tolerationSeconds", &seconds}};
constexpr Type toleration{.fields = toleration_fields, .closed = true, .warning = check_toleration};

constexpr Type requests{.form = Form::requests};
constexpr std::array resources_fields{Field{"requests", &requests}, Field{"limits", &requests}, Field{"claims"}};
constexpr Type resources{.fields = resources_fields, .closed = true, .warning = check_resources};

constexpr Type port_number{.form = Form::integer, .most = 65535};
constexpr Type protocol{.form = Form::text, .choices = "TCP UDP SCTP"};
constexpr std::array port_fields{Field{"containerPort", &port_number}, Field{"hostPort", &port_number},
                                 Field{"protocol", &protocol}, Field{"hostIP", &text}, Field{"name"}};
constexpr Type port{.fields = port_fields, .closed = true};
constexpr Type ports{.form = Form::list, .element = &port};

constexpr Type restart_policy{.form = Form::text, .choices = "Always OnFailure Never"};
constexpr std::array container_fields{Field{"name", &text}, Field{"image", &text}, Field{"resources", &resources},
                                      Field{"ports", &ports}, Field{"restartPolicy", &restart_policy}};
constexpr Type container{
    .fields = container_fields,
    .others =
        "terminationMessagePath terminationMessagePolicy imagePullPolicy volumeMounts env command args "
        "securityContext livenessProbe readinessProbe startupProbe envFrom lifecycle workingDir volumeDevices "
        "resizePolicy restartPolicyRules stdin stdinOnce tty"};
constexpr Type containers{.form = Form::list, .element = &container};

constexpr std::array claim_resources_fields{Field{"requests", &quantities}, Field{"limits", &quantities}};
constexpr Type claim_resources{.fields = claim_resources_fields, .closed = true};
constexpr Type access_mode{.form = Form::text, .choices = "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"};
constexpr Type access_modes{.form = Form::list, .element = &access_mode};
constexpr std::array claim_spec_fields{Field{"accessModes", &access_modes}, Field{"resources", &claim_resources},
                                       Field{"storageClassName", &text},    Field{"selector", &label_selector},
                                       Field{"volumeName", &text},          Field{"volumeMode", &text}};
constexpr Type claim_spec{.fields = claim_spec_fields};
constexpr std::array claim_fields{Field{"metadata", &metadata}, Field{"spec", &claim_spec}};

constexpr std::array claim_source_fields{Field{"claimName", &text, Need::always}, Field{"readOnly", &flag}};
constexpr Type claim_source{.fields = claim_source_fields, .closed = true};
constexpr std::array ephemeral_fields{Field{"volumeClaimTemplate", &claim, Need::always}};
constexpr Type ephemeral{.fields = ephemeral_fields, .closed = true};
constexpr std::array volume_fields{Field{"name", &text}, Field{"persistentVolumeClaim", &claim_source},
                                   Field{"ephemeral", &ephemeral}};
constexpr Type volume{.fields = volume_fields};
constexpr Type volumes{.form = Form::list, .element = &volume};

constexpr std::array named_fields{Field{"name", &text}};
constexpr Type named{.fields = named_fields};
constexpr Type named_list{.form = Form::list, .element = &named};

constexpr std::array claim_entry_fields{Field{"name", &text, Need::always}, Field{"resourceClaimName", &text},
                                        Field{"resourceClaimTemplateName", &text}};
constexpr Type claim_entry{.fields = claim_entry_fields, .closed = true};
constexpr Type claim_entries{.form = Form::list, .element = &claim_entry};

constexpr std::array spec_fields{
    Field{"containers", &containers, Need::until_admitted},
    Field{"nodeName", &text},
    Field{"initContainers", &containers},
    Field{"nodeSelector", &text_map},
    Field{"affinity", &affinity},
    Field{"tolerations", &tolerations},
    Field{"topologySpreadConstraints", &spreads},
    Field{"volumes", &volumes},
    Field{"priority", &priority},
    Field{"priorityClassName", &text},
    Field{"preemptionPolicy", &preemption_policy},
    Field{"schedulerName", &text},
    Field{"schedulingGates", &named_list},
    Field{"runtimeClassName", &text},
    Field{"overhead", &requests},
    Field{"resources", &resources},
    Field{"resourceClaims", &claim_entries},
    Field{"hostNetwork", &flag},
};
/// As of Kubernetes 1.37.
constexpr Type spec{
    .fields = spec_fields,
    .others =
        "dnsPolicy enableServiceLinks restartPolicy securityContext serviceAccount serviceAccountName "
        "terminationGracePeriodSeconds activeDeadlineSeconds automountServiceAccountToken dnsConfig "
        "ephemeralContainers hostAliases hostIPC hostPID hostUsers hostname hostnameOverride imagePullSecrets os "
        "readinessGates schedulingGroup setHostnameAsFQDN shareProcessNamespace subdomain workloadRef"};

constexpr Type granted{.fields = claim_resources_fields};
constexpr std::array container_status_fields{Field{"resources", &granted}, Field{"allocatedResources", &quantities}};
constexpr Type container_status{.fields = container_status_fields};
constexpr Type container_statuses{.form = Form::list, .element = &container_status};
constexpr Type phase{.form = Form::text, .choices = "Pending Running Succeeded Failed Unknown"};
constexpr Type condition{};
constexpr Type conditions{.form = Form::list, .element = &condition};
constexpr std::array status_fields{
    Field{"phase", &phase},
    Field{"startTime", &timestamp},
    Field{"conditions", &conditions},
    Field{"nominatedNodeName", &text},
    Field{"resources", &granted},
    Field{"allocatedResources", &quantities},
    Field{"containerStatuses", &container_statuses},
    Field{"initContainerStatuses", &container_statuses},
};
constexpr Type status{.fields = status_fields};

constexpr std::array pod_fields{Field{"apiVersion"}, Field{"kind"}, Field{"metadata", &metadata},
                                Field{"spec", &spec, Need::until_admitted}, Field{"status", &status}};
constexpr std::array template_fields{Field{"metadata", &metadata}, Field{"spec", &spec, Need::until_admitted}};

}  // namespace

constexpr Type metadata{.fields = metadata_fields};
constexpr Type label_selector{.fields = label_selector_fields, .closed = true};
constexpr Type node_selector{.fields = node_selector_fields, .closed = true, .warning = check_node_selector};
constexpr Type tolerations{.form = Form::list, .element = &toleration};
constexpr Type claim{.fields = claim_fields};
constexpr Type pod{.fields = pod_fields, .closed = true};
constexpr Type pod_template{.fields = template_fields, .closed = true};

}  // namespace hoist::manifest::schema
