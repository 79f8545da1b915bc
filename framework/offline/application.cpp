#include "offline/application.hpp"

#include <algorithm>
#include <map>

#include "document/document.hpp"
#include "manifest/reader.hpp"

namespace hoist::offline {
namespace {

/// The manifest of one pod of an entry.
Value pattern_of(const Application& application, size_t number, model::ValuePool& pool) {
  const placement::Entry& entry = application.entries[number];
  const auto set = [&pool](Value& object, std::initializer_list<std::string_view> path, std::string_view text) {
    if (!text.empty()) object = pool.with(object, path, pool.string(text));
  };
  Value container;
  set(container, {"name"}, "main");
  set(container, {"resources", "requests", "cpu"}, application.cpu);
  set(container, {"resources", "requests", "memory"}, application.memory);

  Value pod = pool.with({}, {"spec", "containers"}, pool.array({&container, 1}));
  set(pod, {"apiVersion"}, "v1");
  set(pod, {"kind"}, "Pod");
  set(pod, {"metadata", "name"}, std::to_string(number));
  set(pod, {"metadata", "labels", "applicationId"}, application.id);
  set(pod, {"metadata", "labels", "queue"}, application.queue);
  set(pod, {"metadata", "annotations", "hoist.dev/request"}, std::to_string(number));
  set(pod, {"metadata", "annotations", "hoist.dev/tags"}, entry.tag);
  set(pod, {"metadata", "annotations", "hoist.dev/placement"}, entry.constraint);
  return pod;
}

}  // namespace

bool reads_constraints(const model::Interest& interest) {
  model::FieldSet constraint;
  constraint.add("metadata.annotations[hoist.dev/placement]");
  return interest.pod.covers(constraint);
}

void add_application(model::Snapshot& snapshot, const Application& application, model::ValuePool& pool,
                     const model::Interest& interest) {
  // A reader of its own, so that these pods replace none of the input's that has the same name.
  manifest::Reader reader(pool, interest, {.require_nodes = false});
  for (size_t number = 0; number < application.entries.size(); ++number) {
    reader.add_text(document::to_json(pattern_of(application, number, pool)), "the specification");
  }
  const model::Snapshot patterns = reader.finish().snapshot;
  for (const model::ObjectSpec& space : patterns.objects) {
    const auto is_same = [&](const model::ObjectSpec& other) {
      return other.kind == space.kind && other.name == space.name;
    };
    if (std::ranges::none_of(snapshot.objects, is_same)) snapshot.objects.push_back(space);
  }

  std::map<std::string_view, size_t> made;
  for (size_t number = 0; number < application.entries.size(); ++number) {
    const placement::Entry& entry = application.entries[number];
    const std::string stem = std::string(entry.tag.empty() ? "container" : entry.tag) + '-';
    for (int32_t replica = 0; replica < entry.count; ++replica) {
      snapshot.pods.emplace_back(patterns.pods.at(number)).name = pool.string(stem + std::to_string(made[entry.tag]++));
    }
  }
}

}  // namespace hoist::offline
