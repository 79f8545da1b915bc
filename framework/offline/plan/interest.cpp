#include "offline/plan/interest.hpp"

#include "offline/drain.hpp"

namespace hoist::offline::planning {

model::Interest saved_interest() {
  const auto annotation = [](std::string_view key) { return "metadata.annotations[" + std::string(key) + "]"; };
  model::Interest fields = drain_interest();
  fields.node.add("spec.taints");
  for (const std::string_view key : {price_key, do_not_disrupt_key, scale_down_disabled_key})
    fields.node.add(annotation(key));
  for (const std::string_view key : {do_not_disrupt_key, do_not_evict_key, safe_to_evict_key, safe_volumes_key})
    fields.pod.add(annotation(key));
  fields.pod.add("spec.volumes.hostPath");
  fields.pod.add("spec.volumes.emptyDir");
  return fields;
}

model::Interest interest() {
  model::Interest fields = saved_interest();
  fields.pod.add("spec.volumes.name");
  return fields;
}

}  // namespace hoist::offline::planning
