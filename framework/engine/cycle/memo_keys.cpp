#include "engine/cycle/memo_keys.hpp"

#include <algorithm>
#include <utility>

namespace hoist::engine {
namespace {

bool is_busy_filter(const Participant& plugin) { return plugin.runs(Point::filter) && !plugin.is_idle(); }

}  // namespace

uint64_t MemoKeys::of(const Attempt& attempt, const View& view, bool is_fresh) {
  const model::Cluster& cluster = view.cluster();
  if (!view.environment().options.cache || !attempt.narrowed_by.empty() || !attempt.struck_off.empty()) return 0;
  if (cluster.pod(attempt.pod).nominated_node() != no_node) return 0;
  std::vector<const Shape*> shapes;
  uint64_t changes = 0;  // a sum of counts that only grow
  bool depends_on_anything = false;
  // An idle Filter is left out of the key, because a trial that only removes pods never runs it. There are two
  // exceptions. A trial adds the nominated pods of a node, which may wake the Filter. And in the message for an old
  // attempt, a Filter that was idle then may refuse now, and so give the reason in place of a later Filter.
  ptrdiff_t busy_ahead = std::ranges::count_if(attempt.participants, is_busy_filter);
  for (const Participant& plugin : attempt.participants) {
    const Tables& tables = plugin.instance->tables();
    const bool commits = plugin.runs(Point::commit);
    if (plugin.may_veto() && !(is_fresh && plugin.is_idle())) return 0;
    const bool busy = is_busy_filter(plugin);
    busy_ahead -= busy ? 1 : 0;
    const bool filters =
        busy || (plugin.runs(Point::filter) && (cluster.has_nominations() || (!is_fresh && busy_ahead > 0)));
    if (!filters && !(commits && tables.commit.protects != nullptr)) continue;
    depends_on_anything = depends_on_anything || (filters && tables.filter.depends == HOIST_DEPENDS_ON_ANYTHING);
    // A shape that is alike for Filter need not be so for `protects`.
    shapes.push_back(commits && tables.commit.protects != nullptr ? plugin.shape : &plugin.cached_shape());
    changes += plugin.instance->invalidations();
  }
  // An object may make a job of pods that were none.
  for (const Instance* plugin : view.job_plugins()) changes += plugin->invalidations();
  if (depends_on_anything) changes += cluster.any_changes().end() + static_cast<uint64_t>(view.environment().now);

  // Most states of the whole cluster are seen by one pod only, so only the second pod to see a state gets a key.
  Entry& entry = known_[std::move(shapes)];
  if (std::exchange(entry.changes, changes) != changes) {
    entry.key = 0;
    if (depends_on_anything) return 0;
  }
  if (entry.key == 0) entry.key = ++last_;
  return entry.key;
}

uint64_t MemoKeys::of_protection(const Attempt& attempt, const View& view) {
  std::vector<uint64_t> groups;
  uint64_t changes = 0;
  for (const Participant& plugin : attempt.participants) {
    const Tables& tables = plugin.instance->tables();
    if (!plugin.runs(Point::commit) || tables.commit.protects == nullptr) continue;
    uint64_t group = reinterpret_cast<uintptr_t>(plugin.shape);
    if (tables.bounds.protection_group != nullptr) {
      plugin.instance->call(tables.bounds.protection_group, &view.cluster().pod(attempt.pod).abi,
                            plugin.shape->compiled, &group);
    }
    groups.insert(groups.end(), {plugin.instance->number(), group});
    changes += plugin.instance->invalidations();
  }
  for (const Instance* plugin : view.job_plugins()) changes += plugin->invalidations();
  Entry& entry = protections_[std::move(groups)];
  if (std::exchange(entry.changes, changes) != changes || entry.key == 0) entry.key = ++last_;
  return entry.key;
}

}  // namespace hoist::engine
