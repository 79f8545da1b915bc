#include "manifest/reader.hpp"

#include <utility>

#include "manifest/control_plane/applier.hpp"
#include "manifest/control_plane/node_daemons.hpp"
#include "manifest/control_plane/templates.hpp"
#include "manifest/control_plane/writer.hpp"

namespace hoist::manifest {

struct Reader::Parts {
  Parts(model::ValuePool& pool, const model::Interest& interest, ReadOptions options)
      : plane(pool, interest, std::move(options)) {}

  NodeDaemons& started_daemons() { return daemons ? *daemons : daemons.emplace(plane); }

  ControlPlane plane;
  TemplateCopier copier{plane};
  Applier applier{plane};
  std::optional<NodeDaemons> daemons;
};

Reader::Reader(model::ValuePool& pool, const model::Interest& interest, ReadOptions options)
    : parts_(std::make_unique<Parts>(pool, interest, std::move(options))) {}

Reader::~Reader() = default;

void Reader::add_path(const std::filesystem::path& path) { parts_->plane.documents.read(path, parts_->plane.store); }

void Reader::add_text(std::string_view text, std::string_view origin) {
  document::Source source(text, origin);
  parts_->plane.documents.read(source, parts_->plane.store);
}

void Reader::add_to_apply(const std::filesystem::path& path, std::string_view default_namespace) {
  parts_->applier.read(path, default_namespace);
}

Input Reader::finish() {
  return parts_->plane.start([this](const ObjectRecord& workload) { return !parts_->applier.takes_over(workload); });
}

Templates Reader::read_templates(const std::filesystem::path& path) { return parts_->copier.read(path); }
std::vector<Replica> Reader::next_replicas(size_t index) { return parts_->copier.next(index); }
void Reader::take_back(size_t index, const model::PodSpec& pod) {
  parts_->copier.remove_pod(index, pod.space, pod.name);
}

Apply Reader::apply() { return parts_->applier.apply(); }
Replica Reader::make_pod(const PodOrder& order) { return parts_->applier.make_pod(order); }
void Reader::remove_pod(const model::PodSpec& pod) { parts_->plane.remove_pod(pod.space, pod.name); }

std::vector<Daemon> Reader::daemons_of(const model::NodeSpec& node, std::span<const Value> siblings) {
  return parts_->started_daemons().make(node, siblings);
}
std::vector<model::ObjectSpec> Reader::copy_objects(Value node, Value like) {
  return parts_->started_daemons().copy_objects(node, like);
}

std::vector<std::string> Reader::take_warnings() { return parts_->plane.warnings.take(); }

void Reader::write(std::ostream& out, const model::Snapshot& cluster, std::span<const Patch> patches) {
  write_cluster(out, parts_->plane, cluster, patches);
}

}  // namespace hoist::manifest
