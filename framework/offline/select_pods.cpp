#include "offline/select_pods.hpp"

#include <algorithm>
#include <hoist/suggest.hpp>

#include "model/input_error.hpp"

namespace hoist::offline {
namespace {

std::string full_name(const model::PodSpec& pod) { return engine::PodName{no_pod, pod.space, pod.name}.text(); }

[[noreturn]] void refuse_unknown(const std::vector<model::PodSpec>& pods, const std::string& name) {
  const bool bare = name.find('/') == std::string::npos;
  std::vector<std::string> pending;
  for (const model::PodSpec& pod : pods) {
    if (!pod.node) pending.push_back(bare ? std::string(pod.name.text()) : full_name(pod));
  }
  throw model::InputError("the input has no pending pod \"" + name + '"' + suggest(name, pending));
}

size_t find_pod(const std::vector<model::PodSpec>& pods, const std::string& name) {
  const size_t slash = name.find('/');
  const bool bare = slash == std::string::npos;
  const std::string space = bare ? "default" : name.substr(0, slash);
  const std::string own_name = bare ? name : name.substr(slash + 1);

  std::vector<size_t> elsewhere;
  for (size_t i = 0; i < pods.size(); ++i) {
    if (pods[i].name != own_name) continue;
    if (pods[i].space == space) return i;
    if (bare) elsewhere.push_back(i);
  }
  if (elsewhere.empty()) refuse_unknown(pods, name);
  if (elsewhere.size() > 1) {
    throw model::InputError("several namespaces have a pod \"" + name + "\"; say which, such as " +
                            full_name(pods[elsewhere[0]]) + " or " + full_name(pods[elsewhere[1]]));
  }
  return elsewhere.front();
}

}  // namespace

std::vector<PodId> select_pending(const engine::Scheduler& scheduler, const model::Snapshot& loaded,
                                  std::span<const std::string> names) {
  std::vector<PodId> pending = scheduler.pending();
  if (names.empty()) return pending;

  std::vector<PodId> selected;
  for (const std::string& name : names) {
    const PodId id{static_cast<uint32_t>(find_pod(loaded.pods, name))};
    if (std::ranges::find(pending, id) == pending.end()) {
      const model::PodSpec& pod = loaded.pods[index(id)];
      throw model::InputError("pod " + full_name(pod) + " is not pending: " +
                              (pod.node ? "it is on node " + std::string(pod.node.text()) : "it is being deleted"));
    }
    selected.push_back(id);
  }
  return selected;
}

}  // namespace hoist::offline
