#include "report/schedule_json.hpp"

#include <algorithm>

namespace hoist::report {
namespace {

void write_members(JsonWriter& json, const engine::Placement& placement) {
  json.key("pod").value(placement.pod.text());
  json.key("node").value(placement.node.text());
  write_pods(json.key("victims"), placement.victims);
  json.key("annotations").object([&] {
    for (const auto& [key, value] : placement.annotations) json.key(key).value(value);
  });
  write_details(json, placement.details);
}

void write_members(JsonWriter& json, const engine::Unschedulable& pending) {
  json.key("pod").value(pending.pod.text());
  json.key("message").value(pending.message);
  if (pending.rejection != engine::Rejection::none) json.key("rejection").value(code_of(pending.rejection));
  if (pending.error) json.key("error").value(true);
}

void write_members(JsonWriter& json, const engine::ResourceUse& use) {
  json.key("resource").value(use.resource);
  json.key("requested").value(use.requested);
  json.key("allocatable").value(use.allocatable);
}

void write_members(JsonWriter& json, const engine::Measure& measure) {
  json.key("subject").value(measure.subject);
  json.key("name").value(measure.name);
  json.key("quantity").value(measure.quantity);
  json.key("resource").value(measure.resource);
  json.key("amount").value(measure.amount);
}

void write_members(JsonWriter& json, const engine::PluginStats& plugin) {
  engine::PluginStats::for_each_counter([&](const char* name, auto counter) { json.key(name).value(plugin.*counter); });
  if (plugin.seconds > 0) json.key("seconds").value(plugin.seconds);
}

template <class Row>
void write_rows(JsonWriter& json, const std::vector<Row>& rows) {
  json.array([&] {
    for (const Row& row : rows) json.object([&] { write_members(json, row); });
  });
}

void write_stats(JsonWriter& json, const offline::ScheduleResult& result) {
  const engine::Stats& stats = result.stats;
  json.key("load_seconds").value(result.load_seconds);
  json.key("schedule_seconds").value(result.schedule_seconds);
  json.key("attempts").value(stats.attempts);
  json.key("proposals_accepted").value(stats.proposals_accepted);
  json.key("proposals_refused").value(stats.proposals_refused);
  json.key("commit_share").value(result.commit_share());
  json.key("plugins").object([&] {
    for (const engine::PluginStats& plugin : stats.plugins) {
      json.key(plugin.name).object([&] { write_members(json, plugin); });
    }
  });
}

}  // namespace

void write_members(JsonWriter& json, const offline::ScheduleResult& result) {
  write_rows(json.key("placements"), result.placements);
  write_rows(json.key("unschedulable"), result.unschedulable);
  write_pods(json.key("evictions"), result.evictions);
  write_rows(json.key("resources"), result.resources);
  write_rows(json.key("measures"), result.measures);
  json.key("stats").object([&] { write_stats(json, result); });
}

void write_details(JsonWriter& json, const std::vector<engine::Detail>& details) {
  for (const engine::Detail& first : details) {
    if (&*std::ranges::find(details, first.list, &engine::Detail::list) != &first) continue;
    json.key(first.list).array([&] {
      for (const engine::Detail& row : details) {
        if (row.list != first.list) continue;
        json.object([&] {
          for (const auto& [key, value] : row.cells) json.key(key).value(value);
        });
      }
    });
  }
}

void write_unschedulable(JsonWriter& json, const std::vector<engine::Unschedulable>& pending) {
  write_rows(json, pending);
}

void write_pods(JsonWriter& json, const std::vector<engine::PodName>& pods) {
  json.array([&] {
    for (const engine::PodName& pod : pods) json.value(pod.text());
  });
}

}  // namespace hoist::report
