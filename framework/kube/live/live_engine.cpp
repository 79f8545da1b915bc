#include "kube/live/live_engine.hpp"

#include "kube/io/log.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

engine::Options live_options(engine::Options options, model::ValuePool& pool) {
  options.mode = engine::Mode::live;
  options.workers = 1;
  for (auto& [name, input] : options.inputs)
    input = {input.path, pool.copy(input.content), pool.copy(input.text), input.error};
  return options;
}

}  // namespace

LiveEngine::LiveEngine(Configuration configuration)
    : configuration_(std::move(configuration)),
      scheduler_(*pool_, configuration_.profiles, live_options(configuration_.options, *pool_)) {}

void LiveEngine::put(const model::Kind& kind, const std::string& key, const Spec& spec) {
  try {
    if (const auto* node = std::get_if<model::NodeSpec>(&spec)) {
      scheduler_.set_node(*node);
    } else if (const auto* object = std::get_if<model::ObjectSpec>(&spec)) {
      if (declared(kind)) scheduler_.set_object(*object);
    } else if (const PodId id = pod(key); id != no_pod) {
      scheduler_.update_pod(id, std::get<model::PodSpec>(spec));
    } else {
      pods_.emplace(key, scheduler_.add_pod(std::get<model::PodSpec>(spec)));
    }
    if (!rejected_.empty()) rejected_.erase(kind.name + " " + key);
  } catch (const model::InputError& error) {
    log_warning("a plugin rejects " + kind.name + " " + key + ": " + error.what());
    rejected_.insert(kind.name + " " + key);
  }
}

void LiveEngine::remove(const model::Kind& kind, const std::string& key, const Spec& spec) {
  if (!rejected_.empty()) rejected_.erase(kind.name + " " + key);
  try {
    if (const auto* node = std::get_if<model::NodeSpec>(&spec)) {
      scheduler_.remove_node(node->name);
    } else if (const auto* object = std::get_if<model::ObjectSpec>(&spec)) {
      if (declared(kind)) scheduler_.remove_object(*object);
    } else if (const auto entry = pods_.extract(key)) {
      scheduler_.remove_pod(entry.mapped());
    }
  } catch (const model::InputError& error) {
    log_warning("a plugin failed to forget " + kind.name + " " + key + ": " + error.what());
  }
}

bool LiveEngine::has_to_place(const model::PodSpec& pod) const {
  return !pod.node && (pod.flags & HOIST_POD_TERMINATING) == 0 &&
         std::ranges::count(configuration_.profiles, scheduler_name(pod), &loader::Profile::scheduler_name) > 0;
}

PodId LiveEngine::pod(const std::string& key) const {
  const auto at = pods_.find(key);
  return at != pods_.end() ? at->second : no_pod;
}

}  // namespace hoist::kube
