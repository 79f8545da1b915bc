#include "report/capacity.hpp"

#include <ostream>

#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::Capacity;

std::string full_name(const Capacity& capacity) {
  return engine::PodName{no_pod, capacity.of.pod.space, capacity.of.name}.text();
}

std::string fits(const Capacity& capacity) {
  const std::string prefix = capacity.at_least ? "at least " : "";
  if (capacity.of.job_size == 0) return prefix + figure(capacity.fits());
  return prefix + counted(capacity.jobs, "job") + " of " + counted(capacity.of.job_size, "pod");
}

Table overview(std::span<const Capacity> capacities) {
  Table table({{"NAME"}, {"KIND"}, {"MORE THAT FIT", right}, {"ON NODES", right}, {"STOPPED BY"}});
  for (const Capacity& capacity : capacities) {
    table.add({full_name(capacity), std::string(capacity.of.kind.text()), fits(capacity), figure(capacity.nodes),
               capacity.limits.empty() ? capacity.message : capacity.limits.front().reason});
  }
  return table;
}

}  // namespace

void write_members(JsonWriter& json, std::span<const Capacity> capacities) {
  json.key("capacity").array([&] {
    for (const Capacity& capacity : capacities) {
      json.object([&] {
        json.key("name").value(capacity.of.name.text());
        json.key("namespace").value(capacity.of.pod.space.text());
        json.key("kind").value(capacity.of.kind.text());
        json.key("fits").value(capacity.fits());
        json.key("pods").value(capacity.placements.size());
        if (capacity.of.job_size > 0) {
          json.key("jobs").value(capacity.jobs);
          json.key("pods_per_job").value(capacity.of.job_size);
        }
        json.key("at_least").value(capacity.at_least);
        json.key("nodes").value(capacity.nodes);
        json.key("message").value(capacity.message);
        json.key("limits").array([&] {
          for (const offline::Limit& limit : capacity.limits) {
            json.object([&] {
              json.key("plugin").value(limit.plugin);
              json.key("reason").value(limit.reason);
              json.key("nodes").value(limit.nodes);
              json.key("filled_nodes").value(limit.filled_nodes);
            });
          }
        });
      });
    }
  });
}

void write_tables(std::ostream& out, std::span<const Capacity> capacities) {
  overview(capacities).write(out);
  for (const Capacity& capacity : capacities) {
    if (capacity.limits.empty()) continue;
    out << "\nWhy not one more " << printable(full_name(capacity)) << ":\n";
    write_message(out, capacity.message);
  }
}

Page make_page(std::span<const Capacity> capacities, std::span<const model::NodeSpec> nodes,
               std::span<const offline::Occupancy> filled) {
  Table limits({{"NAME"}, {"REFUSED BY"}, {"REASON"}, {"NODES", right}, {"THAT TOOK SOME FIRST", right}});
  std::vector<Page::Panel> panels;
  for (const Capacity& capacity : capacities) {
    panels.push_back({full_name(capacity), &filled[panels.size()]});
    for (const offline::Limit& limit : capacity.limits) {
      limits.add({full_name(capacity), limit.plugin, limit.reason, figure(limit.nodes), figure(limit.filled_nodes)});
    }
  }
  Page page("capacity", capacities.size() == 1
                            ? "More of " + full_name(capacities[0]) + " that fit: " + fits(capacities[0]) + '.'
                            : "How many more of each fit, if it alone were added.");
  page.add_table("Capacity", overview(capacities));
  page.add_table("Why not one more", limits);
  page.add_heat_map("Nodes, once filled", nodes, panels);
  return page;
}

}  // namespace hoist::report
