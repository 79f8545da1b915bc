#include "manifest/controllers/autoscalers.hpp"

#include <algorithm>
#include <unordered_set>

namespace hoist::manifest {
namespace {

int64_t replicas_under(const ObjectRecord& autoscaler, int64_t replicas, bool to_max) {
  const Value spec = autoscaler.fields["spec"];
  const auto within = [&](int64_t least, int64_t most) {
    return to_max ? most : std::min(std::max(replicas, least), most);
  };
  if (autoscaler.builtin() == Builtin::autoscaler) {
    // Scaling a workload to zero by hand turns its HorizontalPodAutoscaler off.
    return replicas == 0 ? 0
                         : within(spec["minReplicas"].integer().value_or(1), spec["maxReplicas"].integer().value_or(1));
  }
  const Value paused = autoscaler.fields["metadata"]["annotations"]["autoscaling.keda.sh/paused-replicas"];
  if (const auto fixed = parse_number<int32_t>(paused.text()); fixed >= 0) return fixed.value_or(0);
  return within(spec["minReplicaCount"].integer().value_or(0), spec["maxReplicaCount"].integer().value_or(100));
}

}  // namespace

std::vector<ObjectRecord> autoscaled_workloads(Editor& editor, const Kinds& kinds, const Store& store, bool to_max) {
  std::vector<ObjectRecord> scaled;
  std::unordered_set<const ObjectRecord*> targets;
  // A ScaledObject owns a HorizontalPodAutoscaler with the same target, and speaks for both.
  for (const Builtin builtin : {Builtin::scaled_object, Builtin::autoscaler}) {
    for (const ObjectRecord& autoscaler : store.objects()) {
      if (autoscaler.builtin() != builtin) continue;
      const Value reference = autoscaler.fields["spec"]["scaleTargetRef"];
      const KindInfo& kind =
          kinds.find(reference["apiVersion"].text(), reference["kind"] ? reference["kind"].text() : "Deployment");
      const ObjectRecord* target = store.find(kind, autoscaler.space, reference["name"]);
      if (target == nullptr || !targets.insert(target).second) continue;
      const int64_t before = target->fields["spec"]["replicas"].integer().value_or(1);
      const int64_t after = replicas_under(autoscaler, before, to_max);
      if (after == before) continue;
      scaled.emplace_back(*target).fields =
          editor.set(target->fields, {"spec", "replicas"}, editor.pool().number(after));
    }
  }
  return scaled;
}

}  // namespace hoist::manifest
