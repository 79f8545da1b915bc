#include "report/page.hpp"

#include <map>
#include <set>
#include <sstream>

#include "report/page_template.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

/// So that a browser can open a page, whatever the input. The command's JSON has the rest.
constexpr size_t most_rows = 100'000;
constexpr size_t most_pods = 250'000;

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

/// A table of the pods of all panels: their names and the numbers of their requests, and for each panel where they are.
/// A place is 2 × (1 + the node's number), plus 1 if the command put the pod there; 0 on no node; and -1 if not there.
void write_pods_on_nodes(JsonWriter& json, std::span<const model::NodeSpec> nodes,
                         std::span<const Page::Panel> panels) {
  std::unordered_map<Value, int64_t> node_numbers;
  for (const model::NodeSpec& node : nodes) node_numbers.emplace(node.name, std::ssize(node_numbers));
  std::map<std::pair<Value, Value>, size_t> numbers;
  std::vector<const offline::Occupancy::Pod*> pods;
  std::vector<std::vector<int64_t>> places;
  bool is_cut_short = false;
  for (const Page::Panel& panel : panels) {
    std::vector<int64_t>& place_of = places.emplace_back();
    for (const offline::Occupancy::Pod& pod : panel.occupancy->pods) {
      const std::pair name(pod.name.space, pod.name.name);
      if (pods.size() == most_pods && !numbers.contains(name)) {
        is_cut_short = true;
        continue;
      }
      const auto [entry, is_new] = numbers.emplace(name, pods.size());
      if (is_new) pods.push_back(&pod);
      place_of.resize(pods.size(), -1);
      const auto node = node_numbers.find(pod.node);
      place_of[entry->second] = node == node_numbers.end() ? 0 : 2 * (1 + node->second) + (pod.is_placed ? 1 : 0);
    }
  }

  std::unordered_map<Value, size_t> request_numbers;
  std::vector<Value> requests;
  write_array(json.key("names"), pods, [&](const auto* pod) { json.value(printable(pod->name.text())); });
  write_array(json.key("asks"), pods, [&](const auto* pod) {
    const auto [entry, is_new] = request_numbers.emplace(pod->requests, requests.size());
    if (is_new) requests.push_back(pod->requests);
    json.value(entry->second);
  });
  write_array(json.key("requests"), requests, [&](Value amounts) {
    write_array(json, amounts.members(), [&](const Member& member) {
      json.array([&] {
        json.value(printable(member.key.text()));
        json.value(member.value.integer().value_or(0));
      });
    });
  });
  write_array(json.key("places"), places, [&](const auto& place_of) { write_values(json, place_of); });
  json.key("cut_short").value(is_cut_short);
}

void write_texts(JsonWriter& json, std::span<const std::string> texts) {
  write_array(json, texts, [&](const std::string& text) { json.value(printable(text)); });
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
    write_array(json.key("cordoned"), nodes,
                [&](const model::NodeSpec& node) { json.value(node.body["spec"]["unschedulable"].is_true() ? 1 : 0); });
    json.key("pods").object([&] { write_pods_on_nodes(json, nodes, panels); });
    write_labels(json.key("labels"), nodes);
    write_array(json.key("resources"), resources,
                [&](const std::string& name) { write_resource(json, name, nodes, panels); });
    write_array(json.key("panels"), panels, [&](const Panel& panel) {
      json.object([&] {
        json.key("name").value(printable(panel.name));
        json.key("absence").value(panel.absence);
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
    size_t room = most_pods;
    write_array(json.key("groups"), groups, [&](const PendingGroup& group) {
      json.object([&] {
        json.key("message").value(printable(group.message));
        json.key("count").value(group.pods.size());
        const auto named = first(group.pods, room);
        room -= named.size();
        write_array(json.key("pods"), named, [&](const engine::PodName& pod) { json.value(printable(pod.text())); });
      });
    });
  });
}

void Page::add_placements(std::string_view heading, std::span<const engine::Placement> placements) {
  const size_t count = placements.size();
  add_table(
      heading, placement_table(first(placements, most_rows), {.all = true}),
      count > most_rows ? "The first " + figure(most_rows) + " of " + figure(count) + ". -o json lists all." : "");
}

void Page::add_context(std::span<const std::string> inputs, std::span<const std::string> profiles,
                       std::span<const std::string> warnings) {
  add("context", "", [&](JsonWriter& json) {
    write_texts(json.key("inputs"), inputs);
    write_texts(json.key("profiles"), profiles);
    write_texts(json.key("warnings"), warnings);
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
  add_placements("Placements", result.placements);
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
