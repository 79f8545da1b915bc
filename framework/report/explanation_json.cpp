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

void write_advice(JsonWriter& json, const offline::Advice& advice) {
  const auto write_rows = [&json](std::string_view key, const auto& rows, const auto& write_members) {
    json.key(key).array([&] {
      for (const auto& row : rows) json.object([&] { write_members(row); });
    });
  };
  const auto write_texts = [&json](std::string_view key, const std::vector<std::string>& texts) {
    json.key(key).array([&] {
      for (const std::string& text : texts) json.value(text);
    });
  };
  write_rows("shortages", advice.shortages, [&](const offline::Shortage& shortage) {
    json.key("resource").value(shortage.resource);
    json.key("asked").value(shortage.asked);
    json.key("most_free").value(shortage.free);
    json.key("node").value(shortage.node.text());
    json.key("nodes").value(shortage.nodes);
  });
  write_rows("taints", advice.taints, [&](const offline::Advice::Taint& taint) {
    json.key("taint").value(taint.text);
    json.key("nodes").value(taint.nodes);
  });
  write_rows("claims", advice.claims, [&](const offline::Advice::Claim& claim) {
    json.key("claim").value(claim.name);
    json.key("state").value(claim.state);
  });
  if (!advice.nearest) return;
  json.key("nearest").object([&] {
    json.key("node").value(advice.nearest.text());
    write_texts("obstacles", advice.obstacles);
    write_texts("changes", advice.changes);
  });
}

}  // namespace

void write_json(JsonWriter& json, const engine::Scheduler& scheduler, const engine::Explanation& explanation,
                const offline::Advice* advice) {
  json.object([&] {
    json.key("pod").value(explanation.pod.text());
    json.key("profile").value(explanation.profile);
    if (explanation.winner != no_node) json.key("node").value(scheduler.name(explanation.winner).text());
    write_details(json, explanation.details);
    json.key("feasible").array([&] {
      for (const NodeId node : explanation.feasible) json.value(scheduler.name(node).text());
    });
    json.key("scores").object([&] { write_scores(json, scheduler, explanation); });
    json.key("rejected").object([&] { write_rejected(json, scheduler, explanation); });
    if (!explanation.feasible.empty()) return;
    json.key("message").value(explanation.message);
    if (advice != nullptr) write_advice(json, *advice);
    if (!explanation.preemption) return;
    json.key("preemption").object([&] {
      json.key("node").value(explanation.preemption->node.text());
      write_pods(json.key("victims"), explanation.preemption->victims);
    });
  });
}

}  // namespace hoist::report
