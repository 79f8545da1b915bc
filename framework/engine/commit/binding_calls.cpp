#include "engine/commit/binding_calls.hpp"

namespace hoist::engine {
namespace {

/// The plugin's shape for the pod, or null if its Commit does not run for that pod. Throws PluginFailure.
void* shape_for_commit(View& view, const EnabledPlugin& plugin, PodId pod) {
  if ((plugin.points & HOIST_SKIP_COMMIT) == 0) return nullptr;
  const Shape& shape = view.compiled_shape(*plugin.instance, pod);
  return (shape.skips & HOIST_SKIP_COMMIT) == 0 ? shape.compiled : nullptr;
}

}  // namespace

std::vector<PermitAnswer> ask_permits(View& view, const Profile& profile, PodId pod, BindingStage stage,
                                      std::string_view only) {
  constexpr std::array functions{&hoist_commit::permit, &hoist_commit::ready_to_bind, &hoist_commit::bind};
  const hoist_pod& state = view.cluster().pod(pod).abi;
  std::vector<PermitAnswer> answers;
  bool asked = false;
  for (const EnabledPlugin& plugin : profile.plugins) {
    Instance& instance = *plugin.instance;
    const auto ask = instance.tables().commit.*functions[static_cast<size_t>(stage)];
    if (ask == nullptr || (!only.empty() && instance.name() != only)) continue;
    try {
      void* shape = shape_for_commit(view, plugin, pod);
      if (shape == nullptr) continue;
      asked = true;
      hoist_permit result{sizeof result};
      instance.call(ask, &state, shape, state.node, &result);
      if (result.decision == HOIST_PERMIT_ALLOW) continue;
      const bool hands_back = result.decision == HOIST_PERMIT_HAND_BACK && stage == BindingStage::bind;
      const uint32_t decision =
          result.decision == HOIST_PERMIT_WAIT || hands_back ? result.decision : HOIST_PERMIT_DENY;
      answers.push_back({decision, instance.name(), std::string(to_view(result.reason)), result.timeout});
    } catch (const PluginFailure& failure) {
      answers.push_back({HOIST_PERMIT_DENY, instance.name(), failure.what()});
    }
  }
  if (stage == BindingStage::bind && !asked && answers.empty()) {
    answers.push_back({HOIST_PERMIT_DENY, std::string(only), "it took the binding over, but does not bind pods"});
  }
  return answers;
}

void finish_binding(View& view, const Profile& profile, PodId pod, std::string_view failure) {
  const hoist_pod& state = view.cluster().pod(pod).abi;
  for (size_t i = 0; i < profile.plugins.size(); ++i) {
    const EnabledPlugin& plugin = profile.plugins[failure.empty() ? i : profile.plugins.size() - 1 - i];
    const hoist_commit& table = plugin.instance->tables().commit;
    if (failure.empty() ? table.post_bind == nullptr : table.unreserve == nullptr) continue;
    try {
      void* shape = shape_for_commit(view, plugin, pod);
      if (shape == nullptr) continue;
      if (failure.empty()) {
        plugin.instance->call(table.post_bind, &state, shape, state.node);
      } else {
        plugin.instance->call(table.unreserve, &state, shape, state.node, to_text(failure));
      }
    } catch (const PluginFailure& error) {
      view.log(HOIST_LOG_ERROR,
               "after the binding of pod " + name_of(view.cluster(), pod).text() + ", " + error.what());
    }
  }
}

}  // namespace hoist::engine
