#include "report/replay.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <ostream>
#include <utility>

#include "report/schedule_json.hpp"
#include "report/schedule_table.hpp"
#include "report/text.hpp"

namespace hoist::report {
namespace {

using offline::Cohort;
using offline::Curve;
using offline::Life;
using offline::Replay;
using offline::ReplaySummary;

double seconds(Time time) { return static_cast<double>(time) / second; }
std::string name_of(const Life& life) { return engine::PodName{no_pod, life.pod.space, life.pod.name}.text(); }

/// In its two largest units: "45s", "3m20s", "2d4h".
std::string age(Time time) {
  if (time > 0 && time < second) return "<1s";
  constexpr std::array<std::pair<Time, char>, 4> units{{{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}};
  const Time whole = time / second;
  for (size_t i = 0; i + 1 < units.size(); ++i) {
    if (whole < units[i].first) continue;
    const Time rest = whole % units[i].first / units[i + 1].first;
    return figure(whole / units[i].first) + units[i].second + (rest > 0 ? figure(rest) + units[i + 1].second : "");
  }
  return figure(whole) + 's';
}

/// Scaled to its own highest point.
std::string sparkline(const Curve& curve) {
  constexpr std::array bars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t count = curve.means.size();
  std::vector<double> columns(std::min<size_t>(count, 40));
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto begin = curve.means.begin() + static_cast<ptrdiff_t>(i * count / columns.size());
    const auto end = curve.means.begin() + static_cast<ptrdiff_t>((i + 1) * count / columns.size());
    columns[i] = std::accumulate(begin, end, 0.0) / static_cast<double>(end - begin);
  }
  const double top = std::ranges::max(columns);
  std::string line;
  for (const double height : columns) {
    line += bars.at(height > 0 ? std::max<long>(1, std::lround(height / top * (bars.size() - 1))) : 0);
  }
  return line;
}

using Cohorts = std::vector<std::pair<std::string, const Cohort*>>;

/// The whole, and then each queue that is less than the whole.
Cohorts cohorts_of(const ReplaySummary& summary) {
  Cohorts cohorts{{"", &summary.all}};
  for (const auto& [name, cohort] : summary.accounts) {
    if (cohort.pods < summary.all.pods) cohorts.emplace_back(name, &cohort);
  }
  if (cohorts.size() > 1) cohorts.front().first = "(all)";
  return cohorts;
}

Table wait_table(const Cohorts& cohorts) {
  Table table({{"QUEUE"},
               {"PODS", right},
               {"STARTED", right},
               {"EVICTIONS", right},
               {"WAIT P50", right},
               {"P90", right},
               {"P99", right},
               {"MAX", right}});
  for (const auto& [name, cohort] : cohorts) {
    std::vector<std::string> cells{name, figure(cohort->pods), figure(cohort->started), figure(cohort->evictions)};
    if (const auto& waits = cohort->waits) {
      for (const Time wait : {waits->p50, waits->p90, waits->p99, waits->max}) cells.push_back(age(wait));
    }
    table.add(std::move(cells));
  }
  return table;
}

Table use_table(const Replay& replay, const Cohorts& cohorts, bool with_sparklines) {
  Table table({{"QUEUE"}, {"RESOURCE"}, {"MEAN USE", right}, {"PEAK USE", right}, {"PEAK", right}, {"OVER TIME"}});
  for (const auto& [name, cohort] : cohorts) {
    std::string title = name;
    const auto add = [&](std::string what, const Curve& curve, std::string peak, double whole) {
      if (curve.peak == 0) return;
      const auto share = [whole](double part) { return whole > 0 ? percent(part, whole) : ""; };
      table.add({std::exchange(title, {}), std::move(what), share(curve.mean), share(static_cast<double>(curve.peak)),
                 std::move(peak), with_sparklines ? sparkline(curve) : ""});
    };
    for (size_t i = 0; i < cohort->use.size(); ++i) {
      const engine::ResourceUse& total = replay.resources[i];
      if (total.resource == "pods" && cohort != cohorts.front().second) continue;
      add(total.resource, cohort->use[i], amount(total.resource, cohort->use[i].peak),
          static_cast<double>(total.allocatable));
    }
    add("pending pods", cohort->pending, figure(cohort->pending.peak), 0);
  }
  return table;
}

Table longest_waits(const Replay& replay, size_t most) {
  std::vector<const Life*> lives;
  for (const Life& life : replay.lives) {
    if (life.waited > 0 && life.started != model::never) lives.push_back(&life);
  }
  std::ranges::stable_sort(lives, std::greater{}, &Life::waited);
  lives.resize(std::min(lives.size(), most));
  Table table({{"WAITED LONGEST"}, {"QUEUE"}, {"ARRIVED AT", right}, {"WAITED", right}, {"EVICTED", right}, {"NODE"}});
  for (const Life* life : lives) {
    table.add({name_of(*life), life->account, age(life->arrived - replay.start()), age(life->waited),
               life->evictions > 0 ? counted(life->evictions, "time") : "", std::string(life->node.text())});
  }
  return table;
}

std::string replay_outcome(const Replay& replay, const ReplaySummary& summary) {
  const Cohort& all = summary.all;
  std::string text = "Started " + figure(all.started) + " of " + counted(all.pods, "pod") + " over " +
                     age(summary.duration) + ", with " + counted(all.evictions, "eviction");
  const size_t pending = replay.unschedulable.size();
  if (pending > 0) text += "; " + figure(pending) + (pending == 1 ? " stays" : " stay") + " pending";
  if (summary.duration > 0 || all.pods == 0) return text + '.';
  return text + ". No time passes: the input gives no later arrival or end.";
}

void write_members(JsonWriter& json, const Curve& curve) {
  json.key("mean").value(curve.mean);
  json.key("peak").value(curve.peak);
  json.key("over_time").array([&] {
    for (const double mean : curve.means) json.value(mean);
  });
}

void write_members(JsonWriter& json, const Replay& replay, const Cohort& cohort) {
  json.key("arrived").value(cohort.pods);
  json.key("started").value(cohort.started);
  json.key("evictions").value(cohort.evictions);
  json.key("wait_seconds").object([&] {
    if (!cohort.waits) return;
    json.key("p50").value(seconds(cohort.waits->p50));
    json.key("p90").value(seconds(cohort.waits->p90));
    json.key("p99").value(seconds(cohort.waits->p99));
    json.key("max").value(seconds(cohort.waits->max));
  });
  json.key("pending").object([&] { write_members(json, cohort.pending); });
  json.key("resources").array([&] {
    for (size_t i = 0; i < cohort.use.size(); ++i) {
      json.object([&] {
        json.key("resource").value(replay.resources[i].resource);
        json.key("allocatable").value(replay.resources[i].allocatable);
        write_members(json, cohort.use[i]);
      });
    }
  });
}

void write_members(JsonWriter& json, const Replay& replay, const Life& life) {
  json.key("pod").value(name_of(life));
  if (!life.account.empty()) json.key("queue").value(life.account);
  if (life.node) json.key("node").value(life.node.text());
  for (const auto& [key, time] :
       {std::pair("arrived", life.arrived), {"started", life.started}, {"finished", life.finished}}) {
    if (time != model::never) json.key(key).value(seconds(time - replay.start()));
  }
  json.key("waited").value(seconds(life.waited));
  json.key("evictions").value(life.evictions);
}

/// The books as they end, but for zeros, and each account's peak.
std::vector<engine::Measure> books(const Replay& replay, const ReplaySummary& summary) {
  std::vector<engine::Measure> measures;
  std::map<std::string_view, std::string> subjects;
  for (const engine::Measure& measure : replay.measures) {
    subjects.emplace(measure.name, measure.subject);
    if (measure.amount != 0) measures.push_back(measure);
  }
  for (const auto& [name, cohort] : summary.accounts) {
    const std::string& subject = subjects.try_emplace(name, "queue").first->second;
    for (size_t i = 0; i < cohort.use.size(); ++i) {
      if (cohort.use[i].peak > 0 && replay.resources[i].resource != "pods")
        measures.push_back({subject, name, "peak", replay.resources[i].resource, cohort.use[i].peak});
    }
  }
  return measures;
}

}  // namespace

void write_members(JsonWriter& json, const Replay& replay, const ReplaySummary& summary) {
  json.key("duration_seconds").value(seconds(summary.duration));
  write_members(json, replay, summary.all);
  json.key("queues").array([&] {
    for (const auto& account : summary.accounts) {
      json.object([&] {
        json.key("queue").value(account.first);
        write_members(json, replay, account.second);
      });
    }
  });
  json.key("pods").array([&] {
    for (const Life& life : replay.lives) {
      if (life.is_scheduled()) json.object([&] { write_members(json, replay, life); });
    }
  });
  write_unschedulable(json.key("unschedulable"), replay.unschedulable);
  json.key("stats").object([&] {
    json.key("replay_seconds").value(replay.replay_seconds);
    json.key("attempts").value(replay.attempts);
  });
}

void write_tables(std::ostream& out, const Replay& replay, const ReplaySummary& summary, Detail detail) {
  constexpr size_t usual_queues = 10;
  constexpr size_t usual_pods = 5;
  Cohorts cohorts = cohorts_of(summary);
  const size_t queues = cohorts.size() - 1;
  cohorts.resize(1 + detail.limit(queues, usual_queues));
  wait_table(cohorts).write(out);
  write_left_out(out, cohorts.size() - 1, queues, "queue");
  out << '\n';
  for (const Table& table : {use_table(replay, cohorts, summary.duration > 0),
                             longest_waits(replay, detail.limit(replay.lives.size(), usual_pods))}) {
    table.write(out);
    if (!table.rows().empty()) out << '\n';
  }
  write_pending(out, replay.unschedulable, detail);
  out << replay_outcome(replay, summary) << "\nReplayed in " << duration(replay.replay_seconds) << ": "
      << counted(replay.attempts, "attempt") << ".\n";
}

Page make_page(const Replay& replay, const ReplaySummary& summary, std::span<const model::NodeSpec> nodes) {
  constexpr size_t most_pods = 20;
  const Cohorts cohorts = cohorts_of(summary);
  Page page("replay", replay_outcome(replay, summary));
  page.add_table("Waits", wait_table(cohorts));
  page.add_curves(summary, replay.resources);
  page.add_trees(books(replay, summary));
  page.add_table("Use of the cluster", use_table(replay, cohorts, false));
  page.add_pending("Pending at the end", replay.unschedulable);
  const auto [time, held] = offline::busiest_moment(replay, nodes);
  const Page::Panel panel{"", &held};
  page.add_heat_map("Nodes at " + age(time) + ", when the most pods ran", nodes, {&panel, 1});
  page.add_table("Longest waits", longest_waits(replay, most_pods));
  return page;
}

}  // namespace hoist::report
