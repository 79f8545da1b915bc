#include "engine/runtime/open_nodes.hpp"

#include <map>

namespace hoist::engine {
namespace {

using Filters = std::vector<std::pair<Instance*, Shape*>>;

/// A plugin that fails closes no node here. The pod's attempt reports the failure.
Filters node_filters(View& view, const Profile* profile, PodId pod) {
  Filters filters;
  if (profile == nullptr) return filters;
  for (const EnabledPlugin& plugin : profile->plugins) {
    if (plugin.instance->tables().filter.depends != HOIST_DEPENDS_ON_NODE) continue;
    try {
      Shape& shape = view.compiled_shape(*plugin.instance, pod);
      if ((plugin.points & ~shape.skips & HOIST_SKIP_FILTER) != 0) filters.emplace_back(plugin.instance, &shape);
    } catch (const PluginFailure&) {
      continue;
    }
  }
  return filters;
}

NodeSet passing(const Filters& filters, Nodes all) {
  NodeSet nodes(all);
  try {
    for (const auto& [instance, shape] : filters) instance->filter(*shape, nodes);
  } catch (const PluginFailure&) {
    nodes.assign(all);
  }
  return nodes;
}

}  // namespace

std::vector<uint32_t> find_open_nodes(View& view, Profiles& profiles, std::span<const PodId> pods,
                                      std::vector<NodeSet>& sets) {
  std::map<Filters, uint32_t> by_filters;
  std::map<std::vector<uint64_t>, uint32_t> by_members;
  std::vector<uint32_t> answers;
  for (const PodId pod : pods) {
    const auto [known, is_new] = by_filters.try_emplace(node_filters(view, profiles.of(pod), pod));
    if (is_new) {
      NodeSet nodes = passing(known->first, view.cluster().nodes());
      const hoist_nodes raw = nodes.view().raw();
      const auto [equal, is_distinct] =
          by_members.try_emplace({raw.words + raw.first, raw.words + raw.end}, static_cast<uint32_t>(sets.size()));
      if (is_distinct) sets.push_back(std::move(nodes));
      known->second = equal->second;
    }
    answers.push_back(known->second);
  }
  return answers;
}

}  // namespace hoist::engine
