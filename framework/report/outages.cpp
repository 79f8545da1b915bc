#include "report/outages.hpp"

#include <ostream>

#include "report/drain.hpp"
#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::Scenario;

bool fails(const Scenario& scenario) { return !scenario.drain.result.unschedulable.empty(); }

Table scenario_table(std::span<const Scenario> scenarios) {
  constexpr auto numeric = Table::Align::right;
  Table table({{"OUTAGE OF"},
               {"PENDING", numeric},
               {"NODES", numeric},
               {"DISPLACED", numeric},
               {"EVICTED", numeric},
               {"NEVER REPLACED", numeric},
               {"PENDING PODS"}});
  const auto unless_zero = [](size_t count) { return count == 0 ? "" : figure(count); };
  for (const auto& [value, drain] : scenarios) {
    std::vector<engine::PodName> pending;
    for (const engine::Unschedulable& pod : drain.result.unschedulable) pending.push_back(pod.pod);
    table.add(
        {value, figure(pending.size()), figure(drain.nodes.size()), figure(drain.displaced),
         unless_zero(offline::all_evicted(drain.result).size()),
         unless_zero(drain.without_controller.size() + drain.not_evicted.size() + drain.result.not_recreated.size()),
         pod_listing(pending, {})});
  }
  return table;
}

std::string verdict_on(const std::vector<Scenario>& scenarios) {
  const auto failed = static_cast<size_t>(std::ranges::count_if(scenarios, fails));
  const std::string tried = "Tried " + counted(scenarios.size(), "outage") + ": ";
  if (failed == 0) return tried + "in each, every displaced pod fits elsewhere.";
  return tried + figure(failed) + (failed == 1 ? " leaves" : " leave") + " pods pending. The worst is " +
         scenarios.front().value + ", with " + figure(scenarios.front().drain.result.unschedulable.size()) + '.';
}

}  // namespace

void write_members(JsonWriter& json, const std::vector<Scenario>& scenarios) {
  json.key("scenarios").array([&] {
    for (const Scenario& scenario : scenarios) {
      json.object([&] {
        json.key("value").value(scenario.value);
        json.key("nodes").value(scenario.drain.nodes.size());
        write_unschedulable(json.key("unschedulable"), scenario.drain.result.unschedulable);
        write_fates(json, scenario.drain);
      });
    }
  });
}

void write_tables(std::ostream& out, const std::vector<Scenario>& scenarios, Detail detail) {
  constexpr size_t usual_scenarios = 20;
  const size_t shown = detail.limit(scenarios.size(), usual_scenarios);
  scenario_table(std::span(scenarios).first(shown)).write(out);
  write_left_out(out, shown, scenarios.size(), "outage");
  out << '\n';
  for (const Scenario& scenario : std::span(scenarios).first(detail.limit(scenarios.size(), 1))) {
    if (!fails(scenario)) break;
    out << "Without " << printable(scenario.value) << ":\n";
    write_pending(out, scenario.drain.result.unschedulable, detail);
  }
  out << printable(verdict_on(scenarios)) << '\n';
}

Page make_page(const std::vector<Scenario>& scenarios, std::span<const model::NodeSpec> nodes,
               const offline::Occupancy& occupancy) {
  constexpr size_t most_explained = 10;
  Page page("drain --each", verdict_on(scenarios));
  page.add_table("Outages", scenario_table(scenarios));
  for (const Scenario& scenario : std::span(scenarios).first(std::min(scenarios.size(), most_explained))) {
    page.add_pending("Pending without " + scenario.value, scenario.drain.result.unschedulable);
  }
  const Page::Panel panel{"", &occupancy};
  page.add_heat_map("Nodes, before any outage", nodes, {&panel, 1});
  return page;
}

}  // namespace hoist::report
