#include "engine/batch/preview.hpp"

#include <algorithm>

namespace hoist::engine {

NodeId BatchPreview::node_of(PodId pod) const {
  const auto found = nodes.find(pod);
  return found != nodes.end() ? found->second : no_node;
}

void BatchPreview::amend(Explanation& explanation, Value planned_node_name) const {
  if (message.empty() && !nodes.contains(explanation.pod.id)) return;
  const NodeId node = node_of(explanation.pod.id);
  explanation.preemption.reset();
  explanation.winner = no_node;

  if (message.empty() && node != no_node) {
    explanation.winner = node;
    explanation.winner_batch = title;
    explanation.message.clear();
    if (std::ranges::binary_search(explanation.feasible, node)) return;
    // The node is feasible only beside the other members, as for an affinity to one of them.
    explanation.feasible = {node};
    explanation.scores.clear();
    for (Reason& reason : explanation.rejected) std::erase(reason.nodes, node);
    std::erase_if(explanation.rejected, [](const Reason& reason) { return reason.nodes.empty(); });
    return;
  }

  if (!explanation.feasible.empty()) {
    explanation.rejected.push_back(
        {plugin, "node(s) would take the pod alone, but not with " + title, std::exchange(explanation.feasible, {})});
  }
  explanation.scores.clear();
  explanation.message = !message.empty() ? message : title + " would start, and leave no node for this further member.";
  if (node != no_node) explanation.preemption = Placement{explanation.pod, planned_node_name, victims};
}

}  // namespace hoist::engine
