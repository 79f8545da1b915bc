#include "engine/commit/pre_bind.hpp"

#include <algorithm>

#include "engine/runtime/details.hpp"

namespace hoist::engine {
namespace {

void annotate(void* placement, hoist_text key, hoist_text value) noexcept {
  auto& annotations = static_cast<Placement*>(placement)->annotations;
  std::erase_if(annotations, [key](const auto& earlier) { return earlier.first == to_view(key); });
  annotations.emplace_back(to_view(key), to_view(value));
}

template <PreBindAction::Verb verb>
void add_action(void* placement, const hoist_reference* object, hoist_text argument) noexcept {
  const auto copy = [](hoist_text text) { return std::string(to_view(text)); };
  static_cast<Placement*>(placement)->pre_bind.push_back({verb, copy(object->api_version), copy(object->kind),
                                                          copy(object->name_space), copy(object->name),
                                                          copy(argument)});
}

bool is_read(const View& view, std::string_view key) {
  return std::any_of(view.instances().begin(), view.instances().end(), [key](const auto& instance) {
    const model::FieldSet* fields = &instance->declarations().interest.pod;
    for (const std::string_view step : {std::string_view("metadata"), std::string_view("annotations"), key}) {
      if (fields != nullptr) fields = fields->below(step);
    }
    return fields != nullptr;
  });
}

}  // namespace

Value apply_plugins(View& view, const Attempt& attempt, NodeId node, Placement& placement) {
  const hoist_binding binding{sizeof binding, &placement, annotate, add_action<PreBindAction::Verb::patch>,
                              add_action<PreBindAction::Verb::await>};
  const model::Pod& pod = view.cluster().pod(attempt.pod);
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::commit)) continue;
    if (view.environment().options.mode != Mode::live) {
      add_details(view, *plugin.instance, attempt.pod, node, placement.details);
    }
    if (plugin.instance->tables().commit.apply != nullptr) {
      plugin.instance->apply(pod.abi, *plugin.shape, node, binding);
    }
  }

  Value body;
  for (const auto& annotation : placement.annotations) {
    if (!is_read(view, annotation.first)) continue;
    body = view.environment().with_pool([&](model::ValuePool& pool) {
      return pool.with(body ? body : view.cluster().body(pod.template_id),
                       {"metadata", "annotations", annotation.first}, pool.string(annotation.second));
    });
  }
  return body;
}

}  // namespace hoist::engine
