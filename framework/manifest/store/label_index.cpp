#include "manifest/store/label_index.hpp"

#include <hoist/label_selector.hpp>

#include "manifest/store/editor.hpp"

namespace hoist::manifest {

void LabelIndex::add(const PodRecord& pod) {
  const Value space = pod.spec.space;
  Pods& group = groups_[key_of(space, pod.labels())];
  if (group.empty()) {
    groups_with_[{space.id(), 0, 0}].push_back(&group);
    for (const auto [key, value] : pod.labels().members()) {
      groups_with_[{space.id(), key.id(), value.id()}].push_back(&group);
    }
  }
  group.push_back(&pod);
}

Pods LabelIndex::select(Value space, Value selector) const {
  auto fewest = groups_with_.find({space.id(), 0, 0});
  if (fewest == groups_with_.end()) return {};
  for (const auto [key, value] : selector["matchLabels"].members()) {
    const auto labelled = groups_with_.find({space.id(), key.id(), value.id()});
    if (labelled == groups_with_.end()) return {};
    if (labelled->second.size() < fewest->second.size()) fewest = labelled;
  }
  const LabelSelector compiled(selector);
  Pods selected;
  for (const Pods* group : fewest->second) {
    if (compiled.matches(group->front()->labels())) selected.insert(selected.end(), group->begin(), group->end());
  }
  return selected;
}

}  // namespace hoist::manifest
