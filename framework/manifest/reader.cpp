#include "manifest/reader.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "manifest/admission/pod_defaults.hpp"
#include "manifest/controllers/budgets.hpp"
#include "manifest/controllers/expansion.hpp"
#include "manifest/decode/document_reader.hpp"
#include "manifest/decode/spec_builder.hpp"
#include "manifest/validate/node_references.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {

struct Reader::Parts {
  struct TemplateState {
    ReplicaTemplate source;
    std::optional<Replica> first;
  };

  Parts(model::ValuePool& pool, const model::Interest& interest, ReadOptions read_options)
      : options(std::move(read_options)), editor(pool), kinds(pool, interest), specs(editor, interest) {}

  /// Worked out on first use, from the pods that the store has then.
  const Ownership& ownership() {
    return known_ownership ? *known_ownership : known_ownership.emplace(editor, kinds, store);
  }

  /// All pods in input order, with those that workloads lack.
  Pods all_pods() {
    const auto& objects = store.objects();
    if (std::any_of(objects.begin(), objects.end(),
                    [](const ObjectRecord& object) { return is_workload(object.builtin()); })) {
      for (const PodRecord& pod : store.pods()) {
        if (pod.admitted) admission.learn_classes_of(pod);
      }
      return expand_workloads(store, ownership(), maker, editor.pool(), options.max_replicas, warnings);
    }
    Pods pods;
    for (const PodRecord& pod : store.pods()) pods.push_back(&pod);
    return pods;
  }

  model::PodSpec admit(PodRecord pod) {
    if (!pod.admitted) {
      pod.spec.body = admission.admit_pod(pod.spec.body, pod.spec.space, pod.subject(), false);
      maker.add_ephemeral_claims(pod);
    }
    node_references.check(pod);
    use_namespace(pod.spec.space);
    return specs.pod(pod);
  }

  void use_namespace(Value name) {
    const KindInfo& kind = kinds.of(Builtin::name_space);
    if (!kind.is_read || !name || !namespaces.insert(name).second) return;
    if (store.find(kind, {}, name) == nullptr) store.put(ObjectRecord{&kind, {}, name});
  }

  void add_object(ObjectRecord object, std::vector<model::ObjectSpec>& objects) {
    use_namespace(object.space);
    if (object.builtin() == Builtin::claim && !object.admitted) object.fields = admission.admit_claim(object.fields);
    if (object.builtin() == Builtin::budget && lacks_budget_status(object)) {
      if (!active_pods) {
        active_pods.emplace();
        for (const PodRecord& pod : store.pods()) {
          if (pod.is_active()) active_pods->add(pod);
        }
      }
      object.fields = with_budget_status(editor, object, *active_pods);
    }
    specs.add_object(object, objects);
  }

  /// The objects that came to the store since the last call.
  void add_new_objects(std::vector<model::ObjectSpec>& objects) {
    while (objects_given < store.objects().size()) add_object(store.objects()[objects_given++], objects);
  }

  Replica make_replica(ReplicaTemplate& source) {
    Replica replica{admit(maker.add_next(source))};
    add_new_objects(replica.claims);
    return replica;
  }

  /// A DaemonSet's replicas are not tied to nodes here. An anti-affinity keeps them to one on each node instead.
  ReplicaTemplate template_of(const ObjectRecord& workload) {
    ReplicaTemplate source = maker.template_of(workload, ownership().pods_of(workload));
    source.node = {};
    if (workload.builtin() != Builtin::daemon_set) return source;
    const Value term = editor.object({{"labelSelector", workload.fields["spec"]["selector"]},
                                      {"topologyKey", editor.text("kubernetes.io/hostname")}});
    const Editor::Path path{"spec", "affinity", "podAntiAffinity", required_terms};
    source.pod_body = editor.set(source.pod_body, path, editor.add(Editor::at(source.pod_body, path), {term}));
    return source;
  }

  ReadOptions options;
  Editor editor;
  Kinds kinds;
  SpecBuilder specs;
  Warnings warnings;
  Store store{editor};
  DocumentReader documents{editor, kinds, warnings, options.progress};
  Admission admission{editor, warnings};
  PodMaker maker{editor, kinds, admission, store};
  NodeReferenceCheck node_references{store, warnings};
  std::optional<Ownership> known_ownership;
  std::optional<LabelIndex> active_pods;
  std::unordered_set<Value> namespaces;
  size_t objects_given = 0;
  std::vector<TemplateState> templates;
};

Reader::Reader(model::ValuePool& pool, const model::Interest& interest, ReadOptions options)
    : parts_(std::make_unique<Parts>(pool, interest, std::move(options))) {}

Reader::~Reader() = default;

void Reader::add_path(const std::filesystem::path& path) { parts_->documents.read(path, parts_->store); }

void Reader::add_text(std::string_view text, std::string_view origin) {
  document::Source source(text, origin);
  parts_->documents.read(source, parts_->store);
}

Input Reader::finish() {
  Parts& parts = *parts_;
  const Store& store = parts.store;
  if (parts.options.require_nodes && store.nodes().empty()) {
    const std::vector<std::string> warnings = parts.warnings.take();
    throw model::InputError(parts.documents.origins() + ": there are no nodes; add them, for example from " +
                            "`kubectl get nodes,pods -A -o json`" +
                            (warnings.empty() ? "" : " (note: " + warnings[0] + ")"));
  }
  for (const ObjectRecord& object : store.objects()) parts.admission.learn(object);

  Input input{.skipped = parts.documents.skipped()};
  input.snapshot.nodes.reserve(store.nodes().size());
  for (const NodeRecord& node : store.nodes()) input.snapshot.nodes.push_back(node.spec);

  const Pods pods = parts.all_pods();
  input.snapshot.pods.reserve(pods.size());
  input.facts.reserve(pods.size());
  for (const PodRecord* pod : pods) {
    if (pod->facts.is_finished && !parts.options.keep_finished) continue;
    input.snapshot.pods.push_back(parts.admit(*pod));
    input.facts.push_back(pod->facts);
  }
  parts.use_namespace(parts.editor.text("default"));
  parts.add_new_objects(input.snapshot.objects);
  input.warnings = parts.warnings.take();
  return input;
}

Templates Reader::read_templates(const std::filesystem::path& path) {
  Parts& parts = *parts_;
  Store given(parts.editor);
  parts.documents.read(path, given);
  parts.ownership();

  Templates result;
  for (const ObjectRecord& object : given.objects()) {
    parts.admission.learn(object);
    const ObjectRecord* earlier = parts.store.find(*object.kind, object.space, object.name);
    parts.store.put(object);
    if (earlier != nullptr) parts.add_object(*earlier, result.objects);
  }

  size_t next_pod = 0;
  const auto add_pods_before = [&](size_t end) {
    for (; next_pod < end; ++next_pod) parts.templates.push_back({PodMaker::template_of(given.pods()[next_pod])});
  };
  for (const ObjectRecord& object : given.objects()) {
    if (!object.pod_body) continue;
    add_pods_before(object.pods_before);
    parts.templates.push_back({parts.template_of(object)});
  }
  add_pods_before(given.pods().size());
  if (parts.templates.empty()) throw model::InputError(path.string() + ": has no pod or workload");

  for (const Parts::TemplateState& state : parts.templates) parts.use_namespace(state.source.space);
  parts.add_new_objects(result.objects);
  for (auto& [source, first] : parts.templates) {
    first = parts.make_replica(source);
    result.templates.push_back({parts.kinds.of(source.builtin).name, source.name, first->pod});
  }
  result.warnings = parts.warnings.take();
  return result;
}

Replica Reader::next_replica(size_t index) {
  auto& [source, first] = parts_->templates.at(index);
  return first ? *std::exchange(first, std::nullopt) : parts_->make_replica(source);
}

}  // namespace hoist::manifest
