#include "engine/cycle/scoring.hpp"

#include "engine/ranking/ranking.hpp"

namespace hoist::engine {
namespace {

/// With fewer blocks than these, scoring every node is as fast as working with bounds.
constexpr size_t fewest_blocks_for_bounds = 4;

void check_range(const Instance& plugin, uint32_t scale, const Bounds& bounds) {
  const bool scaled = scale != HOIST_SCALE_NONE;
  if (scaled ? bounds.min >= 0 || scale == HOIST_SCALE_TO_RANGE : bounds.is_percent()) return;
  const int32_t wrong = bounds.min < 0 ? bounds.min : bounds.max;
  throw PluginFailure("plugin " + plugin.name() + " failed: it gave the score " +
                      std::to_string(bounds.has_gaps && !scaled ? HOIST_NO_SCORE : wrong) +
                      (scaled ? ", and its scale takes none below 0" : ", and without a scale scores are 0 to 100"));
}

}  // namespace

NodeId Scoring::best(const Attempt& attempt, Nodes feasible) {
  if (feasible.empty()) return no_node;
  columns_.clear();
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::score)) continue;
    if (const ScoreColumn column = column_of(plugin, feasible, false); !column.bounds.flat())
      columns_.push_back(column);
  }
  const auto [eligible, key] = find_eligible(attempt, feasible);
  const NodeId winner = ranker_.best(feasible, columns_, eligible, key, [this](Nodes nodes) { complete(nodes); });
  if (winner != no_node) return winner;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].is_complete) fill(scratch_[i], feasible, columns_[i]);
  }
  return best_node(feasible, columns_);
}

std::span<const ScoreColumn> Scoring::all(const Attempt& attempt, Nodes feasible) {
  columns_.clear();
  for (const Participant& plugin : attempt.participants) {
    if (plugin.runs(Point::score)) columns_.push_back(column_of(plugin, feasible, true));
  }
  return columns_;
}

ScoreColumn Scoring::column_of(const Participant& plugin, Nodes feasible, bool in_full) {
  Instance& instance = *plugin.instance;
  ScoreColumn column{nullptr, plugin.weight, instance.tables().score.scale, {}};
  if (const CachedResult* cached = cache_.score(instance, plugin.cached_shape())) {
    column.raw = cached->scores.data();
    column.stamps = cached->stamps.data();
    column.bounds = cached->bounds;
    const bool good_enough = column.scale != HOIST_SCALE_NONE ? column.bounds.flat() : column.bounds.is_percent();
    if (in_full || !good_enough) column.bounds = bounds_within(cached->bounds, feasible, column.raw);
    check_range(instance, column.scale, column.bounds);
    return column;
  }
  while (scratch_.size() <= columns_.size()) scratch_.emplace_back();
  Scratch& scratch = scratch_[columns_.size()];
  scratch.plugin = &plugin;
  scratch.scores.resize(view_.cluster().capacity());
  column.raw = scratch.scores.data();
  const bool is_wide = feasible.raw().end - feasible.raw().first >= fewest_blocks_for_bounds;
  if (in_full || !is_wide || !ask_for_bounds(scratch, feasible, column)) fill(scratch, feasible, column);
  return column;
}

bool Scoring::ask_for_bounds(Scratch& scratch, Nodes feasible, ScoreColumn& column) const {
  Instance& instance = *scratch.plugin->instance;
  const hoist_bounds& table = instance.tables().bounds;
  void* shape = scratch.plugin->shape->compiled;
  uint32_t given = 0;
  if (column.scale != HOIST_SCALE_NONE && table.score_range != nullptr) {
    hoist_score_range range{sizeof range};
    instance.call(table.score_range, shape, &feasible.raw(), &range, &given);
    column.bounds = {range.min, range.max, range.has_gaps != 0};
    if (given != 0 && range.label != nullptr && range.label->domain_end <= HOIST_MOST_SCORE_DOMAINS) {
      column.label = range.label;
      for (uint32_t domain = 0; domain < range.label->domain_end; ++domain) {
        const int32_t least = range.min_by_domain[domain];
        const int32_t most = range.max_by_domain[domain];
        scratch.best_by_domain[domain] = least > most ? 0 : std::max(column.scale_of(least), column.scale_of(most));
      }
      column.best_by_domain = scratch.best_by_domain.data();
    }
  } else if (column.scale == HOIST_SCALE_NONE && table.score_ceilings != nullptr &&
             instance.tables().score.depends != HOIST_DEPENDS_ON_ANYTHING) {
    scratch.ceilings.resize(view_.cluster().capacity());
    instance.call(table.score_ceilings, shape, &feasible.raw(), scratch.ceilings.data(), &given);
    column.ceilings = scratch.ceilings.data();
    column.bounds = {0, 100};
  }
  if (given == 0) return false;
  ++instance.stats.score_calls;
  check_range(instance, column.scale, column.bounds);
  column.is_complete = false;
  return true;
}

void Scoring::fill(Scratch& scratch, Nodes feasible, ScoreColumn& column) {
  scratch.plugin->instance->score(*scratch.plugin->shape, feasible, scratch.scores.data());
  column.is_complete = true;
  column.bounds = bounds_of(feasible, column.raw);
  check_range(*scratch.plugin->instance, column.scale, column.bounds);
}

void Scoring::complete(Nodes nodes) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const ScoreColumn& column = columns_[i];
    if (column.is_complete) continue;
    Instance& instance = *scratch_[i].plugin->instance;
    const auto score =
        column.ceilings != nullptr ? instance.tables().score.score : instance.tables().bounds.score_in_range;
    instance.call(score, scratch_[i].plugin->shape->compiled, &nodes.raw(), scratch_[i].scores.data());
    nodes.for_each([&](NodeId node) {
      ++instance.stats.nodes_scored;
      const int32_t raw = column.raw[index(node)];
      Bounds bounds = column.bounds;
      bounds.include(raw);
      if (bounds == column.bounds && (column.ceilings == nullptr || raw <= column.ceilings[index(node)])) return;
      throw PluginFailure("plugin " + instance.name() + " failed: it gave the score " + std::to_string(raw) +
                          ", which is outside the bounds that it promised");
    });
  }
}

/// The nodes that pass the pod's lasting Filters, such as its node selector and its tolerations, and a hash of those
/// Filters. Ceilings over these nodes are tight, and still hold for the next pod of the workload.
std::pair<Nodes, uint64_t> Scoring::find_eligible(const Attempt& attempt, Nodes feasible) {
  uint64_t key = 0;
  bool narrows = false;
  for (const Participant& plugin : attempt.participants) {
    const NodeSet* passing = ResultCache::last_passing(*plugin.instance, plugin.cached_shape());
    if (passing == nullptr || !plugin.runs(Point::filter)) continue;
    if (!std::exchange(narrows, true)) eligible_.assign(view_.cluster().nodes());
    eligible_.view().keep(*passing);
    key = (key + reinterpret_cast<uintptr_t>(passing)) * 0x9E3779B97F4A7C15U;
  }
  if (!narrows) return {view_.cluster().nodes(), key};
  eligible_.add(feasible);
  return {eligible_, key};
}

}  // namespace hoist::engine
