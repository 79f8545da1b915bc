#include <ostream>

#include "report/explanation.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

constexpr size_t usual_nodes = 3;
constexpr size_t indent = 2;

struct Candidate {
  size_t column = 0;  ///< in Explanation::feasible
  std::string name;
  int64_t total = 0;
};

/// The feasible nodes: the winner, and then the others from the best down.
std::vector<Candidate> rank(const engine::Scheduler& scheduler, const engine::Explanation& explanation) {
  std::vector<Candidate> candidates;
  for (const NodeId node : explanation.feasible) {
    Candidate candidate{candidates.size(), std::string(scheduler.name(node).text())};
    for (const engine::PluginScores& plugin : explanation.scores) candidate.total += plugin.scores[candidate.column];
    candidates.push_back(std::move(candidate));
  }
  std::ranges::stable_sort(candidates, std::greater{}, [&](const Candidate& candidate) {
    return std::pair(explanation.feasible[candidate.column] == explanation.winner, candidate.total);
  });
  return candidates;
}

std::string why_it_won(const engine::Explanation& explanation, const std::vector<Candidate>& ranked) {
  if (!explanation.winner_batch.empty()) return "the plan for " + explanation.winner_batch + " puts it there";
  if (explanation.winner_was_nominated) return "room is held for it there";
  if (ranked.size() == 1) return "it is the only node that fits";
  const Candidate& best = ranked[0];
  const Candidate& next = ranked[1];
  if (best.total == next.total) {
    const auto tied = static_cast<size_t>(std::ranges::count(ranked, best.total, &Candidate::total));
    return "it is the first of " + counted(tied, "node") + " that tie for the best score";
  }
  const auto lead = [&](const engine::PluginScores& plugin) {
    return plugin.scores[best.column] - plugin.scores[next.column];
  };
  const engine::PluginScores& decisive = *std::ranges::max_element(explanation.scores, {}, lead);
  return "it leads " + next.name + " by " + counted(best.total - next.total, "point") + ", and gains most from " +
         decisive.plugin + " (+" + std::to_string(lead(decisive)) + ")";
}

void write_scores(std::ostream& out, const engine::Explanation& explanation, std::span<const Candidate> ranked,
                  Detail detail) {
  if (explanation.scores.empty()) return;
  const auto best = ranked.first(std::min(ranked.size(), usual_nodes));
  std::vector<Table::Column> columns{{"SCORED BY"}, {"WEIGHT", Table::Align::right}};
  std::vector<std::string> totals{"total", ""};
  for (const Candidate& node : best) {
    columns.push_back({node.name, Table::Align::right});
    totals.push_back(std::to_string(node.total));
  }
  Table table(std::move(columns));
  for (const engine::PluginScores& plugin : explanation.scores) {
    std::vector<std::string> cells{plugin.plugin, std::to_string(plugin.weight)};
    for (const Candidate& node : best) cells.push_back(std::to_string(plugin.scores[node.column]));
    table.add(std::move(cells));
  }
  table.add(std::move(totals));
  out << '\n';
  table.write(out, indent);

  const auto others = ranked.subspan(best.size());
  std::vector<std::string> names;
  for (const Candidate& node : others.first(detail.limit(others.size(), usual_nodes))) {
    names.push_back(node.name + " (" + std::to_string(node.total) + ")");
  }
  if (!others.empty()) out << "  It also fits " << printable(listing(names, others.size())) << ".\n";
}

void write_refusals(std::ostream& out, const engine::Scheduler& scheduler, const engine::Explanation& explanation,
                    Detail detail) {
  if (explanation.rejected.empty()) return;
  Table table({{"REFUSED BY"}, {"REASON"}, {"COUNT", Table::Align::right}, {"NODES"}});
  for (const engine::Reason& reason : explanation.rejected) {
    std::vector<std::string> names;
    for (const NodeId node : std::span(reason.nodes).first(detail.limit(reason.nodes.size(), usual_nodes))) {
      names.emplace_back(scheduler.name(node).text());
    }
    table.add({reason.plugin, reason.text, figure(reason.nodes.size()), listing(names, reason.nodes.size())});
  }
  out << '\n';
  table.write(out, indent);
}

void write_advice(std::ostream& out, const offline::Advice& advice, Detail detail) {
  Table shortages({{"RESOURCE"}, {"ASKED", right}, {"MOST FREE", right}, {"ON"}, {"NODES WITH TOO LITTLE", right}});
  for (const auto& [resource, asked, free, node, nodes] : advice.shortages) {
    shortages.add({resource, amount(resource, asked), amount(resource, free), std::string(node.text()), figure(nodes)});
  }
  Table taints({{"TAINT NOT TOLERATED"}, {"NODES", right}});
  const size_t shown = detail.limit(advice.taints.size(), 2 * usual_nodes);
  for (const auto& [text, nodes] : std::span(advice.taints).first(shown)) taints.add({text, figure(nodes)});
  Table claims({{"CLAIM"}, {"STATE"}});
  for (const auto& [name, state] : advice.claims) claims.add({name, state});
  for (const Table* table : {&shortages, &taints, &claims}) {
    if (!table->rows().empty()) table->write(out << '\n', indent);
    if (table == &taints) write_left_out(out, shown, advice.taints.size(), "taint");
  }
  if (!advice.nearest) return;

  out << "\n  The nearest node is " << printable(advice.nearest.text()) << ":\n";
  for (const std::string& obstacle : advice.obstacles) out << "    " << printable(obstacle) << '\n';
  out << "  The smallest change that lets the pod fit:\n";
  for (const std::string& change : advice.changes) out << "    " << printable(change) << '\n';
}

}  // namespace

void write_tables(std::ostream& out, const engine::Scheduler& scheduler, const engine::Explanation& explanation,
                  const offline::Advice* advice, Detail detail) {
  const std::vector<Candidate> ranked = rank(scheduler, explanation);
  out << printable(explanation.pod.text() +
                   (explanation.profile.empty() ? " " : " (profile " + explanation.profile + ") "));
  if (!ranked.empty()) {
    out << printable("goes to " + ranked.front().name + ": " + why_it_won(explanation, ranked)) << ".\n";
    write_details(out, explanation.details, indent);
    write_scores(out, explanation, ranked, detail);
  } else if (const auto& preemption = explanation.preemption) {
    out << "goes to " << printable(preemption->node.text()) << " by evicting "
        << printable(pod_listing(preemption->victims, detail)) << ".\n";
    write_message(out, explanation.message);
  } else {
    out << "stays pending.\n";
    write_message(out, explanation.message);
  }
  write_refusals(out, scheduler, explanation, detail);
  if (advice != nullptr) write_advice(out, *advice, detail);
}

}  // namespace hoist::report
