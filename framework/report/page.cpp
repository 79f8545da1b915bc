#include "report/page.hpp"

#include <set>
#include <sstream>

#include "report/page_template.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

/// So that a page stays small, whatever the input. The command's JSON has the rest.
constexpr size_t most_rows = 1000;
constexpr size_t most_reasons = 100;
constexpr size_t most_names = 200;

template <class Items, class Write>
void write_array(JsonWriter& json, const Items& items, const Write& write) {
  json.array([&] {
    for (const auto& item : items) write(item);
  });
}

template <class Items>
void write_values(JsonWriter& json, const Items& items) {
  write_array(json, items, [&](const auto& item) { json.value(item); });
}

template <class Items>
auto first(const Items& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

/// By key: its values, and for each node the number of its value, or -1.
void write_labels(JsonWriter& json, std::span<const model::NodeSpec> nodes) {
  struct Label {
    std::map<Value, int64_t> numbers;
    std::vector<std::string> values;
    std::vector<int64_t> of_nodes;
  };
  std::map<std::string_view, Label> labels;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const auto [key, value] : nodes[i].body["metadata"]["labels"].members()) {
      Label& label = labels[key.text()];
      const auto [entry, is_new] = label.numbers.emplace(value, label.values.size());
      if (is_new) label.values.push_back(printable(value.text()));
      label.of_nodes.resize(i, -1);
      label.of_nodes.push_back(entry->second);
    }
  }
  write_array(json, labels, [&](const auto& label) {
    json.object([&] {
      json.key("key").value(printable(label.first));
      write_values(json.key("values"), label.second.values);
      write_values(json.key("nodes"), label.second.of_nodes);
    });
  });
}

void write_resource(JsonWriter& json, const std::string& resource, std::span<const model::NodeSpec> nodes,
                    std::span<const Page::Panel> panels) {
  std::vector<int64_t> allocatable;
  for (const model::NodeSpec& node : nodes)
    allocatable.push_back(node.body["allocatable"][resource].integer().value_or(0));
  if (std::ranges::all_of(allocatable, [](int64_t amount) { return amount <= 0; })) return;
  json.object([&] {
    json.key("name").value(printable(resource));
    write_values(json.key("allocatable"), allocatable);
    write_array(json.key("requested"), panels, [&](const Page::Panel& panel) {
      const auto found = panel.occupancy->requested.find(resource);
      write_values(json,
                   found == panel.occupancy->requested.end() ? std::vector<int64_t>(nodes.size()) : found->second);
    });
  });
}

void write_cohort(JsonWriter& json, std::string_view name, const offline::Cohort& cohort) {
  json.object([&] {
    json.key("name").value(printable(name));
    write_values(json.key("pending"), cohort.pending.means);
    write_array(json.key("use"), cohort.use, [&](const offline::Curve& curve) { write_values(json, curve.means); });
  });
}

}  // namespace

void Page::add(std::string_view type, std::string_view heading, const std::function<void(JsonWriter&)>& write_members) {
  std::ostringstream text;
  JsonWriter json(text);
  json.object([&] {
    json.key("type").value(type);
    json.key("heading").value(printable(heading));
    write_members(json);
  });
  sections_.append(",").append(text.view());
}

void Page::add_table(std::string_view heading, const Table& table, std::string_view note) {
  if (table.rows().empty()) return;
  add("table", heading, [&](JsonWriter& json) {
    write_array(json.key("columns"), table.columns(), [&](const Table::Column& column) {
      json.object([&] {
        json.key("heading").value(column.heading);
        json.key("numeric").value(column.align == Table::Align::right);
      });
    });
    write_array(json.key("rows"), table.rows(), [&](const auto& row) { write_values(json, row); });
    json.key("note").value(printable(note));
  });
}

void Page::add_heat_map(std::string_view heading, std::span<const model::NodeSpec> nodes,
                        std::span<const Panel> panels) {
  std::set<std::string> resources;
  for (const model::NodeSpec& node : nodes) {
    for (const auto [name, amount] : node.body["allocatable"].members()) resources.emplace(name.text());
  }
  add("heat_map", heading, [&](JsonWriter& json) {
    write_array(json.key("nodes"), nodes,
                [&](const model::NodeSpec& node) { json.value(printable(node.name.text())); });
    write_labels(json.key("labels"), nodes);
    write_array(json.key("resources"), resources,
                [&](const std::string& name) { write_resource(json, name, nodes, panels); });
    write_array(json.key("panels"), panels, [&](const Panel& panel) {
      json.object([&] {
        json.key("name").value(printable(panel.name));
        write_values(json.key("placed"), panel.occupancy->placed);
        write_array(json.key("removed"), panel.occupancy->removed, [&](bool removed) { json.value(removed ? 1 : 0); });
      });
    });
  });
}

void Page::add_pending(std::string_view heading, std::span<const engine::Unschedulable> pending) {
  if (pending.empty()) return;
  const std::vector<PendingGroup> groups = group_by_message(pending);
  add("pending", heading, [&](JsonWriter& json) {
    json.key("reasons").value(groups.size());
    write_array(json.key("groups"), first(groups, most_reasons), [&](const PendingGroup& group) {
      json.object([&] {
        json.key("message").value(printable(group.message));
        json.key("count").value(group.pods.size());
        write_array(json.key("pods"), first(group.pods, most_names),
                    [&](const engine::PodName& pod) { json.value(printable(pod.text())); });
      });
    });
  });
}

void Page::add_trees(std::span<const engine::Measure> measures, std::string_view qualifier) {
  std::set<std::string_view> subjects;
  for (const engine::Measure& measure : measures) subjects.insert(measure.subject);
  for (const std::string_view subject : subjects) {
    add("tree", std::string(subject).append(" tree").append(qualifier), [&](JsonWriter& json) {
      json.key("subject").value(printable(subject));
      write_array(json.key("measures"), measures, [&](const engine::Measure& measure) {
        if (measure.subject != subject) return;
        json.object([&] {
          json.key("name").value(printable(measure.name));
          json.key("quantity").value(printable(measure.quantity));
          json.key("resource").value(printable(measure.resource));
          json.key("amount").value(measure.amount);
        });
      });
    });
  }
}

void Page::add_curves(const offline::ReplaySummary& summary, std::span<const engine::ResourceUse> resources) {
  if (summary.duration == 0) return;
  add("curves", "Over time", [&](JsonWriter& json) {
    json.key("seconds").value(static_cast<double>(summary.duration) / second);
    write_array(json.key("resources"), resources, [&](const engine::ResourceUse& use) {
      json.object([&] {
        json.key("name").value(printable(use.resource));
        json.key("allocatable").value(use.allocatable);
      });
    });
    write_cohort(json.key("all"), "all pods", summary.all);
    write_array(json.key("queues"), summary.accounts, [&](const auto& account) {
      if (!account.second.is_parent) write_cohort(json, account.first, account.second);
    });
  });
}

void Page::add_run(const offline::ScheduleResult& result, std::span<const model::NodeSpec> nodes,
                   const offline::Occupancy& occupancy) {
  const Panel panel{"", &occupancy};
  add_pending("Pending pods", result.unschedulable);
  add_heat_map("Nodes", nodes, {&panel, 1});
  add_trees(result.measures);
  const size_t count = result.placements.size();
  add_table(
      "Placements", placement_table(first(result.placements, most_rows), {}),
      count > most_rows ? "The first " + figure(most_rows) + " of " + figure(count) + ". -o json lists all." : "");
  add_table("Other evictions", eviction_table(first(result.evictions, most_rows)));
}

std::string Page::html() const {
  std::ostringstream title;
  JsonWriter json(title);
  json.object([&] {
    json.key("command").value(command_);
    json.key("summary").value(printable(summary_));
  });

  // Only "<" could end the element that holds the data. It occurs only in strings, where JSON has an escape for it.
  constexpr std::string_view slot = "{{data}}";
  const std::string_view page = page_template();
  std::string html(page.substr(0, page.find(slot)));
  for (const char letter : '[' + title.str() + sections_ + ']') {
    letter == '<' ? html.append("\\u003c") : html.append(1, letter);
  }
  return html.append(page.substr(page.find(slot) + slot.size()));
}

}  // namespace hoist::report
