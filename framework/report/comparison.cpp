#include "report/comparison.hpp"

#include <ostream>

#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::Showing;

std::string share(int64_t part, const engine::ResourceUse& use) {
  return percent(static_cast<double>(part), static_cast<double>(use.allocatable));
}

Table side_by_side(std::span<const Showing> showings) {
  std::vector<Table::Column> columns{{""}};
  for (const Showing& showing : showings) columns.push_back({showing.profile, Table::Align::right});
  Table table(std::move(columns));
  const auto add = [&](std::string name, const std::function<std::string(const Showing&)>& cell) {
    std::vector<std::string> cells{std::move(name)};
    for (const Showing& showing : showings) cells.push_back(cell(showing));
    table.add(std::move(cells));
  };
  add("placed", [](const Showing& each) { return figure(each.result.placements.size()); });
  add("pending", [](const Showing& each) { return figure(each.result.unschedulable.size()); });
  add("evicted", [](const Showing& each) { return figure(each.evicted); });
  add("nodes used", [](const Showing& each) { return figure(each.nodes_used); });
  const std::vector<engine::ResourceUse>& resources = showings.front().result.resources;
  for (size_t i = 0; i < resources.size(); ++i) {
    const engine::ResourceUse& use = resources[i];
    if (use.resource == "pods") continue;
    add(use.resource + " used", [&](const Showing& each) { return share(each.result.resources[i].requested, use); });
    add(use.resource + " stranded", [&](const Showing& each) { return share(each.stranded[i], use); });
  }
  add("time", [](const Showing& each) { return duration(each.result.schedule_seconds); });
  return table;
}

std::string verdict(std::span<const Showing> showings) {
  const auto rank = [](const Showing& each) {
    return std::tuple(each.result.unschedulable.size(), each.evicted, each.nodes_used);
  };
  const Showing& best = *std::ranges::min_element(showings, {}, rank);
  std::vector<std::string> names;
  for (const Showing& showing : showings) {
    if (rank(showing) == rank(best)) names.push_back(showing.profile);
  }
  if (names.size() == showings.size()) return "The profiles do not differ in pods pending, evictions or nodes used.";
  return "Best by pods pending, then evictions, then nodes used: " + listing(names, names.size()) + '.';
}

}  // namespace

void write_members(JsonWriter& json, std::span<const Showing> showings) {
  json.key("profiles").array([&] {
    for (const Showing& showing : showings) {
      const offline::ScheduleResult& result = showing.result;
      json.object([&] {
        json.key("profile").value(showing.profile);
        json.key("placed").value(result.placements.size());
        json.key("pending").value(result.unschedulable.size());
        json.key("evicted").value(showing.evicted);
        json.key("nodes_used").value(showing.nodes_used);
        json.key("schedule_seconds").value(result.schedule_seconds);
        json.key("resources").array([&] {
          for (size_t i = 0; i < result.resources.size(); ++i) {
            json.object([&] {
              json.key("resource").value(result.resources[i].resource);
              json.key("requested").value(result.resources[i].requested);
              json.key("stranded").value(showing.stranded[i]);
              json.key("allocatable").value(result.resources[i].allocatable);
            });
          }
        });
        write_unschedulable(json.key("unschedulable"), result.unschedulable);
      });
    }
  });
}

void write_tables(std::ostream& out, std::span<const Showing> showings, Detail detail) {
  side_by_side(showings).write(out);
  out << '\n';
  for (const Showing& showing : showings) {
    std::vector<engine::PodName> pods;
    for (const engine::Unschedulable& pending : showing.result.unschedulable) pods.push_back(pending.pod);
    if (!pods.empty()) out << printable("Pending under " + showing.profile + ": " + pod_listing(pods, detail)) << '\n';
  }
  out << printable(verdict(showings)) << '\n';
}

Page make_page(std::span<const Showing> showings, std::span<const model::NodeSpec> nodes) {
  Page page("compare", verdict(showings));
  page.add_table("Profiles", side_by_side(showings),
                 "Stranded: free, but on a node that fits none of the pods to place that ask for it, "
                 "or too little for each pod left pending.");
  std::vector<Page::Panel> panels;
  for (const Showing& showing : showings) panels.push_back({showing.profile, &showing.occupancy});
  page.add_heat_map("Nodes", nodes, panels);
  for (const Showing& showing : showings) {
    page.add_pending("Pending under " + showing.profile, showing.result.unschedulable);
    page.add_trees(showing.result.measures, " under " + showing.profile);
  }
  for (const Showing& showing : showings)
    page.add_placements("Placements under " + showing.profile, showing.result.placements);
  return page;
}

}  // namespace hoist::report
