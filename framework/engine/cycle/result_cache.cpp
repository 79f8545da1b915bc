#include "engine/cycle/result_cache.hpp"

#include <algorithm>
#include <utility>

namespace hoist::engine {

size_t ResultCache::size_of(const CachedResult& result) {
  return sizeof result + result.scores.capacity() * sizeof(int32_t) + result.stamps.capacity() * sizeof(uint64_t) +
         result.passing.view().column_end() / 8;
}

bool ResultCache::find_outdated(const Instance& instance, const CachedResult& result, const model::Journal& journal) {
  const Nodes all = view_.cluster().nodes();
  const auto changed = journal.since(result.cluster_position);
  const auto reported = instance.invalidated().since(result.plugin_position);
  if (result.epoch != instance.epoch() || !changed || !reported) {
    outdated_.assign(all);
    return true;
  }
  outdated_.clear();
  for (const auto nodes : {*changed, *reported, std::span<const NodeId>(result.invalidated)}) {
    for (const NodeId node : nodes) {
      if (all.contains(node)) outdated_.add(node);
    }
  }
  return false;
}

template <class Refresh>
const CachedResult* ResultCache::look_up(Instance& instance, Shape& shape, CacheSlot& slot, uint32_t depends,
                                         const Refresh& refresh) {
  if (!slot.result) {
    if (depends == HOIST_DEPENDS_ON_ANYTHING || !view_.environment().options.cache) return nullptr;
    if (!std::exchange(slot.seen, true)) return nullptr;
    slot.result = std::make_unique<CachedResult>();
    bytes_ += size_of(*slot.result);
    admitted_.push_back(&slot);
    instance.watch(shape);
  }
  CachedResult& result = *slot.result;
  result.last_used = ++uses_;
  trial_.invalidate_caches();
  const model::Cluster& cluster = view_.cluster();
  const model::Journal& journal = depends == HOIST_DEPENDS_ON_NODE ? cluster.node_changes() : cluster.any_changes();
  if (result.epoch == instance.epoch() && result.cluster_position == journal.end() &&
      result.plugin_position == instance.invalidated().end() && result.invalidated.empty()) {
    return &result;
  }

  const bool afresh = find_outdated(instance, result, journal);
  result.epoch = instance.epoch();
  result.cluster_position = journal.end();
  result.plugin_position = instance.invalidated().end();
  result.invalidated.clear();
  bytes_ -= size_of(result);
  try {
    refresh(result, afresh);
  } catch (const PluginFailure&) {
    // The plugin may have failed on a node that this pod would never reach. The caller asks again, about its own nodes.
    result.epoch.reset();
  }
  bytes_ += size_of(result);
  return result.epoch ? &result : nullptr;
}

const CachedResult* ResultCache::filter(Instance& instance, Shape& shape) {
  return look_up(instance, shape, shape.filter, instance.tables().filter.depends, [&](CachedResult& result, bool) {
    result.passing.view().remove(outdated_);
    instance.filter(shape, outdated_);
    result.passing.add(outdated_);
    if (instance.tables().filter.depends != HOIST_DEPENDS_ON_NODE) return;
    outdated_.assign(view_.cluster().nodes());
    outdated_.view().remove(result.passing);
    result.passes_all = outdated_.view().empty();
  });
}

const CachedResult* ResultCache::score(Instance& instance, Shape& shape) {
  return look_up(instance, shape, shape.score, instance.tables().score.depends, [&](CachedResult& result, bool afresh) {
    result.scores.resize(view_.cluster().capacity());
    // Stamps that move in memory are renewed, since the ranker knows a column by their address.
    if (result.stamps.size() * block_size != result.scores.size())
      result.stamps.assign(result.scores.size() / block_size, uses_);
    const hoist_nodes blocks = outdated_.view().raw();
    for (size_t w = blocks.first; w < blocks.end; ++w)
      result.stamps[w] = blocks.words[w] != 0 ? uses_ : result.stamps[w];
    instance.score(shape, outdated_, result.scores.data());
    if (afresh) result.bounds = {};
    result.bounds.include(bounds_of(outdated_, result.scores.data()));
  });
}

/// Goes well below the bound, so that the sorting is rare.
void ResultCache::drop_least_used() {
  std::sort(admitted_.begin(), admitted_.end(),
            [](const CacheSlot* a, const CacheSlot* b) { return a->result->last_used > b->result->last_used; });
  for (; !admitted_.empty() && bytes_ > view_.environment().options.cache_bytes / 4 * 3; admitted_.pop_back()) {
    bytes_ -= size_of(*admitted_.back()->result);
    *admitted_.back() = {};
  }
}

}  // namespace hoist::engine
