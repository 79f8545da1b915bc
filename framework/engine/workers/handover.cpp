#include "engine/workers/handover.hpp"

#include <unordered_map>

namespace hoist::engine {
namespace {

template <class Visit>
void for_each_real_pod(const model::Cluster& cluster, const Visit& visit) {
  for (size_t id = 0; id < cluster.pod_id_end(); ++id) {
    if (cluster.has(PodId(id)) && !cluster.pod(PodId(id)).is_placeholder()) visit(PodId(id));
  }
}

void save_notes(Instance& plugin, Carryover& carryover) {
  struct Target {
    Instance& plugin;
    Carryover& carryover;
  } target{plugin, carryover};
  const auto add = [](void* context, hoist_pod_id id, hoist_text key, hoist_text content) noexcept {
    const Target& into = *static_cast<Target*>(context);
    const model::Cluster& cluster = into.plugin.view().cluster();
    if (!cluster.has(PodId(id)) || cluster.pod(PodId(id)).is_placeholder()) return;
    into.carryover.notes.push_back({into.plugin.name(), name_of(cluster, PodId(id)).text(), std::string(to_view(key)),
                                    std::string(to_view(content))});
  };
  const hoist_notes notes{sizeof notes, &target, add};
  plugin.call(plugin.tables().memory.save, &notes);
}

}  // namespace

Carryover save_carryover(View& view) {
  Carryover carryover;
  for_each_real_pod(view.cluster(), [&](PodId pod) {
    if (view.cluster().pod(pod).holds_quota) carryover.quota_holders.push_back(name_of(view.cluster(), pod).text());
  });
  for (const auto& plugin : view.instances()) {
    try {
      if (plugin->tables().memory.save != nullptr) save_notes(*plugin, carryover);
    } catch (const PluginFailure& failure) {
      view.log(HOIST_LOG_ERROR, failure.what());
    }
  }
  return carryover;
}

void restore_carryover(View& view, const Carryover& carryover) {
  if (carryover.quota_holders.empty() && carryover.notes.empty()) return;
  const model::Cluster& cluster = view.cluster();
  std::unordered_map<std::string, PodId> pods;
  for_each_real_pod(cluster, [&](PodId pod) { pods.emplace(name_of(cluster, pod).text(), pod); });

  for (const std::string& name : carryover.quota_holders) {
    const auto pod = pods.find(name);
    if (pod != pods.end() && cluster.pod(pod->second).pending()) view.hold_quota(pod->second);
  }
  for (const Carryover::Note& note : carryover.notes) {
    const auto pod = pods.find(note.pod);
    for (const auto& plugin : view.instances()) {
      const auto restore = plugin->tables().memory.restore;
      if (pod == pods.end() || restore == nullptr || plugin->name() != note.plugin) continue;
      try {
        plugin->call(restore, &cluster.pod(pod->second).abi, view.compiled_shape(*plugin, pod->second).compiled,
                     to_text(note.key), to_text(note.content));
      } catch (const PluginFailure& failure) {
        view.log(HOIST_LOG_ERROR, failure.what());
      }
    }
  }
}

}  // namespace hoist::engine
