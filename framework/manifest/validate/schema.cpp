#include "manifest/validate/schema.hpp"

#include <array>

namespace hoist::manifest::schema {
namespace {

/// The fields of a kind that has the usual metadata, spec and status.
template <const Type& Spec, const Type* Status = nullptr>
constexpr std::array top_level_fields{Field{"apiVersion"}, Field{"kind"}, Field{"metadata", &metadata},
                                      Field{"spec", &Spec}, Field{"status", Status}};
template <const Type& Spec, const Type* Status = nullptr>
constexpr Type top_level{.fields = top_level_fields<Spec, Status>, .closed = true};

constexpr std::array other_fields{Field{"metadata", &metadata}};
constexpr Type other{.fields = other_fields};

constexpr std::array taint_fields{Field{"key", &text, Need::always}, Field{"value", &text},
                                  Field{"effect", &taint_effect, Need::always}, Field{"timeAdded"}};
constexpr Type taint{.fields = taint_fields, .closed = true};
constexpr Type taints{.form = Form::list, .element = &taint};
constexpr std::array node_spec_fields{Field{"taints", &taints}, Field{"unschedulable", &flag}};
constexpr Type node_spec{.fields = node_spec_fields};
constexpr Type size{.form = Form::integer, .most = std::numeric_limits<int64_t>::max()};
constexpr std::array image_fields{Field{"names", &text_list}, Field{"sizeBytes", &size}};
constexpr Type image{.fields = image_fields, .closed = true};
constexpr Type images{.form = Form::list, .element = &image};
constexpr std::array node_status_fields{Field{"allocatable", &quantities}, Field{"capacity", &quantities},
                                        Field{"images", &images}};
constexpr Type node_status{.fields = node_status_fields};

constexpr std::array service_fields{Field{"selector", &text_map}};
constexpr Type service{.fields = service_fields};

constexpr std::array priority_class_fields{Field{"metadata", &metadata}, Field{"value", &priority},
                                           Field{"globalDefault", &flag},
                                           Field{"preemptionPolicy", &preemption_policy}};
constexpr Type priority_class{.fields = priority_class_fields};

constexpr std::array overhead_fields{Field{"podFixed", &quantities}};
constexpr Type overhead{.fields = overhead_fields, .closed = true};
constexpr std::array scheduling_fields{Field{"nodeSelector", &text_map}, Field{"tolerations", &tolerations}};
constexpr Type scheduling{.fields = scheduling_fields, .closed = true};
constexpr std::array runtime_class_fields{Field{"metadata", &metadata}, Field{"overhead", &overhead},
                                          Field{"scheduling", &scheduling}};
constexpr Type runtime_class{.fields = runtime_class_fields};

constexpr std::array limit_fields{
    Field{"type", &text, Need::always}, Field{"default", &quantities}, Field{"defaultRequest", &quantities},
    Field{"min", &quantities},          Field{"max", &quantities},     Field{"maxLimitRequestRatio", &quantities}};
constexpr Type limit_range_item{.fields = limit_fields, .closed = true};
constexpr Type limits{.form = Form::list, .element = &limit_range_item};
constexpr std::array limit_range_fields{Field{"limits", &limits}};
constexpr Type limit_range{.fields = limit_range_fields, .closed = true};

constexpr Type binding_mode{.form = Form::text, .choices = "Immediate WaitForFirstConsumer"};
constexpr std::array storage_class_fields{Field{"metadata", &metadata}, Field{"provisioner", &text},
                                          Field{"volumeBindingMode", &binding_mode}, Field{"allowedTopologies"}};
constexpr Type storage_class{.fields = storage_class_fields};

constexpr std::array volume_affinity_fields{Field{"required", &node_selector}};
constexpr Type volume_affinity{.fields = volume_affinity_fields, .closed = true};
constexpr std::array persistent_volume_fields{Field{"capacity", &quantities}, Field{"accessModes", &text_list},
                                              Field{"storageClassName", &text},
                                              Field{"nodeAffinity", &volume_affinity}};
constexpr Type persistent_volume{.fields = persistent_volume_fields};

constexpr Type count_or_percent{.form = Form::count_or_percent};
constexpr std::array budget_fields{Field{"selector", &label_selector}, Field{"minAvailable", &count_or_percent},
                                   Field{"maxUnavailable", &count_or_percent}, Field{"unhealthyPodEvictionPolicy"}};
constexpr Type budget{.fields = budget_fields, .closed = true};
constexpr std::array budget_status_fields{Field{"disruptionsAllowed", &count}};
constexpr Type budget_status{.fields = budget_status_fields};

constexpr Type claims{.form = Form::list, .element = &claim};
constexpr std::array ordinals_fields{Field{"start", &count}};
constexpr Type ordinals{.fields = ordinals_fields, .closed = true};
constexpr Type surge{.form = Form::count_or_percent, .most_percent = 100'000};
constexpr std::array rolling_update_fields{Field{"maxSurge", &surge}, Field{"maxUnavailable", &count_or_percent},
                                           Field{"partition", &count}};
constexpr Type rolling_update{.fields = rolling_update_fields, .closed = true};
constexpr Type strategy_type{.form = Form::text, .choices = "RollingUpdate Recreate OnDelete"};
constexpr std::array strategy_fields{Field{"type", &strategy_type}, Field{"rollingUpdate", &rolling_update}};
constexpr Type strategy{.fields = strategy_fields, .closed = true};
constexpr Type management_policy{.form = Form::text, .choices = "OrderedReady Parallel"};
constexpr std::array set_fields{Field{"replicas", &count},
                                Field{"strategy", &strategy},
                                Field{"updateStrategy", &strategy},
                                Field{"podManagementPolicy", &management_policy},
                                Field{"paused", &flag},
                                Field{"selector", &label_selector},
                                Field{"template", &pod_template, Need::until_admitted},
                                Field{"volumeClaimTemplates", &claims},
                                Field{"ordinals", &ordinals}};
constexpr Type set{.fields = set_fields};
constexpr std::array controller_fields{Field{"replicas", &count}, Field{"selector", &text_map},
                                       Field{"template", &pod_template, Need::until_admitted}};
constexpr Type controller{.fields = controller_fields};

constexpr std::array job_fields{Field{"parallelism", &count}, Field{"completions", &count}, Field{"suspend", &flag},
                                Field{"selector", &label_selector},
                                Field{"template", &pod_template, Need::until_admitted}};
constexpr Type job{.fields = job_fields};
constexpr std::array job_status_fields{Field{"succeeded", &count}};
constexpr Type job_status{.fields = job_status_fields};
constexpr std::array job_template_fields{Field{"metadata"}, Field{"spec", &job, Need::until_admitted}};
constexpr Type job_template{.fields = job_template_fields, .closed = true};
constexpr std::array cron_job_fields{Field{"suspend", &flag},
                                     Field{"jobTemplate", &job_template, Need::until_admitted}};
constexpr Type cron_job{.fields = cron_job_fields};

constexpr std::array quota_fields{Field{"hard", &quantities}, Field{"scopes", &text_list}, Field{"scopeSelector"}};
constexpr Type quota{.fields = quota_fields, .closed = true};

constexpr std::array target_fields{Field{"kind", &text}, Field{"name", &text, Need::always}};
constexpr Type target{.fields = target_fields};
constexpr std::array autoscaler_fields{Field{"scaleTargetRef", &target, Need::always}, Field{"minReplicas", &count},
                                       Field{"maxReplicas", &count, Need::always}};
constexpr Type autoscaler{.fields = autoscaler_fields};
constexpr std::array scaled_object_fields{Field{"scaleTargetRef", &target, Need::always},
                                          Field{"minReplicaCount", &count}, Field{"maxReplicaCount", &count}};
constexpr Type scaled_object{.fields = scaled_object_fields};

}  // namespace

const Type& of(Builtin builtin) {
  switch (builtin) {
    case Builtin::node:
      return top_level<node_spec, &node_status>;
    case Builtin::pod:
      return pod;
    case Builtin::service:
      return top_level<service>;
    case Builtin::priority_class:
      return priority_class;
    case Builtin::runtime_class:
      return runtime_class;
    case Builtin::limit_range:
      return top_level<limit_range>;
    case Builtin::storage_class:
      return storage_class;
    case Builtin::volume:
      return top_level<persistent_volume>;
    case Builtin::claim:
      return claim;
    case Builtin::budget:
      return top_level<budget, &budget_status>;
    case Builtin::deployment:
    case Builtin::replica_set:
    case Builtin::stateful_set:
    case Builtin::daemon_set:
      return top_level<set>;
    case Builtin::replication_controller:
      return top_level<controller>;
    case Builtin::job:
      return top_level<job, &job_status>;
    case Builtin::cron_job:
      return top_level<cron_job>;
    case Builtin::resource_quota:
      return top_level<quota>;
    case Builtin::autoscaler:
      return top_level<autoscaler>;
    case Builtin::scaled_object:
      return top_level<scaled_object>;
    case Builtin::device_class:
      return top_level<device_class_spec>;
    case Builtin::resource_slice:
      return top_level<resource_slice_spec>;
    case Builtin::resource_claim:
      return top_level<resource_claim_spec>;
    case Builtin::resource_claim_template:
      return top_level<resource_claim_template_spec>;
    case Builtin::controller_revision:
    case Builtin::custom_workload:
    case Builtin::name_space:
    case Builtin::other:
      break;
  }
  return other;
}

}  // namespace hoist::manifest::schema
