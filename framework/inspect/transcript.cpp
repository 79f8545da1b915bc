#include "inspect/transcript.hpp"

#include <algorithm>

namespace hoist::inspect {
namespace {

bool same_reason(const engine::Reason& a, const engine::Reason& b) { return a.text == b.text && a.nodes == b.nodes; }

std::string result_on(const Answer& answer, NodeId node) {
  const auto found = std::ranges::lower_bound(answer.feasible, node);
  if (found != answer.feasible.end() && *found == node) {
    return answer.scores.empty() ? "passes"
                                 : "scores " + std::to_string(answer.scores[found - answer.feasible.begin()]);
  }
  std::string reasons;
  for (const engine::Reason& reason : answer.rejected) {
    if (std::ranges::binary_search(reason.nodes, node)) reasons.append(reasons.empty() ? "" : "; ").append(reason.text);
  }
  return reasons.empty() ? "is not judged" : "is refused (" + reasons + ")";
}

}  // namespace

std::optional<Difference> first_difference(const Transcript& first, const Transcript& second,
                                           const std::vector<model::NodeSpec>& nodes) {
  for (size_t i = 0; i < first.size(); ++i) {
    const Answer& a = first[i];
    const Answer& b = second.at(i);
    const bool alike =
        a.feasible == b.feasible && a.scores == b.scores && std::ranges::equal(a.rejected, b.rejected, same_reason);
    for (uint32_t id = 0; !alike && id < nodes.size(); ++id) {
      const std::string in_first = result_on(a, NodeId(id));
      const std::string in_second = result_on(b, NodeId(id));
      if (in_first != in_second) return {{a.question, std::string(nodes[id].name.text()) + " " + in_first, in_second}};
    }
    if (a.outcome != b.outcome) return {{a.question, "the outcome is \"" + a.outcome + '"', "is \"" + b.outcome + '"'}};
  }
  return std::nullopt;
}

}  // namespace hoist::inspect
