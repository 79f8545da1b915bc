#include "manifest/controllers/budgets.hpp"

#include <algorithm>

namespace hoist::manifest {
namespace {

/// A count, or a percentage of `total` rounded up.
int64_t resolve(Value amount, int64_t total) {
  if (amount.is_number()) return amount.integer().value_or(0);
  const std::string_view text = amount.text();
  return (parse_number<int64_t>(text.substr(0, text.size() - 1)).value_or(0) * total + 99) / 100;
}

}  // namespace

bool lacks_budget_status(const ObjectRecord& budget) {
  const Value status = budget.fields["status"];
  // `kubectl create pdb --dry-run` writes a status of zeros, which no controller worked out.
  const bool is_blank = status["expectedPods"].integer() == 0 && status["disruptionsAllowed"].integer() == 0;
  return !status["disruptionsAllowed"] || (is_blank && !budget.admitted);
}

Value with_budget_status(Editor& editor, const ObjectRecord& budget, const LabelIndex& pods) {
  const Value spec = budget.fields["spec"];
  if (spec["minAvailable"] && spec["maxUnavailable"]) {
    budget.subject().fail("spec", "minAvailable and maxUnavailable cannot both be set");
  }
  const Pods selected = pods.select(budget.space, spec["selector"]);
  const auto expected = static_cast<int64_t>(selected.size());
  const int64_t healthy =
      std::count_if(selected.begin(), selected.end(), [](const PodRecord* pod) { return pod->facts.is_ready; });
  const int64_t desired = spec["minAvailable"]
                              ? resolve(spec["minAvailable"], expected)
                              : std::max<int64_t>(0, expected - resolve(spec["maxUnavailable"], expected));
  model::ValuePool& pool = editor.pool();
  return editor.set(budget.fields, {"status"},
                    editor.object({{"currentHealthy", pool.number(healthy)},
                                   {"desiredHealthy", pool.number(desired)},
                                   {"disruptionsAllowed", pool.number(std::max<int64_t>(0, healthy - desired))},
                                   {"expectedPods", pool.number(expected)}}));
}

}  // namespace hoist::manifest
