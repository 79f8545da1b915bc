#include "manifest/controllers/budgets.hpp"

#include <algorithm>
#include <map>

#include "manifest/controllers/ownership.hpp"
#include "manifest/store/object_fields.hpp"

namespace hoist::manifest {

bool lacks_budget_status(const ObjectRecord& budget) {
  const Value status = budget.fields["status"];
  // `kubectl create pdb --dry-run` writes a status of zeros, which no controller worked out.
  const bool is_blank = status["expectedPods"].integer() == 0 && status["disruptionsAllowed"].integer() == 0;
  return !status["disruptionsAllowed"] || (is_blank && !budget.admitted);
}

DisruptionController::DisruptionController(Editor& editor, const Kinds& kinds, const Store& store, Warnings& warnings)
    : editor_(editor), kinds_(kinds), store_(store), warnings_(warnings) {
  for (const PodRecord& pod : store.pods()) {
    if (pod.is_active()) active_pods_.add(pod);
  }
}

std::optional<int64_t> DisruptionController::expected_scale(const ObjectRecord& budget, const Pods& pods) {
  std::map<std::pair<Value, Value>, int64_t> scales;
  for (const PodRecord* pod : pods) {
    Value kind = pod->facts.controller_kind;
    Value name = pod->facts.controller_name;
    if (!kind) {
      warnings_.add(budget.subject(), "spec",
                    "selects pods that have no controller, which do not count toward the expected pods; only a whole "
                    "number in minAvailable counts them");
      continue;
    }
    if (kind == "DaemonSet" || kind == "Job" || kind == "Node") {
      warnings_.add(
          budget.subject(), "spec",
          "selects pods of a " + std::string(kind.text()) +
              ", which has no scale, so it allows no disruption; only a whole number in minAvailable works for them");
      return std::nullopt;
    }
    if (kind == "ReplicaSet") {
      const Value parent = parent_of(editor_, kinds_, store_, Builtin::replica_set, budget.space, name);
      const KindInfo& deployments = kinds_.of(Builtin::deployment);
      if (store_.find(deployments, budget.space, parent) != nullptr)
        std::tie(kind, name) = std::pair(deployments.name, parent);
    }
    // The scale of a controller that the input lacks is taken to be its number of pods.
    const KindInfo& info = kinds_.find("", kind.text());
    const ObjectRecord* owner = is_workload(info.builtin) ? store_.find(info, budget.space, name) : nullptr;
    int64_t& scale = scales[{kind, name}];
    scale = owner != nullptr ? owner->fields["spec"]["replicas"].integer().value_or(1) : scale + 1;
  }
  int64_t sum = 0;
  for (const auto& [owner, scale] : scales) sum += scale;
  return sum;
}

Value DisruptionController::with_status(const ObjectRecord& budget) {
  const Value spec = budget.fields["spec"];
  if (spec["minAvailable"] && spec["maxUnavailable"]) {
    budget.subject().fail("spec", "minAvailable and maxUnavailable cannot both be set");
  }
  const Pods selected = active_pods_.select(budget.space, spec["selector"]);
  const int64_t healthy = std::ranges::count_if(selected, [](const PodRecord* pod) { return pod->facts.is_ready; });
  int64_t expected = 0;
  if (spec["minAvailable"].is_number()) {
    expected = std::ssize(selected);
  } else if (spec["minAvailable"] || spec["maxUnavailable"]) {
    expected = expected_scale(budget, selected).value_or(0);
  }
  const int64_t desired = spec["minAvailable"]
                              ? scaled_amount(spec["minAvailable"], expected, true)
                              : std::max<int64_t>(0, expected - scaled_amount(spec["maxUnavailable"], expected, true));
  const int64_t allowed = expected == 0 ? 0 : std::max<int64_t>(0, healthy - desired);
  model::ValuePool& pool = editor_.pool();
  return editor_.set(budget.fields, {"status"},
                     editor_.object({{"currentHealthy", pool.number(healthy)},
                                     {"desiredHealthy", pool.number(desired)},
                                     {"disruptionsAllowed", pool.number(allowed)},
                                     {"expectedPods", pool.number(expected)}}));
}

}  // namespace hoist::manifest
