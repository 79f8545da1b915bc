#include <map>

#include "report/explanation.hpp"
#include "report/schedule_json.hpp"

namespace hoist::report {
namespace {

void write_scores(JsonWriter& json, const engine::Scheduler& scheduler, const engine::Explanation& explanation) {
  for (size_t i = 0; i < explanation.feasible.size(); ++i) {
    json.key(scheduler.name(explanation.feasible[i]).text()).object([&] {
      for (const engine::PluginScores& plugin : explanation.scores) json.key(plugin.plugin).value(plugin.scores[i]);
    });
  }
}

void write_rejected(JsonWriter& json, const engine::Scheduler& scheduler, const engine::Explanation& explanation) {
  std::map<NodeId, std::vector<const engine::Reason*>> by_node;
  for (const engine::Reason& reason : explanation.rejected) {
    for (const NodeId node : reason.nodes) by_node[node].push_back(&reason);
  }
  for (const auto& [node, reasons] : by_node) {
    json.key(scheduler.name(node).text()).object([&] {
      json.key("plugin").value(reasons.front()->plugin);
      json.key("reasons").array([&] {
        for (const engine::Reason* reason : reasons) json.value(reason->text);
      });
    });
  }
}

}  // namespace

void write_json(JsonWriter& json, const engine::Scheduler& scheduler, const engine::Explanation& explanation) {
  json.object([&] {
    json.key("pod").value(explanation.pod.text());
    json.key("profile").value(explanation.profile);
    if (explanation.winner != no_node) json.key("node").value(scheduler.name(explanation.winner).text());
    json.key("feasible").array([&] {
      for (const NodeId node : explanation.feasible) json.value(scheduler.name(node).text());
    });
    json.key("scores").object([&] { write_scores(json, scheduler, explanation); });
    json.key("rejected").object([&] { write_rejected(json, scheduler, explanation); });
    if (!explanation.feasible.empty()) return;
    json.key("message").value(explanation.message);
    if (!explanation.preemption) return;
    json.key("preemption").object([&] {
      json.key("node").value(explanation.preemption->node.text());
      write_pods(json.key("victims"), explanation.preemption->victims);
    });
  });
}

}  // namespace hoist::report
