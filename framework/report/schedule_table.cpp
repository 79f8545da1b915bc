#include "report/schedule_table.hpp"

#include <cctype>
#include <cmath>
#include <map>
#include <ostream>
#include <unordered_set>

#include "report/text.hpp"

namespace hoist::report {
namespace {

constexpr size_t usual_rows = 30;
constexpr size_t usual_reasons = 10;
constexpr size_t usual_names = 4;

std::string bar(double part, double whole) {
  constexpr size_t cells = 20;
  const auto filled = static_cast<size_t>(std::round(whole > 0 ? std::clamp(part / whole, 0.0, 1.0) * cells : 0));
  return std::string(filled, '#').append(cells - filled, '.');
}

std::string heading(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

/// The distinct keys that it is shown, numbered in the order in which they came.
template <class Key>
class Numbering {
 public:
  size_t operator()(const Key& key) {
    const auto [entry, is_new] = numbers_.emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    return entry->second;
  }
  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::map<Key, size_t> numbers_;
  std::vector<Key> keys_;
};

void write_subject(std::ostream& out, std::span<const engine::Measure> measures, const std::string& subject,
                   Detail detail) {
  Numbering<std::string> names;
  Numbering<std::string> quantities;
  std::map<std::pair<size_t, std::string>, std::vector<std::string>> rows;
  for (const engine::Measure& measure : measures) {
    if (measure.subject != subject) continue;
    auto& cells = rows.try_emplace({names(measure.name), measure.resource}, 2).first->second;
    const size_t column = 2 + quantities(measure.quantity);
    cells.resize(std::max(cells.size(), column + 1));
    cells[0] = measure.name;
    cells[1] = measure.resource;
    cells[column] = amount(measure.resource, measure.amount);
  }

  std::vector<Table::Column> columns{{heading(subject)}, {"RESOURCE"}};
  for (const std::string& quantity : quantities.keys()) columns.push_back({heading(quantity), right});
  Table table(std::move(columns));
  const size_t shown = detail.limit(names.keys().size(), usual_rows);
  for (auto& [key, cells] : rows) {
    if (key.first < shown) table.add(std::move(cells));
  }
  table.write(out);
  write_left_out(out, shown, names.keys().size(), printable(subject));
  out << '\n';
}

/// The last cell of a row is the one that names it, such as a device's own name.
std::string last_cells(std::span<const engine::Detail> details, const std::string& list, Detail detail) {
  std::vector<std::string> names;
  for (const engine::Detail& row : details) {
    if (row.list == list && !row.cells.empty()) names.push_back(row.cells.back().second);
  }
  const size_t count = names.size();
  names.resize(detail.limit(count, usual_names));
  return listing(names, count);
}

void write_summary(std::ostream& out, const offline::ScheduleResult& result) {
  out << outcome(result) << '\n';
  if (result.placements.empty() && result.unschedulable.empty()) return;
  out << "Loaded in " << duration(result.load_seconds) << ", scheduled in " << duration(result.schedule_seconds);
  // A short run may have had no commit in the sample.
  if (result.commit_share() > 0) out << " (" << percent(result.commit_share(), 1) << " committing)";
  out << ": " << counted(result.stats.attempts, "attempt") << ", "
      << counted(result.stats.proposals_accepted, "proposal") << " accepted, " << figure(result.stats.proposals_refused)
      << " refused.\n";
}

}  // namespace

std::string pod_listing(std::span<const engine::PodName> pods, Detail detail) {
  std::vector<std::string> names;
  for (const engine::PodName& pod : pods.first(detail.limit(pods.size(), usual_names))) names.push_back(pod.text());
  return listing(names, pods.size());
}

std::string outcome(const offline::ScheduleResult& result) {
  const size_t pending = result.unschedulable.size();
  const size_t total = result.placements.size() + pending;
  if (total == 0) return "No pod is pending.";
  std::unordered_set<Value> nodes;
  size_t victims = result.evictions.size();
  for (const engine::Placement& placement : result.placements) {
    nodes.insert(placement.node);
    victims += placement.victims.size();
  }
  std::string text = "Placed " + figure(result.placements.size()) + " of " + counted(total, "pod");
  if (!nodes.empty()) text += " on " + counted(nodes.size(), "node");
  if (victims > 0) text += ", evicting " + figure(victims);
  if (pending > 0) text += "; " + figure(pending) + (pending == 1 ? " stays" : " stay") + " pending";
  return text + '.';
}

Table placement_table(std::span<const engine::Placement> placements, Detail detail) {
  Numbering<std::string> lists;
  for (const engine::Placement& placement : placements) {
    for (const engine::Detail& row : placement.details) lists(row.list);
  }
  std::vector<Table::Column> columns{{"POD"}, {"NODE"}, {"EVICTS"}, {"ANNOTATIONS"}};
  for (const std::string& list : lists.keys()) columns.push_back({heading(list)});
  Table table(std::move(columns));
  for (const engine::Placement& placement : placements) {
    std::vector<std::string> annotations;
    for (const auto& [key, value] : placement.annotations) {
      // An annotation that is named after a list says the same, for the plugin to read.
      const std::string name = key.substr(key.rfind('/') + 1);
      if (std::ranges::count(lists.keys(), name) == 0) annotations.push_back(key + '=' + value);
    }
    std::vector<std::string> cells{placement.pod.text(), std::string(placement.node.text()),
                                   pod_listing(placement.victims, detail), listing(annotations, annotations.size())};
    for (const std::string& list : lists.keys()) cells.push_back(last_cells(placement.details, list, detail));
    table.add(std::move(cells));
  }
  return table;
}

void write_details(std::ostream& out, std::span<const engine::Detail> details, size_t indent) {
  for (auto first = details.begin(), end = first; first != details.end(); first = end) {
    std::vector<Table::Column> columns;
    for (const auto& [key, value] : first->cells) columns.push_back({heading(key)});
    Table table(std::move(columns));
    for (; end != details.end() && end->list == first->list && end->cells.size() == first->cells.size(); ++end) {
      std::vector<std::string> cells;
      for (const auto& [key, value] : end->cells) cells.push_back(value);
      table.add(std::move(cells));
    }
    table.write(out << '\n', indent);
  }
}

void write_placements(std::ostream& out, std::span<const engine::Placement> placements, Detail detail) {
  if (placements.empty()) return;
  const size_t shown = detail.limit(placements.size(), usual_rows);
  placement_table(placements.first(shown), detail).write(out);
  write_left_out(out, shown, placements.size(), "placement");
  out << '\n';
}

Table eviction_table(std::span<const engine::PodName> evictions) {
  Table table({{"EVICTED FOR NO PLACEMENT"}});
  for (const engine::PodName& pod : evictions) table.add({pod.text()});
  return table;
}

void write_evictions(std::ostream& out, std::span<const engine::PodName> evictions, Detail detail) {
  if (evictions.empty()) return;
  const size_t shown = detail.limit(evictions.size(), usual_rows);
  eviction_table(evictions.first(shown)).write(out);
  write_left_out(out, shown, evictions.size(), "eviction");
  out << '\n';
}

void write_resources(std::ostream& out, std::span<const engine::ResourceUse> resources) {
  if (resources.empty()) return;
  Table table({{"RESOURCE"}, {"REQUESTED", right}, {"ALLOCATABLE", right}, {"FULL", right}, {""}});
  for (const engine::ResourceUse& use : resources) {
    if (use.allocatable == 0 && use.requested == 0) continue;
    const auto part = static_cast<double>(use.requested);
    const auto whole = static_cast<double>(use.allocatable);
    table.add({use.resource, amount(use.resource, use.requested), amount(use.resource, use.allocatable),
               percent(part, whole), bar(part, whole)});
  }
  table.write(out);
  out << '\n';
}

void write_measures(std::ostream& out, std::span<const engine::Measure> measures, Detail detail) {
  Numbering<std::string> subjects;
  for (const engine::Measure& measure : measures) subjects(measure.subject);
  for (const std::string& subject : subjects.keys()) write_subject(out, measures, subject, detail);
}

std::vector<PendingGroup> group_by_message(std::span<const engine::Unschedulable> pending) {
  Numbering<std::pair<std::string_view, engine::Rejection>> messages;
  std::vector<PendingGroup> groups;
  for (const engine::Unschedulable& pod : pending) {
    const size_t group = messages({pod.message, pod.rejection});
    if (group == groups.size()) groups.push_back({pod.message, code_of(pod.rejection)});
    groups[group].pods.push_back(pod.pod);
  }
  std::ranges::stable_sort(groups, std::greater{}, [](const PendingGroup& group) { return group.pods.size(); });
  return groups;
}

void write_pending(std::ostream& out, std::span<const engine::Unschedulable> pending, Detail detail) {
  if (pending.empty()) return;
  const std::vector<PendingGroup> groups = group_by_message(pending);
  const size_t shown = detail.limit(groups.size(), usual_reasons);
  for (const PendingGroup& group : std::span(groups).first(shown)) {
    out << figure(group.pods.size()) << " pending";
    if (!group.rejection.empty()) out << " (" << group.rejection << ')';
    out << ": " << printable(pod_listing(group.pods, detail)) << '\n';
    write_message(out, group.message);
  }
  write_left_out(out, shown, groups.size(), "reason");
  out << '\n';
}

void write_plugin_times(std::ostream& out, const offline::ScheduleResult& result) {
  std::vector<engine::PluginStats> plugins = result.stats.plugins;
  std::ranges::stable_sort(plugins, std::greater{}, &engine::PluginStats::seconds);
  if (plugins.empty() || plugins.front().seconds == 0) return;
  Table table({{"PLUGIN"},
               {"TIME", right},
               {"SHARE", right},
               {"PREFILTER CALLS", right},
               {"NODES FILTERED", right},
               {"NODES SCORED", right}});
  for (const engine::PluginStats& plugin : plugins) {
    table.add({plugin.name, duration(plugin.seconds), percent(plugin.seconds, result.schedule_seconds),
               figure(plugin.pre_filter_calls), figure(plugin.nodes_filtered), figure(plugin.nodes_scored)});
  }
  table.write(out);
  out << '\n';
}

void write_tables(std::ostream& out, const offline::ScheduleResult& result, Detail detail) {
  write_placements(out, result.placements, detail);
  write_evictions(out, result.evictions, detail);
  write_resources(out, result.resources);
  write_measures(out, result.measures, detail);
  write_pending(out, result.unschedulable, detail);
  write_plugin_times(out, result);
  write_summary(out, result);
}

}  // namespace hoist::report
